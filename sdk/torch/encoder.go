package torch

import "slices"

// An EncoderLayer is one of BERT's layers, for tagging: self-attention and a feed-forward
// network with GELU, each added to its input and normalised.
type EncoderLayer struct {
	Heads int
	// QKV gives the queries, keys and values side by side, and Output maps what attention makes of them.
	QKV, Output, Expand, Contract *Frozen
	AfterAttention, AfterNetwork  Norm
	Epsilon                       float64
}

// A Norm is the weights of a layer normalisation.
type Norm struct{ Gain, Bias Tensor }

// Apply maps the rows x [N, H] of the sequences to the layer's output [N, H].
func (l EncoderLayer) Apply(x Tensor, s *Sequences) Tensor {
	// The fused kernel gives each thread whole sequences, so none may be much of a thread's work.
	const leastRows = 24
	share := max(slices.Max(s.lengths), leastRows) * 2 * loaded.Load().Threads
	if l.QKV.columns.IsZero() || x.Shape()[0] < share {
		return l.stepByStep(x, s)
	}
	var weights, columns []Tensor
	for _, f := range []*Frozen{l.QKV, l.Output, l.Expand, l.Contract} {
		weights = append(weights, f.weight)
		columns = append(columns, f.columns)
	}
	norms := []Tensor{l.AfterAttention.Gain, l.AfterAttention.Bias, l.AfterNetwork.Gain, l.AfterNetwork.Bias}
	return Call("evoke::layer", x, s.lengths, l.Heads, weights, columns, l.Expand.out, norms, l.Epsilon)
}

func (l EncoderLayer) stepByStep(x Tensor, s *Sequences) Tensor {
	attended := l.Output.Apply(l.QKV.Attend(x, s, l.Heads), false)
	x = attended.AddNorm(x, l.AfterAttention.Gain, l.AfterAttention.Bias, l.Epsilon)
	fed := l.Contract.Apply(l.Expand.Apply(x, true), false)
	return fed.AddNorm(x, l.AfterNetwork.Gain, l.AfterNetwork.Bias, l.Epsilon)
}
