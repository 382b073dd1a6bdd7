package crf

import (
	"math"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// A decoder finds best paths through a chain whose weights no longer change.
type decoder struct {
	lattice
	weight []float64 // [from, to], 0 where there is no edge
	// gain[b, i] is the most by which a step from i to an open state beats the same step
	// from b. A state further than that behind b is on no best path to an open state.
	gain   []float64
	opened []int32 // the open states
	closed []edge  // the edges into the others
	best   []float64
	back   []int32
}

func newDecoder(c *chain) *decoder {
	L := len(c.labels)
	d := &decoder{lattice: lattice{chain: c}, weight: make([]float64, L*L), gain: slices.Repeat([]float64{math.Inf(-1)}, L*L)}
	for _, e := range c.edges {
		if d.weight[int(e.from)*L+int(e.to)] = e.weight; c.open[e.to] == 0 {
			d.closed = append(d.closed, e)
		}
	}
	for j := range L {
		if c.open[j] == 1 {
			d.opened = append(d.opened, int32(j))
		}
	}
	for b := range L {
		for i := range L {
			for _, j := range d.opened {
				d.gain[b*L+i] = max(d.gain[b*L+i], d.weight[i*L+int(j)]-d.weight[b*L+int(j)])
			}
		}
	}
	return d
}

// decode appends the best path for the lattice's scores, with the marginals, by
//
//	best[t][j] = score[t][j] + max over i of (best[t-1][i] + weight[i][j])
func (d *decoder) decode(predictions []core.Prediction) []core.Prediction {
	L := d.L
	d.best, d.back = resized(d.best, d.T*L), resized(d.back, d.T*L)
	leader := 0
	for t := range d.T {
		best, back := d.row(d.best, t), d.back[t*L:(t+1)*L]
		for j := range best {
			best[j] = math.Inf(-1)
		}
		if t == 0 {
			for _, j := range d.opened {
				best[j] = 0
			}
		} else {
			d.advance(d.row(d.best, t-1), leader, best, back)
		}
		leader = 0
		for j, s := range d.row(d.score, t) {
			if best[j] += s; best[j] > best[leader] {
				leader = j
			}
		}
	}
	d.forward()
	d.backward(nil)
	first := len(predictions)
	predictions = append(predictions, make([]core.Prediction, d.T)...)
	for t, state := d.T-1, leader; t >= 0; t, state = t-1, int(d.back[t*L+state]) {
		predictions[first+t] = core.Prediction{Label: d.labels[state], Score: float32(min(max(d.row(d.alpha, t)[state], 0), 1))}
	}
	return predictions
}

func (d *decoder) advance(before []float64, leader int, best []float64, back []int32) {
	for i, gain := range d.row(d.gain, leader) {
		if before[i]+gain < before[leader] {
			continue
		}
		weights := d.row(d.weight, i)
		for _, j := range d.opened {
			if s := before[i] + weights[j]; s > best[j] {
				best[j], back[j] = s, int32(i)
			}
		}
	}
	for _, e := range d.closed {
		if s := before[e.from] + e.weight; s > best[e.to] {
			best[e.to], back[e.to] = s, e.from
		}
	}
}
