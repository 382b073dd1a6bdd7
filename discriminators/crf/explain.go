package crf

import (
	"context"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// Explain gives the score of the best path, less that of the same path with the rival
// label at the word and over the rest of its trigger. The rival is the likeliest other
// label that may follow the previous word's.
func (d *crf) Explain(
	_ context.Context, batch *core.Batch, blocks []*core.Block, words []int,
) (explanations []core.Explanation, err error) {
	if m := d.sparse; m != nil {
		blocks = pooled(blocks)
		fill := func(first, words int) { m.fill(blocks, first, words) }
		parts := func(word, state, rival int) []core.Part { return m.parts(blocks, word, state, rival) }
		return explain(m.ready(), batch, words, fill, parts), nil
	}
	err = d.Infer(batch, blocks, func(rows []torch.Tensor) {
		pieces := learn.PiecesOf(blocks, d.Device)
		split := d.dense.scorer.Split(pieces, blocks, rows)
		decoder := d.dense.ready()
		scores := pieces.Mean(split.Scores).Floats()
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

// A fillFunc begins the decoder's sentence with so many words of a batch, from the first.
type fillFunc func(first, words int)

func explain(d *decoder, batch *core.Batch, words []int, fill fillFunc, parts partsFunc) []core.Explanation {
	explanations := make([]core.Explanation, len(words))
	first := 0
	for _, s := range batch.Sentences {
		fill(first, len(s.Tokens))
		path := d.decode(nil)
		for i, word := range words {
			if t := word - first; t >= 0 && t < len(path) {
				explanations[i] = d.explain(path, t, func(t, state, rival int) []core.Part {
					return parts(first+t, state, rival)
				})
			}
		}
		first += len(s.Tokens)
	}
	return explanations
}

// A partsFunc splits the lead of one state's score over another's, at a word.
type partsFunc func(word, state, rival int) []core.Part

// explain is for word t of the sentence that has just been decoded. parts counts words from the sentence's start.
func (d *decoder) explain(path []core.Prediction, t int, parts partsFunc) core.Explanation {
	before := core.Outside
	if t > 0 {
		before = path[t-1].Label
	}
	var others []core.Prediction
	for state, label := range d.labels {
		if label != path[t].Label && label.MayFollow(before) {
			others = append(others, d.prediction(t, state))
		}
	}
	e := core.Explanation{Leading: append(path[t:t+1:t+1], core.Rank(others)...)}
	if len(others) > 0 {
		e.Margins = []core.Margin{d.margin(path, t, e.Leading[1].Label, parts)}
	}
	return e
}

// margin gives the path's lead over that with the rival label at word t. The later words of
// t's trigger continue the rival if the model has a label for that, and are otherwise outside.
func (d *decoder) margin(path []core.Prediction, t int, rival core.Label, parts partsFunc) core.Margin {
	stateOf := func(label core.Label) int { return slices.Index(d.labels, label) }
	rest := core.Outside
	if rival != core.Outside && stateOf(core.Inside(rival.Type())) >= 0 {
		rest = core.Inside(rival.Type())
	}
	best := []int{stateOf(path[t].Label)}
	other := []int{stateOf(rival)}
	end := t + 1
	for ; end < len(path) && path[end].Label.Continues(); end++ {
		best = append(best, stateOf(path[end].Label))
		other = append(other, stateOf(rest))
	}

	var m core.Margin
	addTransition := func(note string, lead float64) {
		m.Value += lead
		m.Parts = append(m.Parts, core.OwnPart(note, lead))
	}
	weight := d.weight
	for i := range best {
		scores := d.row(d.score, t+i)
		m.Value += scores[best[i]] - scores[other[i]]
		for _, part := range parts(t+i, best[i], other[i]) {
			part.Offset += i
			m.Parts = append(m.Parts, part)
		}
		if i > 0 {
			addTransition("the labels within the trigger", weight(best[i-1], best[i])-weight(other[i-1], other[i]))
		}
	}
	if t > 0 {
		before := stateOf(path[t-1].Label)
		addTransition("the label before", weight(before, best[0])-weight(before, other[0]))
	}
	if end < len(path) {
		after, last := stateOf(path[end].Label), len(best)-1
		addTransition("the label after", weight(best[last], after)-weight(other[last], after))
	}
	return m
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
		if b.Form() == core.Prior {
			margin := m.prior(b, word, state) - m.prior(b, word, rival)
			parts = append(parts, core.Part{Block: i, Column: -1, Value: margin})
			continue
		}
		columns, values := b.Row(word)
		for k, column := range columns {
			margin := float64(values[k]) * lead(first+int(column))
			parts = append(parts, core.Part{Block: i, Column: column, Value: margin})
		}
		first += b.Width
	}
	return append(parts, core.OwnPart("bias", lead(first)))
}
