package dmbert

import (
	"slices"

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
	// names lists all that was read from the checkpoint, but for the table of pieces.
	names []string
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
			if training {
				return l.learn(h, windows, b.config, dropout)
			}
			return l.tag(h, windows, b.config)
		})
	}
	return h
}

// learn is the layer as autograd follows it.
func (l layer) learn(h torch.Tensor, windows *torch.Sequences, c pretrained.Config, dropout float64) torch.Tensor {
	attended := l.attended.learning(l.qkv.learning(h).Attention(windows, c.Heads, dropout))
	x := attended.Dropout(dropout).AddNorm(h, l.attendedNorm.weight, l.attendedNorm.bias, c.Epsilon)
	fed := l.contract.learning(l.expand.learning(x).GELU())
	return fed.Dropout(dropout).AddNorm(x, l.outNorm.weight, l.outNorm.bias, c.Epsilon)
}

// tag is the same with no dropout, in fewer and faster steps.
func (l layer) tag(h torch.Tensor, windows *torch.Sequences, c pretrained.Config) torch.Tensor {
	return torch.EncoderLayer{
		Heads:          c.Heads,
		QKV:            l.qkv.forTagging(),
		Output:         l.attended.forTagging(),
		Expand:         l.expand.forTagging(),
		Contract:       l.contract.forTagging(),
		AfterAttention: torch.Norm{Gain: l.attendedNorm.weight, Bias: l.attendedNorm.bias},
		AfterNetwork:   torch.Norm{Gain: l.outNorm.weight, Bias: l.outNorm.bias},
		Epsilon:        c.Epsilon,
	}.Apply(h, windows)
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
