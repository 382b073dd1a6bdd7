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

// forTagging returns the copy, and makes it if there is none.
func (l *linear) forTagging() *torch.Frozen {
	if l.frozen == nil {
		l.frozen = torch.Freeze(l.weight, l.bias, l.precision)
	}
	return l.frozen
}

// learning applies the weights themselves, so that they get a gradient.
func (l *linear) learning(x torch.Tensor) torch.Tensor {
	return x.LinearIn(l.precision, l.weight, l.bias)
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
