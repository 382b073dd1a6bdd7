package encoder

import (
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/pretrained"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// A loader reads a checkpoint's weights by the names of Transformers' modules.
type loader struct {
	*Encoder
	config pretrained.Config
	get    pretrained.Getter
}

// stored is a weight with the names that its equal parts have in a checkpoint.
type stored struct {
	names []string
	value torch.Tensor
}

func (l loader) wordEmbeddings() {
	name := l.config.WordEmbeddings()
	l.words.table = l.weights.Add(name, learn.Fixed, l.get(name, l.config.Vocabulary, l.config.Embedding))
	l.names = append(l.names, name)
	if !l.options.ExactEmbeddings {
		l.matrices = append(l.matrices, name)
	}
}

// table reads a matrix of embeddings. If a shape is given, it must have it.
func (l loader) table(module string, shape ...int) torch.Tensor {
	return l.add(learn.Plain, l.read(shape, ".weight", module))
}

// linear reads one map, or several side by side. Unless the encoder is trainable, it keeps only the form for tagging.
func (l loader) linear(out, in int, hasBias bool, modules ...string) *linear {
	m := &linear{precision: l.options.Precision}
	torch.Scope(func() torch.Tensor {
		weight := l.read([]int{out, in}, ".weight", modules...)
		l.matrices = append(l.matrices, weight.names...)
		var bias stored
		if hasBias {
			bias = l.read([]int{out}, ".bias", modules...)
		}
		if !l.options.Trainable {
			m.frozen = torch.Freeze(weight.value, bias.value, m.precision)
			return torch.Tensor{}
		}
		m.weight = l.add(learn.Decaying, weight)
		if hasBias {
			m.bias = l.add(learn.Plain, bias)
		}
		return torch.Tensor{}
	})
	l.linears = append(l.linears, m)
	return m
}

func (l loader) norm(module string, width int, hasBias bool) norm {
	n := norm{epsilon: l.config.Epsilon}
	n.Gain = l.add(learn.Plain, l.read([]int{width}, ".weight", module))
	if hasBias {
		n.Bias = l.add(learn.Plain, l.read([]int{width}, ".bias", module))
	}
	return n
}

// read stacks the weights of the modules, so that Q, K and V take one product.
func (l loader) read(shape []int, suffix string, modules ...string) (s stored) {
	s.value = torch.Scope(func() torch.Tensor {
		var parts []torch.Tensor
		for _, module := range modules {
			s.names = append(s.names, module+suffix)
			parts = append(parts, l.get(module+suffix, shape...))
		}
		return torch.Cat(0, parts...).To(l.weights.Device)
	})
	l.names = append(l.names, s.names...)
	return s
}

// add makes a weight one that is learnt and saved.
func (l loader) add(role learn.Role, s stored) torch.Tensor {
	s.value = l.weights.Add(s.names[0], role, s.value)
	l.stored = append(l.stored, s)
	return s.value
}
