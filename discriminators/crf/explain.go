package crf

import (
	"context"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// Explain gives the score of the best path, less that of the same path with the rival
// label at the word. The rival is the likeliest label that fits between its neighbours'.
func (d *crf) Explain(_ context.Context, batch *core.Batch, blocks []*core.Block, words []int) (explanations []core.Explanation, err error) {
	if m := d.sparse; m != nil {
		return explain(m.ready(), batch, words, func(first, words int) { m.fill(blocks, first, words) },
			func(word, state, rival int) []core.Part { return m.parts(blocks, word, state, rival) }), nil
	}
	err = d.Infer(batch, blocks, func(rows []torch.Tensor) {
		pieces := learn.PiecesOf(blocks, d.Device)
		split := d.dense.scorer.Split(pieces, blocks, rows)
		decoder, scores := d.dense.decoder(), pieces.Mean(split.Scores).Floats()
		fill := func(first, words int) { decoder.fill(words, scores[first*len(d.dense.labels):]) }
		explanations = explain(decoder, batch, words, fill, func(word, state, rival int) []core.Part {
			margins := split.Margins(word, core.Label(state), core.Label(rival))
			mean := slices.Clone(margins[0].Parts)
			for i := range mean {
				mean[i].Value = 0
				for _, piece := range margins {
					mean[i].Value += piece.Parts[i].Value / float64(len(margins))
				}
			}
			return mean
		})
	})
	return explanations, err
}

func explain(d *decoder, batch *core.Batch, words []int, fill func(first, words int), parts func(word, state, rival int) []core.Part) []core.Explanation {
	explanations, first := make([]core.Explanation, len(words)), 0
	for _, s := range batch.Sentences {
		fill(first, len(s.Tokens))
		path := d.decode(nil)
		for i, word := range words {
			if t := word - first; t >= 0 && t < len(path) {
				explanations[i] = d.explain(path, t, func(state, rival int) []core.Part { return parts(word, state, rival) })
			}
		}
		first += len(s.Tokens)
	}
	return explanations
}

// explain is for word t of the sentence that has just been decoded.
func (d *decoder) explain(path []core.Prediction, t int, parts func(state, rival int) []core.Part) core.Explanation {
	before, after := core.Outside, core.Outside
	if t > 0 {
		before = path[t-1].Label
	}
	if t+1 < len(path) {
		after = path[t+1].Label
	}
	var others []core.Prediction
	for state, label := range d.labels {
		if label != path[t].Label && label.MayFollow(before) && after.MayFollow(label) {
			others = append(others, core.Prediction{Label: label, Score: float32(min(max(d.row(d.alpha, t)[state], 0), 1))})
		}
	}
	e := core.Explanation{Leading: append(path[t:t+1:t+1], core.Rank(others)...)}
	if len(others) == 0 {
		return e
	}
	stateOf := func(label core.Label) int { return slices.Index(d.labels, label) }
	state, rival := stateOf(path[t].Label), stateOf(e.Leading[1].Label)
	m := core.Margin{Value: d.row(d.score, t)[state] - d.row(d.score, t)[rival], Parts: parts(state, rival)}
	add := func(note string, lead float64) {
		m.Value, m.Parts = m.Value+lead, append(m.Parts, core.OwnPart(note, lead))
	}
	if t > 0 {
		from := d.row(d.weight, stateOf(before))
		add("the label before", from[state]-from[rival])
	}
	if t+1 < len(path) {
		add("the label after", d.row(d.weight, state)[stateOf(after)]-d.row(d.weight, rival)[stateOf(after)])
	}
	e.Margins = []core.Margin{m}
	return e
}

func (m *sparseModel) parts(blocks []*core.Block, word, state, rival int) (parts []core.Part) {
	lead := func(feature int) (weight float64) {
		for k := m.starts[feature]; k < m.starts[feature+1]; k++ {
			switch int(m.states[k]) {
			case state:
				weight += float64(m.weights[k])
			case rival:
				weight -= float64(m.weights[k])
			}
		}
		return weight
	}
	first := 0
	for i, b := range blocks {
		columns, values := b.Row(word)
		for k, column := range columns {
			parts = append(parts, core.Part{Block: i, Column: column, Value: float64(values[k]) * lead(first+int(column))})
		}
		first += b.Width
	}
	return append(parts, core.OwnPart("bias", lead(first)))
}
