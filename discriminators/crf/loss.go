package crf

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// gold is what is known of a sentence's states.
type gold struct {
	states  []int32
	ignored []bool    // nil, or the words whose state is not known
	soft    []float32 // nil, or a probability for each state of each word
}

// A learner computes the loss of the sentence in its lattice.
type learner struct {
	lattice
	// target has the paths that the gold allows, where that is more than one. targetEdges
	// holds the expected count of each edge on them.
	target      lattice
	targetEdges []float64
	unweighted  *chain
}

// ruledOut is the score of a state that the gold does not allow.
const ruledOut = -1e30

// learn returns the loss: log Z, less the score of the gold. It leaves that loss's
// gradient for the scores in alpha, and adds the edges' to edgeGradient.
func (l *learner) learn(g gold, edgeGradient []float64) float64 {
	logZ := l.forward()
	l.backward(edgeGradient)
	switch {
	case g.soft != nil:
		return logZ - l.softScore(g, edgeGradient)
	case g.ignored != nil:
		return logZ - l.partialScore(g, edgeGradient)
	}
	return logZ - l.pathScore(g.states, edgeGradient)
}

// pathScore returns the score of one path. Like the next two, it subtracts its gradient from alpha and edgeGradient.
func (l *learner) pathScore(states []int32, edgeGradient []float64) (score float64) {
	for t, state := range states {
		score += l.row(l.score, t)[state]
		l.row(l.alpha, t)[state]--
		if t == 0 {
			continue
		}
		if e, found := l.edgeOf(transition{states[t-1], state}); found {
			score += l.edges[e].weight
			edgeGradient[e]--
		}
	}
	return score
}

// partialScore is log Z over the paths that agree with the gold wherever it is known,
// as in Tsuboi et al. (2008).
func (l *learner) partialScore(g gold, edgeGradient []float64) float64 {
	l.target.chain = l.chain
	l.target.begin(l.T)
	copy(l.target.score, l.score)
	for t, known := range g.states {
		row := l.row(l.target.score, t)
		for state := range row {
			if !g.ignored[t] && state != int(known) {
				row[state] = ruledOut
			}
		}
	}
	return l.subtractTarget(edgeGradient)
}

// softScore is the expected score of a path whose states are drawn from the soft labels, and that
// B-I-O allows. An ignored word takes the model's own marginals for its soft labels.
func (l *learner) softScore(g gold, edgeGradient []float64) float64 {
	if l.unweighted == nil {
		l.unweighted = new(*l.chain)
		l.unweighted.edges = slices.Clone(l.edges)
		setWeights(l.unweighted, make([]float64, len(l.edges)))
	}
	l.target.chain = l.unweighted
	l.target.begin(l.T)
	for i := range l.target.score {
		probability := float64(g.soft[i])
		if g.ignored != nil && g.ignored[i/l.L] {
			probability = l.alpha[i]
		}
		l.target.score[i] = max(math.Log(max(probability, 0)), ruledOut)
	}
	l.subtractTarget(edgeGradient)
	score := floats.Dot(l.target.alpha, l.score)
	for i, e := range l.edges {
		score += l.targetEdges[i] * e.weight
	}
	return score
}

// subtractTarget takes the target's expected counts from the gradients, and returns its log Z.
func (l *learner) subtractTarget(edgeGradient []float64) float64 {
	l.targetEdges = resized(l.targetEdges, len(l.edges))
	clear(l.targetEdges)
	logZ := l.target.forward()
	l.target.backward(l.targetEdges)
	floats.Sub(l.alpha, l.target.alpha)
	floats.Sub(edgeGradient, l.targetEdges)
	return logZ
}
