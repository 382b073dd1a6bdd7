package crf

import (
	"cmp"
	"math"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// A decoder finds best paths through a chain whose weights no longer change.
type decoder struct {
	lattice
	opened []int32  // the open states
	closed []edge   // the edges into the others
	exits  [][]edge // for each state, its edges into open states
	// highest and lowest bound the weight of a step from each state to an open state.
	highest, lowest []float64

	best []float64
	back []int32
	// These are reused from word to word.
	contenders, unsettled []int32
	hasEdge               []bool
}

func newDecoder(c *chain) *decoder {
	L := len(c.labels)
	d := &decoder{
		lattice: lattice{chain: c},
		exits:   make([][]edge, L),
		highest: make([]float64, L),
		lowest:  make([]float64, L),
		hasEdge: make([]bool, L),
	}
	for _, e := range c.edges {
		if c.open[e.to] == 0 {
			d.closed = append(d.closed, e)
			continue
		}
		d.exits[e.from] = append(d.exits[e.from], e)
		d.highest[e.from] = max(d.highest[e.from], e.weight)
		d.lowest[e.from] = min(d.lowest[e.from], e.weight)
	}
	for j := range L {
		if c.open[j] == 1 {
			d.opened = append(d.opened, int32(j))
		}
	}
	return d
}

// decode appends the best path for the lattice's scores, with the marginals.
func (d *decoder) decode(predictions []core.Prediction) []core.Prediction {
	state := d.viterbi()
	d.forward()
	d.backward(nil)
	path := make([]core.Prediction, d.T)
	for t := d.T - 1; t >= 0; t-- {
		path[t] = d.prediction(t, state)
		state = int(d.back[t*d.L+state])
	}
	return append(predictions, path...)
}

// prediction gives a state of word t its marginal.
func (d *decoder) prediction(t, state int) core.Prediction {
	marginal := min(max(d.row(d.alpha, t)[state], 0), 1)
	return core.Prediction{Label: d.labels[state], Score: float32(marginal)}
}

// viterbi returns the last state of the best path, and leaves the way back in back. Its recurrence is
//
//	best[t][j] = score[t][j] + max over i of (best[t-1][i] + weight[i][j])
func (d *decoder) viterbi() (leader int) {
	d.best = resized(d.best, d.T*d.L)
	d.back = resized(d.back, d.T*d.L)
	for t := range d.T {
		best := d.row(d.best, t)
		for j := range best {
			best[j] = math.Inf(-1)
		}
		if t == 0 {
			for _, j := range d.opened {
				best[j] = 0
			}
		} else {
			d.advance(d.row(d.best, t-1), leader, best, d.back[t*d.L:][:d.L])
		}
		leader = 0
		for j, s := range d.row(d.score, t) {
			best[j] += s
			if best[j] > best[leader] {
				leader = j
			}
		}
	}
	return leader
}

// advance finds the best step into each state, in time that grows with the states and the edges,
// and not with the pairs of states. Of equal steps it takes that from the lowest state.
func (d *decoder) advance(before []float64, leader int, best []float64, back []int32) {
	offer := func(from, to int32, score float64) {
		if score > best[to] || score == best[to] && from < back[to] {
			best[to] = score
			back[to] = from
		}
	}
	for _, e := range d.closed {
		offer(e.from, e.to, before[e.from]+e.weight)
	}
	// A step with no edge weighs nothing, so the best such step is from the first contender that has none.
	// For most states that is the leader.
	for _, to := range d.opened {
		best[to] = before[leader]
		back[to] = int32(leader)
	}
	unsettled := d.unsettled[:0]
	for _, e := range d.exits[leader] {
		best[e.to] += e.weight
		unsettled = append(unsettled, e.to)
	}
	for _, from := range d.findContenders(before, leader) {
		for _, e := range d.exits[from] {
			offer(from, e.to, before[from]+e.weight)
			d.hasEdge[e.to] = true
		}
		left := unsettled[:0]
		for _, to := range unsettled {
			if d.hasEdge[to] {
				left = append(left, to)
			} else {
				offer(from, to, before[from])
			}
		}
		unsettled = left
		for _, e := range d.exits[from] {
			d.hasEdge[e.to] = false
		}
	}
	d.unsettled = unsettled
}

// findContenders returns the other states whose best step to an open state could match the leader's
// worst, the best first.
func (d *decoder) findContenders(before []float64, leader int) []int32 {
	d.contenders = d.contenders[:0]
	bar := before[leader] + d.lowest[leader]
	for i, score := range before {
		if score+d.highest[i] >= bar && i != leader {
			d.contenders = append(d.contenders, int32(i))
		}
	}
	slices.SortFunc(d.contenders, func(i, j int32) int {
		if before[i] == before[j] {
			return cmp.Compare(i, j)
		}
		return cmp.Compare(before[j], before[i])
	})
	return d.contenders
}
