package svm

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// Explain gives the decision value of the word's label, less its rival's. With degree 1
// a feature's part is its weight. With more, features also count in combination, and
// each gets its share of that by integrated gradients, which add up exactly.
func (d *svm) Explain(
	ctx context.Context, batch *core.Batch, blocks []*core.Block, words []int,
) ([]core.Explanation, error) {
	predictions, err := d.Label(ctx, batch, blocks)
	if err != nil {
		return nil, err
	}
	w, err := newWindows(blocks, d.Window, d.labels)
	if err != nil {
		return nil, err
	}
	explanations := make([]core.Explanation, len(words))
	decide := d.model.decider(d.kernel())
	partOf := func(feature int32) core.Part { return w.part(blocks, feature) }
	first := 0
	for _, s := range batch.Sentences {
		given := []core.Label{core.Outside}
		for _, p := range predictions[first : first+len(s.Tokens)] {
			given = append(given, p.Label)
		}
		for i, word := range words {
			if t := word - first; t >= 0 && t < len(s.Tokens) {
				x := w.vector(nil, first, len(s.Tokens), given[1:t+1])
				explanations[i] = d.explain(x, decide(x), predictions[word], given[t], partOf)
			}
		}
		first += len(s.Tokens)
	}
	return explanations, nil
}

func (d *svm) explain(
	x vector, decisions []float64, chosen core.Prediction, previous core.Label, partOf func(feature int32) core.Part,
) core.Explanation {
	m := &d.model
	own := slices.Index(m.labels, int32(chosen.Label))
	var others []core.Prediction
	for i, label := range m.labels {
		if i != own && core.Label(label).MayFollow(previous) {
			odds := float32(math.Exp(2 * (decisions[i] - decisions[own]))) // in the softmax of choose
			others = append(others, core.Prediction{Label: core.Label(label), Score: chosen.Score * odds})
		}
	}
	e := core.Explanation{Leading: append([]core.Prediction{chosen}, core.Rank(others)...)}
	if len(others) == 0 {
		return e
	}
	rival := slices.Index(m.labels, int32(e.Leading[1].Label))
	shares := make([]float64, len(x))
	bias := m.attribute(own, 1, x, d.kernel(), shares) + m.attribute(rival, -1, x, d.kernel(), shares)
	margin := core.Margin{Value: decisions[own] - decisions[rival], Parts: []core.Part{core.OwnPart("bias", bias)}}
	for i, share := range shares {
		p := partOf(x[i].feature)
		last := &margin.Parts[len(margin.Parts)-1]
		isDense := p.Block >= 0 && p.Column < 0
		if isDense && last.Block == p.Block && last.Offset == p.Offset {
			last.Value += share // a dense block is one part
		} else {
			p.Value = share
			margin.Parts = append(margin.Parts, p)
		}
	}
	e.Margins = []core.Margin{margin}
	return e
}

// attribute adds sign times a machine's decision on x to the shares of x's features, and
// returns the rest, which is its decision on no features. A support vector s gives feature j
//
//	coefficient · (K(s, x) − 1) · s[j]·x[j] / (s·x)
func (m *model) attribute(machine int, sign float64, x vector, kernel polynomial, shares []float64) float64 {
	start := func(ends []int32, i int) int32 {
		if i == 0 {
			return 0
		}
		return ends[i-1]
	}
	rest := sign * float64(m.biases[machine])
	products := make([]float64, len(x))
	for k := start(m.machineEnds, machine); k < m.machineEnds[machine]; k++ {
		s := int(m.support[k])
		coefficient := sign * float64(m.coefficients[k])
		at, end := start(m.vectorEnds, s), m.vectorEnds[s]
		dot := 0.0
		for j, e := range x {
			products[j] = 0
			for ; at < end && m.features[at] <= e.feature; at++ {
				if m.features[at] == e.feature {
					products[j] = float64(m.values[at]) * float64(e.value)
				}
			}
			dot += products[j]
		}
		slope := 0.0 // (K − 1) / dot, as a sum that is defined at zero too
		for power := range kernel.degree {
			slope += kernel.gamma * math.Pow(kernel.gamma*dot+1, float64(power))
		}
		for j, product := range products {
			shares[j] += coefficient * slope * product
		}
		rest += coefficient
	}
	return rest
}

// part says where a feature of a word's vector comes from.
func (w *windows) part(blocks []*core.Block, feature int32) core.Part {
	offset := int(feature)/w.width - w.reach
	column := int(feature) % w.width
	if column == w.width-1 {
		return core.OwnPart(fmt.Sprintf("no word at %+d", offset), 0)
	}
	for i, b := range blocks {
		if column < b.Width && b.Form() == core.Dense {
			return core.Part{Block: i, Column: -1, Offset: offset}
		} else if column < b.Width {
			return core.Part{Block: i, Column: int32(column), Offset: offset}
		}
		column -= b.Width
	}
	return core.OwnPart(fmt.Sprintf("the label at %+d", offset), 0)
}
