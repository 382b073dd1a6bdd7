package learn

import (
	"fmt"
	"math"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// InTraining returns a dropout rate for a training batch, and zero for any other.
func InTraining(batch *core.Batch, dropout float64) float64 {
	if batch.Training {
		return dropout
	}
	return 0
}

// uniform starts a weight as PyTorch does: within 1/√width of zero.
func uniform(width int, shape ...int) torch.Tensor {
	bound := 1 / math.Sqrt(float64(width))
	return torch.Uniform(bound, shape...)
}

// A Linear is a layer like torch.nn.Linear.
type Linear struct{ Weight, Bias torch.Tensor }

// AddLinear adds the weights of a layer, as NAME.weight [out, in] and NAME.bias [out].
func (w *Weights) AddLinear(name string, in, out int) Linear {
	return Linear{
		Weight: w.Add(name+".weight", Decaying, uniform(in, out, in)),
		Bias:   w.Add(name+".bias", Plain, uniform(in, out)),
	}
}

// Apply turns [rows, in] into [rows, out].
func (l Linear) Apply(x torch.Tensor) torch.Tensor { return x.Linear(l.Weight, l.Bias) }

// A Recurrent is a network like torch.nn.LSTM or GRU, whose names its weights have.
type Recurrent struct {
	// Cell is "lstm" or "gru".
	Cell           string
	Hidden, Layers int
	Bidirectional  bool

	weights []torch.Tensor
}

func (r *Recurrent) directions() []string {
	if r.Bidirectional {
		return []string{"", "_reverse"}
	}
	return []string{""}
}

// AddTo adds the weights for inputs of a width, with a prefix before their names.
func (r *Recurrent) AddTo(w *Weights, prefix string, width int) {
	gates := 4 * r.Hidden
	if r.Cell == "gru" {
		gates = 3 * r.Hidden
	}
	for layer := range r.Layers {
		for _, direction := range r.directions() {
			add := func(name string, role Role, shape ...int) {
				name = fmt.Sprintf("%s%s_l%d%s", prefix, name, layer, direction)
				r.weights = append(r.weights, w.Add(name, role, uniform(r.Hidden, shape...)))
			}
			add("weight_ih", Decaying, gates, width)
			add("weight_hh", Decaying, gates, r.Hidden)
			add("bias_ih", Plain, gates)
			add("bias_hh", Plain, gates)
		}
		width = len(r.directions()) * r.Hidden
	}
}

// Apply returns the last layer's states for the rows of x, which are sequences of the lengths, one after
// another. Each is read on its own, from a state of zeros. The dropout is on each layer's input.
func (r *Recurrent) Apply(x torch.Tensor, lengths []int, dropout float64) torch.Tensor {
	device := x.Device()
	p := pack(lengths)
	packed := x.Dropout(dropout).Rows(torch.FromInts(p.words).To(device))
	zeros := torch.Zeros(len(r.directions())*r.Layers, len(lengths), r.Hidden).To(device)
	var state any = zeros
	if r.Cell == "lstm" {
		state = []torch.Tensor{zeros, zeros}
	}
	const biases, training = true, true // with no dropout, the mode changes nothing
	states := torch.CallAll(r.Cell+".data", packed, torch.FromInts(p.sizes), state, r.weights,
		biases, r.Layers, dropout, training, r.Bidirectional)[0]
	return states.Rows(torch.FromInts(p.places).To(device))
}
