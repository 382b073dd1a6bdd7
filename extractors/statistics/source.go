package statistics

import (
	"context"
	"os"
	"strings"

	"github.com/evoke-nlp/evoke/sdk/pretrained"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// A source gives word vectors.
type source interface {
	width() int
	// vector writes a word's vector over zeros, and reports whether it has one.
	vector(word string, into []float32) bool
	// save writes the source into a new folder.
	save(dir string) error
}

func (x *statistics) openSource(ctx context.Context) (source, error) {
	if x.Vectors == "" {
		checkpoint, err := pretrained.Open(ctx, x.Model)
		if err != nil {
			return nil, err
		}
		return readEmbeddings(ctx, checkpoint)
	}
	if x.usesUnseenVectors() {
		return readVectors(ctx, x.Vectors, func(string) bool { return true })
	}
	wanted := map[string]bool{}
	for _, word := range x.counts.Words {
		wanted[word] = true
		wanted[strings.ToLower(word)] = true
	}
	return readVectors(ctx, x.Vectors, func(word string) bool { return wanted[word] })
}

func (x *statistics) loadSource(ctx context.Context, dir string) (source, error) {
	if x.Vectors == "" {
		checkpoint, err := pretrained.OpenSaved(dir)
		if err != nil {
			return nil, err
		}
		return readEmbeddings(ctx, checkpoint)
	}
	return loadVectors(ctx, dir)
}

// lookUp returns the words' vectors one after another, and how many of them have one.
func lookUp(s source, words []string) (vectors []float32, found int) {
	D := s.width()
	vectors = make([]float32, len(words)*D)
	for i, word := range words {
		if s.vector(word, vectors[i*D:(i+1)*D]) {
			found++
		}
	}
	return vectors, found
}

// embeddings gives a word the mean of its pieces' input embeddings in an encoder.
type embeddings struct {
	checkpoint *pretrained.Checkpoint
	table      []float32
}

func readEmbeddings(ctx context.Context, checkpoint *pretrained.Checkpoint) (source, error) {
	if _, err := torch.Load(ctx); err != nil {
		return nil, err
	}
	e := &embeddings{checkpoint: checkpoint}
	return e, torch.Do(func() {
		checkpoint.Weights(func(get pretrained.Getter) {
			e.table = get(checkpoint.Config.WordEmbeddings(), checkpoint.Config.Vocabulary, e.width()).Floats()
		})
	})
}

func (e *embeddings) width() int { return e.checkpoint.Config.Embedding }

func (e *embeddings) vector(word string, into []float32) bool {
	pieces := e.checkpoint.Tokenizer.Pieces(word)
	for _, id := range pieces {
		for j, v := range e.table[id*len(into) : (id+1)*len(into)] {
			into[j] += v / float32(len(pieces))
		}
	}
	return true
}

func (e *embeddings) save(dir string) error {
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	return torch.Do(func() {
		config := e.checkpoint.Config
		e.checkpoint.Save(dir, config.Layers, map[string]torch.Tensor{
			config.WordEmbeddings(): torch.FromFloats(e.table, config.Vocabulary, e.width()),
		})
	})
}
