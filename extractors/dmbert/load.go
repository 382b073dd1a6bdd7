package dmbert

import (
	"fmt"

	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/pretrained"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// A loader fills a bert with a checkpoint's weights.
type loader struct {
	bert      *bert
	weights   *learn.Weights
	get       pretrained.Getter
	precision torch.Precision
	trainable bool
}

// loadBERT reads the embeddings and the layers in use. Unless the encoder is to be
// trained, it keeps its linear maps only in the form for tagging.
func (x *dmbert) loadBERT(precision torch.Precision, trainable bool) *bert {
	b := &bert{config: x.checkpoint.Config, device: x.Device}
	x.checkpoint.Weights(func(get pretrained.Getter) {
		l := loader{bert: b, weights: &x.Weights, get: get, precision: precision, trainable: trainable}
		l.embeddings()
		for i := range x.Layer {
			b.layers = append(b.layers, l.layer(i))
		}
	})
	return b
}

func (l loader) embeddings() {
	b := l.bert
	table := l.get(pretrained.WordEmbeddings, b.config.Vocabulary, b.config.Hidden)
	b.words.table = l.weights.Add(pretrained.WordEmbeddings, learn.Fixed, table)
	positionsShape := []int{b.config.Positions, b.config.Hidden}
	b.positions = l.add(learn.Plain, l.read(positionsShape, ".weight", "embeddings.position_embeddings"))
	b.segments = l.add(learn.Plain, l.read(nil, ".weight", "embeddings.token_type_embeddings"))
	b.norm = l.norm("embeddings")
}

func (l loader) layer(i int) layer {
	hidden, intermediate := l.bert.config.Hidden, l.bert.config.Intermediate
	at := fmt.Sprintf("encoder.layer.%d.", i)
	self := at + "attention.self."
	return layer{
		qkv:          l.linear(hidden, hidden, self+"query", self+"key", self+"value"),
		attended:     l.linear(hidden, hidden, at+"attention.output.dense"),
		attendedNorm: l.norm(at + "attention.output"),
		expand:       l.linear(intermediate, hidden, at+"intermediate.dense"),
		contract:     l.linear(hidden, intermediate, at+"output.dense"),
		outNorm:      l.norm(at + "output"),
	}
}

func (l loader) linear(out, in int, modules ...string) *linear {
	m := &linear{precision: l.precision}
	torch.Scope(func() torch.Tensor {
		weight := l.read([]int{out, in}, ".weight", modules...)
		bias := l.read([]int{out}, ".bias", modules...)
		if l.trainable {
			m.affine = affine{l.add(learn.Decaying, weight), l.add(learn.Plain, bias)}
		} else {
			m.frozen = torch.Freeze(weight.value, bias.value, l.precision)
		}
		return torch.Tensor{}
	})
	l.bert.linears = append(l.bert.linears, m)
	return m
}

func (l loader) norm(module string) affine {
	shape := []int{l.bert.config.Hidden}
	return affine{
		weight: l.add(learn.Plain, l.read(shape, ".LayerNorm.weight", module)),
		bias:   l.add(learn.Plain, l.read(shape, ".LayerNorm.bias", module)),
	}
}

// read stacks the weights of the modules, so that Q, K and V take one product.
func (l loader) read(shape []int, suffix string, modules ...string) (s stored) {
	s.value = torch.Scope(func() torch.Tensor {
		var parts []torch.Tensor
		for _, module := range modules {
			s.names = append(s.names, module+suffix)
			parts = append(parts, l.get(module+suffix, shape...))
		}
		return torch.Cat(0, parts...).To(l.bert.device)
	})
	l.bert.names = append(l.bert.names, s.names...)
	return s
}

// add makes a weight one that is learnt and saved.
func (l loader) add(role learn.Role, s stored) torch.Tensor {
	s.value = l.weights.Add(s.names[0], role, s.value)
	l.bert.stored = append(l.bert.stored, s)
	return s.value
}
