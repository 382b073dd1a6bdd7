package learn

import (
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// Pieces moves matrices between a row for each of W words and a row for each of their
// P pieces. It holds tensors, so it is good only in the scope that made it.
type Pieces struct {
	counts      []int32      // nil if each word is one piece
	word, first torch.Tensor // [P] and [W], indices
	share       torch.Tensor // [W, 1]: one over a word's count
}

// PiecesOf returns the pieces of the first block that has any.
func PiecesOf(blocks []*core.Block, device torch.Device) *Pieces {
	for _, b := range blocks {
		if b.Pieces == nil {
			continue
		}
		var word, first []int
		var share []float32
		for w, n := range b.Pieces {
			first, share = append(first, len(word)), append(share, 1/float32(n))
			for range n {
				word = append(word, w)
			}
		}
		return &Pieces{
			counts: b.Pieces,
			word:   torch.FromInts(word).To(device),
			first:  torch.FromInts(first).To(device),
			share:  torch.FromFloats(share, len(share), 1).To(device),
		}
	}
	return &Pieces{}
}

// Align returns a block's rows as one for each piece. A block that splits words in
// another way gives each piece its word's mean.
func (p *Pieces) Align(block *core.Block, rows torch.Tensor) torch.Tensor {
	if slices.Equal(block.Pieces, p.counts) {
		return rows
	}
	return p.Spread(PiecesOf([]*core.Block{block}, rows.Device()).Mean(rows))
}

// Spread repeats each word's row for each of its pieces.
func (p *Pieces) Spread(x torch.Tensor) torch.Tensor {
	if p.counts == nil {
		return x
	}
	return x.Rows(p.word)
}

// First returns the row of each word's first piece.
func (p *Pieces) First(x torch.Tensor) torch.Tensor {
	if p.counts == nil {
		return x
	}
	return x.Rows(p.first)
}

// Mean returns the mean of each word's rows.
func (p *Pieces) Mean(x torch.Tensor) torch.Tensor {
	if p.counts == nil {
		return x
	}
	return x.SumInto(len(p.counts), p.word).Mul(p.share)
}

// LogMeanExp returns the logarithm of the mean of the exponentials of each word's
// rows, without underflow.
func (p *Pieces) LogMeanExp(x torch.Tensor) torch.Tensor {
	if p.counts == nil {
		return x
	}
	plain := x.Detach()
	words := torch.Call("expand_as", p.word.Reshape(-1, 1), plain)
	top := torch.Call("scatter_reduce.two", p.First(plain), 0, words, plain, "amax")
	return torch.Call("log", p.Mean(torch.Call("exp", x.Sub(p.Spread(top))))).Add(top)
}
