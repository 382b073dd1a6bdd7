package crf

import (
	"math"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// A chain holds a CRF's states and the transitions between them. O and the B labels
// are open: any state may precede them, and a sentence may start with them. A
// transition into an open state that is not among the edges has the weight 0. Nothing
// but its edges leads to an I label.
type chain struct {
	labels []core.Label // of each state
	open   []float64    // 1 for an open state, else 0
	edges  []edge
	index  []int32 // [from, to]: the edge's number, or -1
}

type edge struct {
	from, to int32
	weight   float64
	// factor is exp(weight). excess is that, less the 1 that all transitions into an open state share.
	factor, excess float64
}

// newChain makes an edge of each possible transition that is weighted or leads to a state
// that is not open. Unless strict, every state is open.
func newChain(labels []core.Label, strict bool, weighted func(from, to int) bool) *chain {
	L := len(labels)
	c := &chain{labels: labels, open: make([]float64, L), index: slices.Repeat([]int32{-1}, L*L)}
	for to, label := range labels {
		if !strict || !label.Continues() {
			c.open[to] = 1
		}
	}
	// Diagonal by diagonal, so that one edge's sum seldom has to wait for the last one's.
	for k := range L * L {
		from, to := k%L, (k+k/L)%L
		if labels[to].MayFollow(labels[from]) && (c.open[to] == 0 || weighted(from, to)) {
			c.index[from*L+to] = int32(len(c.edges))
			c.edges = append(c.edges, edge{from: int32(from), to: int32(to)})
		}
	}
	return c
}

// setWeights takes a weight for each edge.
func setWeights[T float32 | float64](c *chain, weights []T) {
	for i := range c.edges {
		e := &c.edges[i]
		e.weight = float64(weights[i])
		e.factor = math.Exp(e.weight)
		e.excess = e.factor - c.open[e.to]
	}
}

// A lattice is a chain unrolled over one sentence at a time. Its matrices have a row
// for each of T words and a column for each of L states.
type lattice struct {
	*chain
	T, L int
	// score is filled by the caller. emit is its exponential, scaled so that each row of
	// alpha sums to 1. After backward, alpha holds the marginals.
	score, emit, alpha []float64
	beta, ahead        []float64 // of one word
}

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// begin readies the lattice for a sentence, with all scores zero.
func (l *lattice) begin(words int) {
	l.T, l.L = words, len(l.labels)
	l.score, l.emit, l.alpha = resized(l.score, l.T*l.L), resized(l.emit, l.T*l.L), resized(l.alpha, l.T*l.L)
	l.beta, l.ahead = resized(l.beta, l.L), resized(l.ahead, l.L)
	clear(l.score)
}

func (l *lattice) row(matrix []float64, t int) []float64 { return matrix[t*l.L : (t+1)*l.L] }

// forward returns log Z. Its recurrence
//
//	alpha[t][j] = emit[t][j] · (open[j] + Σ over edges i→j of excess · alpha[t-1][i])
//
// costs a step for each edge, not for each pair of states.
func (l *lattice) forward() (logZ float64) {
	product, edges := 1.0, l.edges
	for t := range l.T {
		alpha := l.row(l.alpha, t)
		score, emit := l.row(l.score, t)[:len(alpha)], l.row(l.emit, t)[:len(alpha)]
		copy(alpha, l.open)
		if t > 0 {
			before := l.row(l.alpha, t-1)
			for i := range edges {
				e := &edges[i]
				alpha[e.to] += e.excess * before[e.from]
			}
		}
		top, sum := math.Inf(-1), 0.0
		for j, s := range score {
			if s > top && alpha[j] > 0 {
				top = s
			}
		}
		exponentiate(emit, score, top)
		for j, a := range alpha {
			sum += a * emit[j]
		}
		scale := 1 / sum
		for j, e := range emit {
			emit[j], alpha[j] = e*scale, alpha[j]*e*scale
		}
		logZ += top
		if product *= sum; product < 1e-100 || product > 1e100 {
			logZ, product = logZ+math.Log(product), 1
		}
	}
	return logZ + math.Log(product)
}

// backward turns alpha into the marginals, by
//
//	ahead[j]     = emit[t][j] · beta[t][j]
//	beta[t-1][i] = Σ over open j of ahead[j] + Σ over edges i→j of excess · ahead[j]
//
// Unless expected is nil, it adds each edge's expected count to it.
func (l *lattice) backward(expected []float64) {
	beta, edges := l.beta, l.edges
	ahead, open := l.ahead[:len(beta)], l.open[:len(beta)]
	for j := range beta {
		beta[j] = 1
	}
	for t := l.T - 1; t >= 0; t-- {
		emit, alpha, shared := l.row(l.emit, t)[:len(beta)], l.row(l.alpha, t)[:len(beta)], 0.0
		for j, b := range beta {
			alpha[j], ahead[j] = alpha[j]*b, emit[j]*b
			shared += open[j] * ahead[j]
		}
		if t == 0 {
			return
		}
		for i := range beta {
			beta[i] = shared
		}
		if expected == nil {
			for i := range edges {
				e := &edges[i]
				beta[e.from] += e.excess * ahead[e.to]
			}
			continue
		}
		before, expected := l.row(l.alpha, t-1)[:len(beta)], expected[:len(edges)]
		for i := range edges {
			e := &edges[i]
			next := ahead[e.to]
			beta[e.from] += e.excess * next
			expected[i] += before[e.from] * e.factor * next
		}
	}
}
