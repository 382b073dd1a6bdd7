package roles

import (
	"cmp"
	"math"
	"slices"
)

// A part is what a word is in an argument. A word in none has the score 0.
type part int

const (
	begins part = iota
	continues
	ends
	alone
	parts
)

// A span is some of a chain's words. The end is excluded.
type span struct {
	start, end  int
	probability float64
}

func (s span) partOf(word int) part {
	switch {
	case s.end-s.start == 1:
		return alone
	case word == s.start:
		return begins
	case word == s.end-1:
		return ends
	}
	return continues
}

// disjoint keeps the likeliest of spans that overlap, then the earliest, then the longest.
func disjoint(spans []span) (kept []span) {
	slices.SortFunc(spans, func(a, b span) int {
		return cmp.Or(cmp.Compare(b.probability, a.probability), a.start-b.start, b.end-a.end)
	})
	for _, s := range spans {
		if !slices.ContainsFunc(kept, func(k span) bool { return k.start < s.end && s.start < k.end }) {
			kept = append(kept, s)
		}
	}
	return kept
}

// A chain is a CRF over the sets of disjoint spans among some words. A set's score is the sum of the
// scores of its words' parts. Those lie among others: a word's start at first + word·stride.
type chain struct {
	scores               []float32
	first, stride, words int
}

func (c chain) index(word int, p part) int { return c.first + word*c.stride + int(p) }

// A boundary holds a weight for each of the two states before a word: between spans, or within one.
type boundary struct{ between, within float64 }

// A lattice is the result of the forward-backward algorithm:
//
//	between(j+1) = between(j)·(1 + alone) + within(j)·ends
//	within(j+1)  = between(j)·begins + within(j)·continues
//
// Each word's weights are scaled so that the two add up to 1.
type lattice struct {
	weights           [][parts]float64 // scaled
	forward, backward []boundary
	logPartition      float64
}

func (c chain) lattice() lattice {
	const highest = 300 // of a score, so that no weight overflows
	l := lattice{
		weights:  make([][parts]float64, c.words),
		forward:  make([]boundary, c.words+1),
		backward: make([]boundary, c.words+1),
	}
	outside := make([]float64, c.words) // the scaled weight of being in no span
	l.forward[0].between = 1
	for j := range c.words {
		w, before := &l.weights[j], l.forward[j]
		for p := range parts {
			w[p] = math.Exp(min(float64(c.scores[c.index(j, p)]), highest))
		}
		between := before.between*(1+w[alone]) + before.within*w[ends]
		within := before.between*w[begins] + before.within*w[continues]
		if j == c.words-1 {
			within = 0 // no span is left open
		}
		total := between + within
		l.forward[j+1] = boundary{between / total, within / total}
		l.logPartition += math.Log(total)
		outside[j] = 1 / total
		for p := range parts {
			w[p] /= total
		}
	}
	l.backward[c.words].between = 1
	for j := c.words - 1; j >= 0; j-- {
		w, after := &l.weights[j], l.backward[j+1]
		l.backward[j] = boundary{
			between: (outside[j]+w[alone])*after.between + w[begins]*after.within,
			within:  w[ends]*after.between + w[continues]*after.within,
		}
	}
	return l
}

// marginals returns the probability of each part for a word.
func (l lattice) marginals(word int) [parts]float64 {
	w, before, after := l.weights[word], l.forward[word], l.backward[word+1]
	return [parts]float64{
		begins:    before.between * w[begins] * after.within,
		continues: before.within * w[continues] * after.within,
		ends:      before.within * w[ends] * after.between,
		alone:     before.between * w[alone] * after.between,
	}
}

// learn returns the negative log-likelihood of disjoint spans, and writes its gradient where the scores lie.
func (c chain) learn(gold []span, gradient []float32) (loss float64) {
	l := c.lattice()
	for word := range c.words {
		for p, marginal := range l.marginals(word) {
			gradient[c.index(word, part(p))] = float32(marginal)
		}
	}
	loss = l.logPartition
	for _, s := range gold {
		for word := s.start; word < s.end; word++ {
			at := c.index(word, s.partOf(word))
			loss -= float64(c.scores[at])
			gradient[at]--
		}
	}
	return loss
}

// likely returns disjoint spans whose marginal probability is above a threshold.
func (c chain) likely(threshold float64) []span {
	l := c.lattice()
	var spans []span
	add := func(start, end int, probability float64) {
		if probability > threshold {
			spans = append(spans, span{start, end, min(probability, 1)})
		}
	}
	for start := range c.words {
		add(start, start+1, l.marginals(start)[alone])
		open := l.forward[start].between * l.weights[start][begins]
		for word := start + 1; word < c.words && open*l.backward[word].within > threshold; word++ {
			add(start, word+1, open*l.weights[word][ends]*l.backward[word+1].between)
			open *= l.weights[word][continues]
		}
	}
	return disjoint(spans)
}
