package host

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"os"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/wire"
)

// A shelf keeps a frozen extractor's features through the epochs of one run, so that they
// are computed once. The values lie in a file with no name, since a corpus's may not fit in memory.
type shelf struct {
	file      *os.File
	end       int64
	sentences map[[sha256.Size]byte]shelved
}

type shelved struct {
	block  *core.Block // without its Values
	at     int64
	values int
}

// freeze gives each extractor that does not learn a shelf in dir. It fills the shelves in
// the order of the training set, so that a resumed run gets the very same features.
func (t *team) freeze(ctx context.Context, dir string, sentences []core.Sentence) error {
	frozen := slices.DeleteFunc(slices.Clone(t.extractors), (*member).learns)
	return together(ctx, frozen, func(ctx context.Context, m *member) error {
		f, err := os.CreateTemp(dir, "features")
		if err != nil {
			return err
		}
		m.shelf = &shelf{file: f, sentences: map[[sha256.Size]byte]shelved{}}
		if err := os.Remove(f.Name()); err != nil {
			return err
		}
		for some := range batches(sentences, len(sentences), t.batchWords()) {
			block, err := m.features(ctx, &core.Batch{Sentences: some}, t.types)
			if err != nil {
				return err
			}
			wire.Release(block.Values)
		}
		return nil
	})
}

func shelfKey(s core.Sentence) [sha256.Size]byte {
	data := binary.AppendVarint(binary.AppendVarint(nil, int64(s.Document)), int64(len(s.Labels)))
	for _, t := range s.Tokens {
		data = append(binary.AppendVarint(binary.AppendVarint(data, int64(t.Start)), int64(len(t.Text))), t.Text...)
	}
	return sha256.Sum256(data)
}

// get returns nil unless the shelf has all the sentences.
func (s *shelf) get(sentences []core.Sentence) (*core.Block, error) {
	whole := &core.Block{}
	for _, sentence := range sentences {
		kept, ok := s.sentences[shelfKey(sentence)]
		if !ok {
			return nil, nil
		}
		own := *kept.block
		own.Values = make([]float32, kept.values)
		if _, err := s.file.ReadAt(wire.ToBytes(own.Values), kept.at); err != nil {
			return nil, err
		}
		whole.Append(&own)
	}
	return whole, nil
}

func (s *shelf) put(sentences []core.Sentence, block *core.Block) error {
	if _, err := s.file.WriteAt(wire.ToBytes(block.Values), s.end); err != nil {
		return errors.Join(errors.New("its features cannot be kept beside the model; free some room there"), err)
	}
	for i, own := range block.Split(sentences) {
		kept := shelved{own, s.end, len(own.Values)}
		own.Values, own.Columns, own.Pieces, own.Known = nil, slices.Clone(own.Columns), slices.Clone(own.Pieces), slices.Clone(own.Known)
		s.sentences[shelfKey(sentences[i])], s.end = kept, s.end+4*int64(kept.values)
	}
	return nil
}
