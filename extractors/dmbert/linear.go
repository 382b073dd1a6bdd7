package dmbert

import "github.com/evoke-nlp/evoke/sdk/torch"

// affine is the weight and bias of a linear map or of a layer normalisation.
type affine struct{ weight, bias torch.Tensor }

// A linear is a map in two forms: the weights that training changes, and a copy laid out
// for tagging. A loaded model has only the copy.
type linear struct {
	affine
	precision torch.Precision
	frozen    *torch.Frozen // nil while it would be out of date
}

func (l *linear) apply(x torch.Tensor, training, gelu bool) torch.Tensor {
	switch {
	case !training && l.frozen == nil:
		l.frozen = torch.Freeze(l.weight, l.bias, l.precision)
		fallthrough
	case !training:
		return l.frozen.Apply(x, gelu)
	case l.precision == torch.BFloat16Precision: // as autocast does: the weights and their updates stay float32
		x = x.As(torch.BFloat16).Linear(l.weight.As(torch.BFloat16), l.bias.As(torch.BFloat16))
	default:
		x = x.Linear(l.weight, l.bias)
	}
	if gelu {
		return x.GELU()
	}
	return x
}

// thaw drops the copies, before the weights change or are freed.
func (b *bert) thaw() {
	for _, l := range b.linears {
		if l.frozen != nil {
			l.frozen.Free()
			l.frozen = nil
		}
	}
}
