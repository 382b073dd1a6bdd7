package dmbert

import (
	"fmt"
	"slices"

	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/pretrained"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// bert is the encoder of Devlin et al. (2019). RoBERTa differs only in its pieces and
// its first position. In shapes, N counts the pieces of all
// windows together, and H is the hidden size.
type bert struct {
	config              pretrained.Config
	device              torch.Device
	words               embeddings
	positions, segments torch.Tensor
	norm                affine
	layers              []layer
	linears             []*linear
	stored              []stored
}

type layer struct {
	qkv, attended, expand, contract *linear
	attendedNorm, outNorm           affine
}

// stored is a weight with the names that its equal parts have in a checkpoint.
type stored struct {
	names []string
	value torch.Tensor
}

// encode returns the last layer's output [N, H].
func (b *bert) encode(in *input, segment, training bool, dropout float64) torch.Tensor {
	windows := torch.NewSequences(in.windowLengths, b.device)
	h := torch.Scope(func() torch.Tensor {
		positions := torch.Call("slice.Tensor", b.positions, 0, b.config.FirstPosition())
		x := b.words.lookup(in.ids).Add(positions.Rows(torch.FromInts(in.positions).To(b.device)))
		if segment {
			x = x.Add(torch.Call("select.int", b.segments, 0, 0))
		}
		return x.LayerNorm(b.norm.weight, b.norm.bias, b.config.Epsilon).Dropout(dropout)
	})
	for _, l := range b.layers {
		h = torch.Scope(func() torch.Tensor {
			attended := l.attended.apply(l.qkv.apply(h, training, false).Attention(windows, b.config.Heads, dropout), training, false)
			x := attended.Dropout(dropout).AddNorm(h, l.attendedNorm.weight, l.attendedNorm.bias, b.config.Epsilon)
			fed := l.contract.apply(l.expand.apply(x, training, true), training, false)
			return fed.Dropout(dropout).AddNorm(x, l.outNorm.weight, l.outNorm.bias, b.config.Epsilon)
		})
	}
	return h
}

// newBERT reads the embeddings and the first layers of a checkpoint into w. Unless it
// is to be trained, it keeps its linear maps only in the form for tagging.
func newBERT(w *learn.Weights, checkpoint *pretrained.Checkpoint, layers int, precision torch.Precision, trained bool) *bert {
	config := checkpoint.Config
	b := &bert{config: config, device: w.Device}
	checkpoint.Weights(func(get pretrained.Getter) {
		// read stacks the weights of the modules, so that Q, K and V take one product.
		read := func(shape []int, suffix string, modules ...string) (s stored) {
			s.value = torch.Scope(func() torch.Tensor {
				var parts []torch.Tensor
				for _, module := range modules {
					s.names, parts = append(s.names, module+suffix), append(parts, get(module+suffix, shape...))
				}
				return torch.Cat(0, parts...).To(w.Device)
			})
			return s
		}
		add := func(role learn.Role, shape []int, suffix string, modules ...string) torch.Tensor {
			s := read(shape, suffix, modules...)
			s.value = w.Add(s.names[0], role, s.value)
			b.stored = append(b.stored, s)
			return s.value
		}
		linear := func(out, in int, modules ...string) *linear {
			l := &linear{precision: precision}
			torch.Scope(func() torch.Tensor {
				if trained {
					l.affine = affine{add(learn.Decaying, []int{out, in}, ".weight", modules...), add(learn.Plain, []int{out}, ".bias", modules...)}
				} else {
					l.frozen = torch.Freeze(read([]int{out, in}, ".weight", modules...).value, read([]int{out}, ".bias", modules...).value, precision)
				}
				return torch.Tensor{}
			})
			b.linears = append(b.linears, l)
			return l
		}
		H := config.Hidden
		norm := func(module string) affine {
			return affine{add(learn.Plain, []int{H}, ".LayerNorm.weight", module), add(learn.Plain, []int{H}, ".LayerNorm.bias", module)}
		}
		b.words.table = w.Add(pretrained.WordEmbeddings, learn.Fixed, get(pretrained.WordEmbeddings, config.Vocabulary, H))
		b.positions = add(learn.Plain, []int{config.Positions, H}, ".weight", "embeddings.position_embeddings")
		b.segments = add(learn.Plain, nil, ".weight", "embeddings.token_type_embeddings")
		b.norm = norm("embeddings")
		for i := range layers {
			at := fmt.Sprintf("encoder.layer.%d.", i)
			b.layers = append(b.layers, layer{
				qkv:          linear(H, H, at+"attention.self.query", at+"attention.self.key", at+"attention.self.value"),
				attended:     linear(H, H, at+"attention.output.dense"),
				attendedNorm: norm(at + "attention.output"),
				expand:       linear(config.Intermediate, H, at+"intermediate.dense"),
				contract:     linear(H, config.Intermediate, at+"output.dense"),
				outNorm:      norm(at + "output"),
			})
		}
	})
	return b
}

// export returns the weights by their names in a checkpoint.
func (b *bert) export() map[string]torch.Tensor {
	weights := map[string]torch.Tensor{pretrained.WordEmbeddings: b.words.whole()}
	for _, s := range b.stored {
		sizes := slices.Repeat([]int{s.value.Shape()[0] / len(s.names)}, len(s.names))
		for i, part := range s.value.Detach().Split(0, sizes...) {
			weights[s.names[i]] = part
		}
	}
	return weights
}
