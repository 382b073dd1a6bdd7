// Package rnn is a bidirectional recurrent network, an LSTM or a GRU, over other extractors' dense features.
package rnn

import (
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

	network learn.Recurrent
}

func (x *rnn) Build(w *learn.Weights, shape learn.Shape) {
	x.network = learn.Recurrent{Cell: x.Cell, Hidden: x.Hidden, Layers: x.Layers, Bidirectional: true}
	x.network.AddTo(w, "", shape.Width)
}

// Forward turns features [words, width] into the last layer's two states, [words, 2·hidden].
func (x *rnn) Forward(batch *core.Batch, features torch.Tensor) learn.Output {
	return learn.Output{Rows: x.network.Apply(features, batch.Lengths(), learn.InTraining(batch, x.Dropout))}
}
