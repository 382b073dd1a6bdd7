package vectors

import (
	"context"
	"os"

	"github.com/evoke-nlp/evoke/sdk/pretrained"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

type embeddings struct {
	checkpoint *pretrained.Checkpoint
	table      []float32
}

// FromEncoder gives each word the mean of its pieces' input embeddings in an encoder: a name or a folder.
func FromEncoder(ctx context.Context, model string) (Source, error) {
	checkpoint, err := pretrained.Open(ctx, model)
	if err != nil {
		return nil, err
	}
	return readEmbeddings(ctx, checkpoint)
}

// LoadEncoder reads what a source from [FromEncoder] has saved.
func LoadEncoder(ctx context.Context, dir string) (Source, error) {
	checkpoint, err := pretrained.OpenSaved(dir)
	if err != nil {
		return nil, err
	}
	return readEmbeddings(ctx, checkpoint)
}

func readEmbeddings(ctx context.Context, checkpoint *pretrained.Checkpoint) (Source, error) {
	if _, err := torch.Load(ctx); err != nil {
		return nil, err
	}
	e := &embeddings{checkpoint: checkpoint}
	return e, torch.Do(func() {
		checkpoint.Weights(func(get pretrained.Getter) {
			e.table = get(checkpoint.Config.WordEmbeddings(), checkpoint.Config.Vocabulary, e.Width()).Floats()
		})
	})
}

func (e *embeddings) Width() int { return e.checkpoint.Config.Embedding }

func (e *embeddings) Vector(word string, into []float32) bool {
	pieces := e.checkpoint.Tokenizer.Pieces(word)
	for _, id := range pieces {
		for j, v := range e.table[id*len(into) : (id+1)*len(into)] {
			into[j] += v / float32(len(pieces))
		}
	}
	return true
}

func (e *embeddings) Save(dir string) error {
	if err := os.Mkdir(dir, 0o777); err != nil {
		return err
	}
	return torch.Do(func() {
		config := e.checkpoint.Config
		e.checkpoint.Save(dir, config.Layers, map[string]torch.Tensor{
			config.WordEmbeddings(): torch.FromFloats(e.table, config.Vocabulary, e.Width()),
		})
	})
}
