package spans

import (
	"context"
	"math"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// Explain gives the logit of the likeliest trigger that has the word, against no event. For a word
// in no trigger, it gives no event against the likeliest candidate that has it.
func (d *spans) Explain(
	_ context.Context, batch *core.Batch, blocks []*core.Block, words []int,
) ([]core.Explanation, error) {
	blocks = d.shape.withPriorsInColumns(blocks)
	explanations := make([]core.Explanation, len(words))
	err := d.Infer(batch, blocks, func(rows []torch.Tensor) {
		split := d.scorer.Split(learn.PiecesOf(blocks, d.Device), blocks, rows)
		s := explainer{table: d.table(split.Scores), split: split}
		for _, sentence := range batch.Sentences {
			s.words = len(sentence.Tokens)
			s.found = s.decode(s.words, d.Threshold)
			for i, word := range words {
				if word >= s.firstWord && word < s.firstWord+s.words {
					explanations[i] = s.explain(word - s.firstWord)
				}
			}
			s.table = s.after(s.words)
			s.firstWord += s.words
		}
	})
	return explanations, err
}

// An explainer explains the words of one sentence.
type explainer struct {
	table
	split            *learn.Split
	firstWord, words int // of the sentence, within the batch
	found            []core.TokenSpan
}

func (e explainer) explain(word int) core.Explanation {
	covers := func(s core.TokenSpan) bool { return s.Start <= word && word < s.End }
	if i := slices.IndexFunc(e.found, covers); i >= 0 {
		span := e.found[i]
		leading := []core.Prediction{{Label: span.Label(word), Score: span.Score}, {Score: 1 - span.Score}}
		return core.Explanation{Leading: leading, Margins: []core.Margin{e.margin(span, word, 1)}}
	}
	var rival core.TokenSpan
	best := math.Inf(-1)
	for span, logit := range e.candidates(e.words) {
		if covers(span) && logit > best {
			rival, best = span, logit
		}
	}
	probability := float32(sigmoid(best))
	leading := []core.Prediction{{Score: 1 - probability}, {Label: rival.Label(word), Score: probability}}
	return core.Explanation{Leading: leading, Margins: []core.Margin{e.margin(rival, word, -1)}}
}

// margin splits a span's logit, times a sign, into its parts. Their offsets are from the word explained.
func (e explainer) margin(span core.TokenSpan, explained int, sign float64) core.Margin {
	bias := sign * float64(e.bias[e.biasIndex(span)])
	total := core.Margin{Value: bias, Parts: []core.Part{core.OwnPart("bias", bias)}}
	for word, r := range terms(span) {
		column, noEvent := core.Label(e.column(r, span.Type)), core.Label(e.column(r, 0))
		lead := e.split.Margins(e.firstWord+word, column, noEvent)[0]
		total.Value += sign * lead.Value
		for _, part := range lead.Parts {
			part.Offset = word - explained
			part.Value *= sign
			total.Parts = append(total.Parts, part)
		}
	}
	return total
}
