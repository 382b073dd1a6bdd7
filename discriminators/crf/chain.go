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
	// excess is exp(weight), less the 1 that all transitions into an open state share.
	excess float64
}

// newChain makes an edge of each possible transition that leads to an I label or is weighted.
func newChain(labels []core.Label, weighted func(from, to int) bool) *chain {
	L := len(labels)
	c := &chain{labels: labels, open: make([]float64, L), index: slices.Repeat([]int32{-1}, L*L)}
	for to, label := range labels {
		if !label.Continues() {
			c.open[to] = 1
		}
		for from, previous := range labels {
			if label.MayFollow(previous) && (label.Continues() || weighted(from, to)) {
				c.index[from*L+to] = int32(len(c.edges))
				c.edges = append(c.edges, edge{from: int32(from), to: int32(to)})
			}
		}
	}
	return c
}

// setWeights takes a weight for each edge.
func setWeights[T float32 | float64](c *chain, weights []T) {
	for i := range c.edges {
		e := &c.edges[i]
		e.weight = float64(weights[i])
		e.excess = math.Exp(e.weight) - c.open[e.to]
	}
}

// A lattice is a chain unrolled over one sentence at a time. Its matrices have a row
// for each of T words and a column for each of L states.
type lattice struct {
	*chain
	T, L int
	// score is filled by the caller. emit is its exponential, scaled to a largest value
	// of 1 in each row. After backward, alpha holds the marginals.
	score, emit, alpha []float64
	scale              []float64 // what each row of alpha was divided by
	beta, ahead        []float64 // of one word
}

func resized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// begin readies the lattice for a sentence, with all scores zero.
func (l *lattice) begin(words int) {
	l.T, l.L = words, len(l.labels)
	l.score, l.emit, l.alpha = resized(l.score, l.T*l.L), resized(l.emit, l.T*l.L), resized(l.alpha, l.T*l.L)
	l.scale, l.beta, l.ahead = resized(l.scale, l.T), resized(l.beta, l.L), resized(l.ahead, l.L)
	clear(l.score)
}

func (l *lattice) row(matrix []float64, t int) []float64 { return matrix[t*l.L : (t+1)*l.L] }

// forward returns log Z. Each row of alpha sums to 1, so that
//
//	alpha[t][j] ∝ emit[t][j] · (open[j] + Σ over edges i→j of excess · alpha[t-1][i])
//
// costs a step for each edge, not for each pair of states.
func (l *lattice) forward() (logZ float64) {
	const floor = -300 // keeps the sum above zero when an impossible label scores highest
	product := 1.0
	for t := range l.T {
		score, emit, alpha := l.row(l.score, t), l.row(l.emit, t), l.row(l.alpha, t)
		top := math.Inf(-1)
		for _, s := range score {
			if s > top {
				top = s
			}
		}
		for j, s := range score {
			if s -= top; s == 0 {
				emit[j] = 1
			} else {
				emit[j] = math.Exp(max(s, floor))
			}
		}
		copy(alpha, l.open)
		if t > 0 {
			before := l.row(l.alpha, t-1)
			for _, e := range l.edges {
				alpha[e.to] += e.excess * before[e.from]
			}
		}
		sum := 0.0
		for j := range alpha {
			alpha[j] *= emit[j]
			sum += alpha[j]
		}
		l.scale[t] = 1 / sum
		for j := range alpha {
			alpha[j] *= l.scale[t]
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
//	ahead[j]     = emit[t][j] · beta[t][j] · scale[t]
//	beta[t-1][i] = Σ over open j of ahead[j] + Σ over edges i→j of excess · ahead[j]
//
// Unless expected is nil, it adds each edge's expected count to it.
func (l *lattice) backward(expected []float64) {
	beta, ahead := l.beta, l.ahead
	for j := range beta {
		beta[j] = 1
	}
	for t := l.T - 1; t >= 0; t-- {
		emit, alpha, shared := l.row(l.emit, t), l.row(l.alpha, t), 0.0
		for j, b := range beta {
			alpha[j] *= b
			ahead[j] = emit[j] * b * l.scale[t]
			shared += l.open[j] * ahead[j]
		}
		if t == 0 {
			return
		}
		for i := range beta {
			beta[i] = shared
		}
		before := l.row(l.alpha, t-1)
		for i, e := range l.edges {
			beta[e.from] += e.excess * ahead[e.to]
			if expected != nil {
				expected[i] += before[e.from] * (e.excess + l.open[e.to]) * ahead[e.to]
			}
		}
	}
}

// learn returns minus the log-probability of the gold states. It leaves that loss's
// gradient for the scores in alpha, and adds the edges' to edgeGradient.
func (l *lattice) learn(gold []int32, edgeGradient []float64) float64 {
	loss := l.forward()
	l.backward(edgeGradient)
	for t, state := range gold {
		loss -= l.row(l.score, t)[state]
		l.row(l.alpha, t)[state]--
		if t > 0 {
			if e := l.index[int(gold[t-1])*l.L+int(state)]; e >= 0 {
				loss -= l.edges[e].weight
				edgeGradient[e]--
			}
		}
	}
	return loss
}
