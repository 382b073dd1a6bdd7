package graph

import (
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// gated is the layer of GCN-ED. Each direction of edge has its own weights, and a gate of one number.
type gated struct{ along, against, loop message }

type message struct{ value, gate learn.Linear }

func newGated(w *learn.Weights, name string, in, out int) gated {
	add := func(direction string) message {
		return message{w.AddLinear(name+"."+direction, in, out), w.AddLinear(name+"."+direction+"_gate", in, 1)}
	}
	return gated{add("along"), add("against"), add("loop")}
}

func (m message) of(h torch.Tensor) torch.Tensor {
	return m.value.Apply(h).Mul(m.gate.Apply(h).Sigmoid())
}

func (l gated) apply(h torch.Tensor, p *pass) torch.Tensor {
	return l.loop.of(h).Add(p.fromHead(l.along.of(h))).Add(p.fromDependents(l.against.of(h))).ReLU()
}

// mean is the layer of G-GCN: a linear map of the mean over a word and its neighbours.
type mean struct{ linear learn.Linear }

func (l mean) apply(h torch.Tensor, p *pass) torch.Tensor {
	sum := func(x torch.Tensor) torch.Tensor { return x.Add(p.fromHead(x)).Add(p.fromDependents(x)) }
	counts := sum(torch.Call("new_ones", h, []int{p.words, 1}))
	return l.linear.Apply(torch.Call("div.Tensor", sum(h), counts))
}
