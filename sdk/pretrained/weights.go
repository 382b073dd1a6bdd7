package pretrained

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nlpodyssey/gopickle/pytorch"
	"github.com/nlpodyssey/gopickle/types"

	"github.com/evoke-nlp/evoke/sdk/torch"
)

// WordEmbeddings is the name of the table of input embeddings.
const WordEmbeddings = "embeddings.word_embeddings.weight"

// A Getter returns a float32 copy of a weight, by its name in Hugging Face's
// BertModel or RobertaModel. If a shape is given, the weight must have it.
type Getter func(name string, shape ...int) torch.Tensor

type store interface {
	Has(name string) bool
	Tensor(name string, shape ...int) torch.Tensor
}

// Weights lends the checkpoint's weights to use. Call it inside [torch.Do].
func (c *Checkpoint) Weights(use func(get Getter)) {
	var s store
	if filepath.Base(c.WeightsPath) == pickleFile {
		s = unpickle(c.WeightsPath)
	} else {
		f, err := torch.Open(c.WeightsPath)
		torch.Fail(err)
		defer func() { torch.Fail(f.Close()) }()
		s = f
	}
	prefix := c.Config.Type + "."
	old := strings.NewReplacer("LayerNorm.weight", "LayerNorm.gamma", "LayerNorm.bias", "LayerNorm.beta")
	use(func(name string, shape ...int) torch.Tensor {
		for _, stored := range []string{prefix + name, old.Replace(name), prefix + old.Replace(name)} {
			if s.Has(stored) {
				name = stored
			}
		}
		return s.Tensor(name, shape...)
	})
}

// pickled is a state dictionary that torch.save wrote. Reading one runs none of its code.
type pickled struct {
	path string
	dict interface{ Get(key any) (any, bool) }
}

func unpickle(path string) pickled {
	loaded, err := pytorch.Load(path)
	switch dict := loaded.(type) {
	case *types.OrderedDict:
		return pickled{path, dict}
	case *types.Dict:
		return pickled{path, dict}
	}
	torch.Fail(errors.Join(fmt.Errorf("%s is cut short or is not a state dictionary; get it again, or save it as safetensors", path), err))
	return pickled{}
}

func (p pickled) Has(name string) bool {
	_, ok := p.dict.Get(name)
	return ok
}

func (p pickled) Tensor(name string, shape ...int) torch.Tensor {
	entry, _ := p.dict.Get(name)
	t, ok := entry.(*pytorch.Tensor)
	if !ok || shape != nil && !slices.Equal(shape, t.Size) {
		torch.Fail(fmt.Errorf("%s has no tensor %s of the shape %v", p.path, name, shape))
	}
	var values []float32
	switch storage := t.Source.(type) {
	case *pytorch.FloatStorage:
		values = storage.Data
	case *pytorch.HalfStorage:
		values = storage.Data
	case *pytorch.BFloat16Storage:
		values = storage.Data
	default:
		torch.Fail(fmt.Errorf("%s: %s does not hold floating-point numbers", p.path, name))
	}
	return torch.Scope(func() torch.Tensor {
		return torch.Call("contiguous", torch.Call("as_strided", torch.FromFloats(values, len(values)), t.Size, t.Stride, t.StorageOffset))
	})
}
