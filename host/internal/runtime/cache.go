package runtime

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

// A featureCache keeps an extractor's features through the epochs of one training, so that they are
// computed once. The values lie in a file with no name, since a corpus's may not fit in memory.
type featureCache struct {
	file      *os.File
	size      int64
	sentences map[[sha256.Size]byte]cachedBlock
}

type cachedBlock struct {
	block  *core.Block // without its Values
	offset int64
	values int
}

// CacheFeatures gives a cache in dir to each extractor whose features training does not change.
// It fills them in the order of the training set, so that a resumed run gets the very same features.
func (p *Pipeline) CacheFeatures(ctx context.Context, dir string, sentences []core.Sentence) error {
	var levels [][]*Stage
	for _, level := range p.levels {
		constant := filter(level, func(s *Stage) bool { return s.training.Constant && !s.training.Idle })
		for _, s := range constant {
			file, err := os.CreateTemp(dir, "features")
			if err != nil {
				return err
			}
			s.cache = &featureCache{file: file, sentences: map[[sha256.Size]byte]cachedBlock{}}
			if err := os.Remove(file.Name()); err != nil {
				return err
			}
		}
		levels = append(levels, constant)
	}
	for batch := range p.inOrder(sentences) {
		err := p.withFeatures(ctx, batch, pass{levels: levels}, func(context.Context, Features) error { return nil })
		if err != nil {
			return err
		}
	}
	return nil
}

func cacheKey(s core.Sentence) [sha256.Size]byte {
	data := binary.AppendVarint(nil, int64(s.Document))
	data = binary.AppendVarint(data, int64(len(s.Labels)))
	for _, t := range s.Tokens {
		data = binary.AppendVarint(data, int64(t.Start))
		data = binary.AppendVarint(data, int64(len(t.Text)))
		data = append(data, t.Text...)
	}
	return sha256.Sum256(data)
}

// get returns nil unless the cache has all the sentences.
func (c *featureCache) get(sentences []core.Sentence) (*core.Block, error) {
	whole := &core.Block{}
	for _, sentence := range sentences {
		cached, ok := c.sentences[cacheKey(sentence)]
		if !ok {
			return nil, nil
		}
		own := *cached.block
		own.Values = make([]float32, cached.values)
		if _, err := c.file.ReadAt(wire.ToBytes(own.Values), cached.offset); err != nil {
			return nil, err
		}
		whole.Append(&own)
	}
	return whole, nil
}

func (c *featureCache) put(sentences []core.Sentence, block *core.Block) error {
	if _, err := c.file.WriteAt(wire.ToBytes(block.Values), c.size); err != nil {
		return errors.Join(errors.New("its features cannot be kept beside the model; free some room there"), err)
	}
	for i, own := range block.Split(sentences) {
		c.sentences[cacheKey(sentences[i])] = cachedBlock{block: own, offset: c.size, values: len(own.Values)}
		c.size += 4 * int64(len(own.Values))
		own.Values = nil
		own.Columns = slices.Clone(own.Columns)
		own.Pieces = slices.Clone(own.Pieces)
		own.Known = slices.Clone(own.Known)
	}
	return nil
}

func (c *featureCache) close() { _ = c.file.Close() } // nothing in it is needed again
