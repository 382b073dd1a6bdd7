package graph

import (
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// edges is EE-GCN's vector for each pair of words in a sentence. Its update is linear, so it stays a sum,
//
//	E[i, j] = ofArcs[the arc from j to i, if any] + ofTargets[i] + ofSources[j]
//
// and in that form takes time and memory in proportion to the words, not to their square.
type edges struct {
	ofArcs               torch.Tensor
	ofTargets, ofSources torch.Tensor // [W, edge width], or zero tensors before the first update
}

// An edgeLayer updates the words, and then the edges unless it is the last.
type edgeLayer struct {
	words  learn.Linear
	update *learn.Linear // of [E[i, j]; h[i]; h[j]]
}

func newEdgeLayer(w *learn.Weights, name string, in, out, edgeWidth int, last bool) edgeLayer {
	l := edgeLayer{words: w.AddLinear(name, in, out)}
	if !last {
		update := w.AddLinear(name+".edges", edgeWidth+2*out, edgeWidth)
		l.update = &update
	}
	return l
}

func (l edgeLayer) apply(h torch.Tensor, p *pass) torch.Tensor {
	strength := func(x torch.Tensor) torch.Tensor {
		const keepDimension = true
		return torch.Call("mean.dim", x.Dropout(p.dropout), []int{1}, keepDimension)
	}
	e := p.edges
	sum := h.Rows(p.from).Mul(strength(e.ofArcs)).SumInto(p.words, p.to)
	if !e.ofTargets.IsZero() {
		sum = sum.Add(p.fromSentence(h).Mul(strength(e.ofTargets)))
		sum = sum.Add(p.fromSentence(h.Mul(strength(e.ofSources))))
	}
	h = l.words.Apply(sum).ReLU()
	if l.update != nil {
		p.edges = l.updated(e, h)
	}
	return h
}

func (l edgeLayer) updated(e edges, h torch.Tensor) edges {
	hidden := h.Shape()[1]
	parts := l.update.Weight.Split(1, e.ofArcs.Shape()[1], hidden, hidden)
	ofEdge, ofTarget, ofSource := parts[0], parts[1], parts[2]
	next := edges{
		ofArcs:    torch.Call("linear", e.ofArcs, ofEdge),
		ofTargets: torch.Call("linear", h, ofTarget, l.update.Bias),
		ofSources: torch.Call("linear", h, ofSource),
	}
	if !e.ofTargets.IsZero() {
		next.ofTargets = next.ofTargets.Add(torch.Call("linear", e.ofTargets, ofEdge))
		next.ofSources = next.ofSources.Add(torch.Call("linear", e.ofSources, ofEdge))
	}
	return next
}
