package conformance

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// These are the checks of what a discriminator decides in tagging.

// decide returns a discriminator's checked prediction for each word, and a span finder's spans too.
func (t *trial) decide(batch *core.Batch, blocks []*core.Block) ([]core.Prediction, [][]core.TokenSpan, error) {
	if !t.Description.Spans {
		predictions, err := t.component.(core.Discriminator).Label(t.ctx, batch, blocks)
		if err != nil {
			return nil, nil, err
		}
		return predictions, nil, types.Check(predictions, batch.Words())
	}
	spans, err := t.component.(core.SpanFinder).FindSpans(t.ctx, batch, blocks)
	if err != nil {
		return nil, nil, err
	}
	if err := types.CheckSpans(spans, batch.Sentences); err != nil {
		return nil, nil, err
	}
	var predictions []core.Prediction
	for i, s := range batch.Sentences {
		predictions = append(predictions, core.LabelsOf(spans[i], len(s.Tokens))...)
	}
	return predictions, spans, nil
}

// freshSpans returns the spans that a span finder gives for the new sentences.
func (t *trial) freshSpans() ([][]core.TokenSpan, error) {
	batch := &core.Batch{Sentences: t.fresh}
	_, spans, err := t.decide(batch, t.blocks(batch))
	return spans, err
}

func (t *trial) spans() error {
	if err := t.train(); err != nil {
		return err
	}
	found, err := t.freshSpans()
	if err != nil {
		return err
	}
	if len(slices.Concat(found...)) == 0 {
		return note("it found no span in the kit's sentences, so the other checks saw none")
	}
	for _, spans := range found {
		seen := map[core.TokenSpan]bool{}
		for _, s := range spans {
			s.Score = 0
			if seen[s] {
				return fmt.Errorf("it gave the span from token %d to %d twice, with type %d", s.Start, s.End, s.Type)
			}
			seen[s] = true
		}
	}
	return nil
}

// priors gives one word a prior that outweighs any score, for each type in turn.
func (t *trial) priors() error {
	const word, overwhelming = 2, 40
	if err := t.train(); err != nil {
		return err
	}
	batch := &core.Batch{Sentences: t.fresh}
	for i, name := range types {
		blocks := t.blocks(batch)
		prior := blocks[slices.IndexFunc(blocks, func(b *core.Block) bool { return b.Prior })]
		for at := range prior.Values {
			prior.Values[at] = -overwhelming
		}
		for other := range prior.Rows() {
			favoured := core.Outside
			if other == word {
				favoured = core.Begin(i + 1)
			}
			prior.Values[other*prior.Width+int(favoured)] = 0
		}
		predictions, _, err := t.decide(batch, blocks)
		if err != nil {
			return err
		}
		if got := predictions[word].Label; got.Type() != i+1 {
			return fmt.Errorf("a word whose prior favours %s by %d logits is labelled %s",
				name, overwhelming, types.Name(got))
		}
	}
	return nil
}

func (t *trial) explanations() error {
	if err := t.train(); err != nil {
		return err
	}
	batch := &core.Batch{Sentences: t.fresh}
	predictions, _, err := t.decide(batch, t.blocks(batch))
	if err != nil {
		return err
	}
	words := make([]int, batch.Words())
	for i := range words {
		words[i] = len(words) - 1 - i
	}
	explanations, err := t.component.(core.Explainer).Explain(t.ctx, batch, t.blocks(batch), words)
	if err != nil {
		return err
	}
	if len(explanations) != len(words) {
		return fmt.Errorf("it explained %d words of %d", len(explanations), len(words))
	}
	for i, word := range words {
		if err := t.checkExplanation(explanations[i], predictions[word]); err != nil {
			return fmt.Errorf("word %d: %w", word, err)
		}
	}
	return nil
}

func (t *trial) checkExplanation(e core.Explanation, p core.Prediction) error {
	if len(e.Leading) == 0 {
		return errors.New("its explanation has no label")
	}
	if err := types.Check(e.Leading, len(e.Leading)); err != nil {
		return err
	}
	if t.Description.Spans && p.Label == core.Outside {
		p.Score = e.Leading[0].Score // a word in no span has no score to agree with
	}
	if e.Leading[0].Label != p.Label || math.Abs(float64(e.Leading[0].Score-p.Score)) > 1e-4 {
		return fmt.Errorf("it is labelled %v, but explained as %v", p, e.Leading)
	}
	for _, margin := range e.Margins {
		var sum float64
		for _, part := range margin.Parts {
			sum += part.Value
		}
		if math.Abs(sum-margin.Value) > 1e-3*max(1, math.Abs(margin.Value)) {
			return fmt.Errorf("it has a margin of %.4f, but its parts add up to %.4f", margin.Value, sum)
		}
	}
	return nil
}
