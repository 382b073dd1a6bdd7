package crf

import (
	"cmp"
	"math"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// A chain holds a CRF's states and the transitions between them. O and the B labels
// are open: any state may precede them, and a sentence may start with them. A
// transition into an open state that is not among the edges has the weight 0. Nothing
// but its edges leads to an I label.
type chain struct {
	labels []core.Label // of each state, in rising order
	open   []float64    // 1 for an open state, else 0
	edges  []edge
	// leaving lists each state's edges, in the order of the states that they lead to.
	leaving [][]link
}

// A link is the number of an edge, with the state that it leads to.
type link struct{ to, edge int32 }

type edge struct {
	from, to int32
	weight   float64
	// factor is exp(weight). excess is that, less the 1 that all transitions into an open state share.
	factor, excess float64
}

// newChain makes an edge of each possible transition that is weighted or leads to a state
// that is not open. Unless strict, every state is open.
func newChain(labels []core.Label, strict bool, weighted []transition) *chain {
	L := int32(len(labels))
	c := &chain{labels: labels, open: make([]float64, L), leaving: make([][]link, L)}
	transitions := slices.Clone(weighted)
	for to := range L {
		if !strict || !labels[to].Continues() {
			c.open[to] = 1
			continue
		}
		// The labels are in order, so only the state before an I label can be its B label.
		transitions = append(transitions, transition{max(to-1, 0), to}, transition{to, to})
	}
	// Diagonal by diagonal, so that one edge's sum seldom has to wait for the last one's.
	diagonal := func(t transition) int32 { return (t[1] - t[0] + L) % L }
	slices.SortFunc(transitions, func(a, b transition) int {
		return cmp.Or(cmp.Compare(diagonal(a), diagonal(b)), cmp.Compare(a[0], b[0]))
	})
	for _, t := range slices.Compact(transitions) {
		from, to := t[0], t[1]
		if labels[to].MayFollow(labels[from]) {
			c.leaving[from] = append(c.leaving[from], link{to: to, edge: int32(len(c.edges))})
			c.edges = append(c.edges, edge{from: from, to: to})
		}
	}
	for _, links := range c.leaving {
		slices.SortFunc(links, func(a, b link) int { return cmp.Compare(a.to, b.to) })
	}
	return c
}

// edgeOf returns the number of a transition's edge, if it has one.
func (c *chain) edgeOf(t transition) (number int32, found bool) {
	links := c.leaving[t[0]]
	i, found := slices.BinarySearchFunc(links, t[1], func(l link, to int32) int { return int(l.to - to) })
	if !found {
		return 0, false
	}
	return links[i].edge, true
}

// weight returns that of a step between two states.
func (c *chain) weight(from, to int) float64 {
	if e, found := c.edgeOf(transition{int32(from), int32(to)}); found {
		return c.edges[e].weight
	}
	return 0
}

// setTransitions takes a weight for each of some transitions. The other edges get 0.
func (c *chain) setTransitions(transitions []transition, weights []float32) {
	ofEdges := make([]float64, len(c.edges))
	for i, t := range transitions {
		if e, found := c.edgeOf(t); found {
			ofEdges[e] = float64(weights[i])
		}
	}
	setWeights(c, ofEdges)
}

// setWeights takes a weight for each edge.
func setWeights(c *chain, weights []float64) {
	for i := range c.edges {
		e := &c.edges[i]
		e.weight = weights[i]
		e.factor = math.Exp(e.weight)
		e.excess = e.factor - c.open[e.to]
	}
}
