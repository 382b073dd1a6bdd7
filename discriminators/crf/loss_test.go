package crf

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/evoke-nlp/evoke/core"
)

// randomLearner returns a sentence of four words, with random scores and transitions.
func randomLearner(random *rand.Rand) *learner {
	c := newChain([]core.Label{0, 1, 2, 3, 4}, true, allTransitions(5))
	weights := make([]float64, len(c.edges))
	for i := range weights {
		weights[i] = random.NormFloat64()
	}
	setWeights(c, weights)
	l := &learner{lattice: lattice{chain: c}}
	l.begin(4)
	for i := range l.score {
		l.score[i] = 2 * random.NormFloat64()
	}
	return l
}

// checkLoss compares a loss with that by enumeration, and its gradients with that one's finite differences.
func checkLoss(t *testing.T, l *learner, g gold, byEnumeration func() float64) {
	t.Helper()
	ofEdges := make([]float64, len(l.edges))
	if got, want := l.learn(g, ofEdges), byEnumeration(); math.Abs(got-want) > 1e-6 {
		t.Errorf("the loss is %v, want %v", got, want)
	}
	checkSlope := func(value *float64, claimed float64) {
		const h = 1e-5
		*value += h
		above := byEnumeration()
		*value -= 2 * h
		below := byEnumeration()
		*value += h
		if want := (above - below) / (2 * h); math.Abs(claimed-want) > 1e-6 {
			t.Errorf("a gradient is %v, want %v", claimed, want)
		}
	}
	for i := range l.score {
		checkSlope(&l.score[i], l.alpha[i])
	}
	for i := range l.edges {
		checkSlope(&l.edges[i].weight, ofEdges[i])
	}
}

func TestAnIgnoredWordMayHaveAnyLabel(t *testing.T) {
	l := randomLearner(rand.New(rand.NewPCG(1, 1)))
	g := gold{states: []int32{1, 0, 0, 3}, ignored: []bool{false, true, false, false}}
	checkLoss(t, l, g, func() float64 {
		var all, agreeing float64
		enumerate(&l.lattice, nil, 0, func(path []int32, score float64) {
			all += math.Exp(score)
			if path[0] == 1 && path[2] == 0 && path[3] == 3 {
				agreeing += math.Exp(score)
			}
		})
		return -math.Log(agreeing / all)
	})
}

func TestSoftLabelsGiveTheCrossEntropyOfThePaths(t *testing.T) {
	l := randomLearner(rand.New(rand.NewPCG(2, 2)))
	g := gold{soft: []float32{
		0.25, 0.75, 0, 0, 0,
		0.25, 0, 0.75, 0, 0,
		1, 0, 0, 0, 0,
		0.5, 0.25, 0, 0.25, 0,
	}}
	checkLoss(t, l, g, func() float64 {
		var all, mass, expected float64
		enumerate(&l.lattice, nil, 0, func(path []int32, score float64) {
			probability := 1.0
			for word, state := range path {
				probability *= float64(g.soft[word*l.L+int(state)])
			}
			all += math.Exp(score)
			mass += probability
			expected += probability * score
		})
		return math.Log(all) - expected/mass
	})
}
