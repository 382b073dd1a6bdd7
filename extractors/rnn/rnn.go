// Package rnn is a bidirectional recurrent network, an LSTM or a GRU, over other extractors' dense features.
package rnn

import (
	"fmt"
	"math"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// Plugin is the plugin "rnn".
var Plugin = learn.Semantic[rnn]{
	Name: "rnn", Version: "1",
	Doc: "a BiLSTM or a BiGRU over the dense features of its input",
}

type rnn struct {
	Cell    string  `toml:"cell" default:"lstm" choices:"lstm,gru" help:"the recurrent cell"`
	Hidden  int     `toml:"hidden" default:"128" min:"1" max:"8192" help:"the width of each direction's state"`
	Layers  int     `toml:"layers" default:"1" min:"1" max:"16" help:"how many layers are stacked"`
	Dropout float64 `toml:"dropout" default:"0.1" min:"0" max:"0.95" help:"dropout on each layer's input"`

	// weights has the names, the shapes and the order of torch.nn.LSTM's and GRU's.
	weights []torch.Tensor
}

// Build starts the weights as PyTorch does: uniform, within 1/√hidden of zero.
func (x *rnn) Build(w *learn.Weights, shape learn.Shape) {
	gates := 4 * x.Hidden
	if x.Cell == "gru" {
		gates = 3 * x.Hidden
	}
	bound := 1 / math.Sqrt(float64(x.Hidden))
	add := func(name string, role learn.Role, shape ...int) {
		first := torch.Call("uniform_", torch.Zeros(shape...), -bound, bound)
		x.weights = append(x.weights, w.Add(name, role, first))
	}
	width := shape.Width
	for layer := range x.Layers {
		for _, direction := range []string{"", "_reverse"} {
			suffix := fmt.Sprintf("_l%d%s", layer, direction)
			add("weight_ih"+suffix, learn.Decaying, gates, width)
			add("weight_hh"+suffix, learn.Decaying, gates, x.Hidden)
			add("bias_ih"+suffix, learn.Plain, gates)
			add("bias_hh"+suffix, learn.Plain, gates)
		}
		width = 2 * x.Hidden
	}
}

// Forward turns features [words, width] into the last layer's two states, [words, 2·hidden].
// Each sentence is read on its own, from a state of zeros.
func (x *rnn) Forward(batch *core.Batch, features torch.Tensor) learn.Output {
	if batch.Training {
		features = features.Dropout(x.Dropout)
	}
	device := features.Device()
	p := pack(batch.Sentences)
	packed := features.Rows(torch.FromInts(p.words).To(device))
	zeros := torch.Zeros(2*x.Layers, len(batch.Sentences), x.Hidden).To(device)
	var state any = zeros
	if x.Cell == "lstm" {
		state = []torch.Tensor{zeros, zeros}
	}
	const biases, bidirectional = true, true
	states := torch.CallAll(x.Cell+".data", packed, torch.FromInts(p.sizes), state, x.weights,
		biases, x.Layers, x.Dropout, batch.Training, bidirectional)[0]
	return learn.Output{Rows: states.Rows(torch.FromInts(p.places).To(device))}
}
