package roles

import (
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// heads is the number of attention heads. The hidden width is a multiple of it.
const heads = 4

// A layer lets a site's pairs see each other: their neighbours by a convolution, and then all by attention.
type layer struct {
	convolution, qkv, output learn.Linear
}

func addLayer(w *learn.Weights, name string, hidden int) layer {
	return layer{
		convolution: w.AddLinear(name+".convolution", 3*hidden, hidden),
		qkv:         w.AddLinear(name+".qkv", hidden, 3*hidden),
		output:      w.AddLinear(name+".output", hidden, hidden),
	}
}

// A layout says which pairs belong together.
type layout struct {
	sites       *torch.Sequences
	left, right torch.Tensor // each pair's neighbours; at a site's edge, itself
	dropout     float64
}

func layoutOf(lengths []int, device torch.Device, dropout float64) layout {
	var left, right []int
	for _, length := range lengths {
		first, last := len(left), len(left)+length-1
		for pair := first; pair <= last; pair++ {
			left = append(left, max(pair-1, first))
			right = append(right, min(pair+1, last))
		}
	}
	return layout{
		sites:   torch.NewSequences(lengths, device),
		left:    torch.FromInts(left).To(device),
		right:   torch.FromInts(right).To(device),
		dropout: dropout,
	}
}

func normalised(x torch.Tensor) torch.Tensor {
	return x.LayerNorm(torch.Tensor{}, torch.Tensor{}, 1e-5)
}

// convolve applies weights [H, 3H] to each pair of x [P, H] with its two neighbours.
func (at layout) convolve(weights learn.Linear, x torch.Tensor) torch.Tensor {
	x = x.Dropout(at.dropout)
	return weights.Apply(torch.Cat(1, x.Rows(at.left), x, x.Rows(at.right))).GELU()
}

func (l layer) apply(x torch.Tensor, at layout) torch.Tensor {
	x = x.Add(at.convolve(l.convolution, normalised(x)))
	attended := l.qkv.Apply(normalised(x)).Attention(at.sites, heads, 0)
	return x.Add(l.output.Apply(attended).Dropout(at.dropout))
}
