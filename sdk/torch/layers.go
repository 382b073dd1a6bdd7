package torch

import "github.com/evoke-nlp/evoke/sdk/torch/internal/hardware"

// The layers here run Evoke's own kernels for float32 on the CPU, and libtorch's
// otherwise. The results agree to rounding.

func (t Tensor) suitsKernels() bool { return t.Device() == CPU && t.DType() == Float32 }

// ownProducts says whether Evoke's matrix products beat libtorch's. MKL does not use
// AVX-512 on AMD's processors, and runs at under half their speed.
var ownProducts = hardware.CPU.AMD && hardware.CPU.Vectors == hardware.AVX512

// Linear returns t [N, In] times the transpose of weight [Out, In], plus bias [Out]
// unless it is the zero tensor.
func (t Tensor) Linear(weight, bias Tensor) Tensor {
	if ownProducts && t.suitsKernels() && len(t.Shape()) == 2 {
		return Call("evoke::linear", t, weight, bias, false)
	}
	return Call("linear", t, weight, bias)
}

// GELU returns x Φ(x) for each element x.
func (t Tensor) GELU() Tensor {
	if t.suitsKernels() {
		return Call("evoke::gelu", t)
	}
	return Call("gelu", t)
}

// Dropout zeroes a share of the elements at random, and scales the others up to match.
func (t Tensor) Dropout(rate float64) Tensor {
	switch {
	case rate == 0:
		return t
	case t.suitsKernels():
		return Call("evoke::dropout", t, rate)
	}
	return Call("dropout", t, rate, true)
}

// Attention returns multi-head self-attention [N, H] within each sequence, from the
// queries, keys and values side by side in t [N, 3H], with dropout on the weights.
func (t Tensor) Attention(s *Sequences, heads int, dropout float64) Tensor {
	if t.suitsKernels() {
		return Call("evoke::attention", t, s.lengths, heads, dropout)
	}
	return t.BiasedAttention(s, heads, dropout, nil)
}

// Masked is a score that leaves a key no weight in attention.
const Masked = -1e30

// BiasedAttention is like [Tensor.Attention], with a term added to the scores unless bias is nil. That
// gets the queries and keys of padded sequences, [B, heads, L, width], and gives what broadcasts to [B, heads, L, L].
func (t Tensor) BiasedAttention(
	s *Sequences, heads int, dropout float64, bias func(queries, keys Tensor) Tensor,
) Tensor {
	return s.Padded(t, func(x, present Tensor) Tensor {
		b, l := x.Shape()[0], x.Shape()[1]
		qkv := CallAll("unbind.int", Call("permute", x.Reshape(b, l, 3, heads, -1), []int{2, 0, 3, 1, 4}))
		mask := present.Reshape(b, 1, 1, l)
		if bias != nil {
			mask = Call("where.ScalarOther", mask, bias(qkv[0], qkv[1]), Masked)
		}
		attended := Call("scaled_dot_product_attention", qkv[0], qkv[1], qkv[2], mask, dropout)
		return Call("transpose.int", attended, 1, 2)
	})
}

// RunningMax replaces each row of t [N, D] by the element-wise maximum of its
// sequence's rows up to and including it.
func (t Tensor) RunningMax(s *Sequences) Tensor {
	if t.suitsKernels() {
		return Call("gather", t, 0, Call("evoke::running_argmax", t.Detach(), s.lengths))
	}
	return s.Padded(t, func(x, _ Tensor) Tensor { return CallAll("cummax", x, 1)[0] })
}
