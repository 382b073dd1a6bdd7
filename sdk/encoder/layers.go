package encoder

import "github.com/evoke-nlp/evoke/sdk/torch"

// A linear is a map in two forms: the weights that training changes, and a copy laid out
// for tagging. An encoder that is not trainable has only the copy.
type linear struct {
	weight, bias torch.Tensor // the bias may be the zero tensor
	precision    torch.Precision
	frozen       *torch.Frozen // nil while it would be out of date
}

// forTagging returns the copy, and makes it if there is none.
func (l *linear) forTagging() *torch.Frozen {
	if l.frozen == nil {
		l.frozen = torch.Freeze(l.weight, l.bias, l.precision)
	}
	return l.frozen
}

// apply uses the weights themselves in training, so that they get a gradient.
func (l *linear) apply(x torch.Tensor, p pass) torch.Tensor {
	if p.training {
		return x.LinearIn(l.precision, l.weight, l.bias)
	}
	return l.forTagging().Apply(x, false)
}

// Thaw frees the copies of the weights that were laid out for tagging. Call it before the weights
// are restored from a checkpoint, or closed.
func (e *Encoder) Thaw() {
	for _, l := range e.linears {
		if l.frozen != nil {
			l.frozen.Free()
			l.frozen = nil
		}
	}
}

// A norm is a layer normalisation.
type norm struct {
	torch.Norm
	epsilon float64
}

func (n norm) apply(x torch.Tensor) torch.Tensor { return x.LayerNorm(n.Gain, n.Bias, n.epsilon) }

// ofSum returns the normalisation of x + residual.
func (n norm) ofSum(x, residual torch.Tensor) torch.Tensor {
	return x.AddNorm(residual, n.Gain, n.Bias, n.epsilon)
}
