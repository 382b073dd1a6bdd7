package crf

import (
	"math"
	"slices"
)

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
	l.score = resized(l.score, l.T*l.L)
	l.emit = resized(l.emit, l.T*l.L)
	l.alpha = resized(l.alpha, l.T*l.L)
	l.beta = resized(l.beta, l.L)
	l.ahead = resized(l.ahead, l.L)
	clear(l.score)
}

func (l *lattice) row(matrix []float64, t int) []float64 { return matrix[t*l.L : (t+1)*l.L] }

// forward returns log Z. Its recurrence
//
//	alpha[t][j] = emit[t][j] · (open[j] + Σ over edges i→j of excess · alpha[t-1][i])
//
// costs a step for each edge, not for each pair of states.
func (l *lattice) forward() (logZ float64) {
	edges := l.edges
	product := 1.0 // of the rows' sums, since it was last added to logZ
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
		top := math.Inf(-1)
		for j, s := range score {
			if s > top && alpha[j] > 0 {
				top = s
			}
		}
		exponentiate(emit, score, top)
		sum := 0.0
		for j, a := range alpha {
			sum += a * emit[j]
		}
		scale := 1 / sum
		for j, e := range emit {
			emit[j], alpha[j] = e*scale, alpha[j]*e*scale
		}
		logZ += top
		product *= sum
		if product < 1e-100 || product > 1e100 {
			logZ += math.Log(product)
			product = 1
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
		emit := l.row(l.emit, t)[:len(beta)]
		alpha := l.row(l.alpha, t)[:len(beta)]
		shared := 0.0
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
