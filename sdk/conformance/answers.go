package conformance

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// An answer is all that a component gives for one sentence, as numbers.
type answer struct {
	width  int       // of an extractor's block
	exact  []int32   // what must be the very same each time, such as labels
	values []float32 // what may differ by rounding
}

// answers runs the component on a batch as in tagging.
func (t *trial) answers(sentences []core.Sentence) ([]answer, error) {
	batch := &core.Batch{Sentences: sentences}
	switch t.Description.Kind {
	case core.KindAnnotator:
		return t.annotatorAnswers(batch)
	case core.KindDiscriminator:
		return t.discriminatorAnswers(batch)
	case core.KindArguments:
		return t.argumentAnswers(batch)
	}
	return t.extractorAnswers(batch)
}

func (t *trial) annotatorAnswers(batch *core.Batch) ([]answer, error) {
	layers, err := t.component.(core.Annotator).Annotate(t.ctx, batch)
	if err != nil {
		return nil, err
	}
	all := make([]answer, len(batch.Sentences))
	for _, name := range t.Description.Layers {
		values := layers[name]
		if len(values) != batch.Words() {
			return nil, fmt.Errorf("its layer %q has %d values for %d words", name, len(values), batch.Words())
		}
		for i, s := range batch.Sentences {
			for _, value := range values[:len(s.Tokens)] {
				all[i].exact = append(all[i].exact, int32(crc32.ChecksumIEEE([]byte(value))))
			}
			values = values[len(s.Tokens):]
		}
	}
	return all, nil
}

func (t *trial) discriminatorAnswers(batch *core.Batch) ([]answer, error) {
	predictions, spans, err := t.decide(batch, t.blocks(batch))
	if err != nil {
		return nil, err
	}
	all := make([]answer, len(batch.Sentences))
	for i, s := range batch.Sentences {
		if t.Description.Spans {
			all[i] = answerOfSpans(spans[i])
			continue
		}
		for _, p := range predictions[:len(s.Tokens)] {
			all[i].exact = append(all[i].exact, int32(p.Label))
			all[i].values = append(all[i].values, p.Score)
		}
		predictions = predictions[len(s.Tokens):]
	}
	return all, nil
}

// answerOfSpans does not depend on their order.
func answerOfSpans(spans []core.TokenSpan) (a answer) {
	byPlace := func(a, b core.TokenSpan) int { return cmp.Or(a.Start-b.Start, a.End-b.End, a.Type-b.Type) }
	for _, s := range slices.SortedFunc(slices.Values(spans), byPlace) {
		a.exact = append(a.exact, int32(s.Start), int32(s.End), int32(s.Type))
		a.values = append(a.values, s.Score)
	}
	return a
}

func (t *trial) extractorAnswers(batch *core.Batch) ([]answer, error) {
	block, err := t.extract(batch, t.blocks(batch))
	if err != nil {
		return nil, err
	}
	var all []answer
	for _, b := range block.Split(batch.Sentences) {
		a := answer{width: b.Width, exact: slices.Concat(b.Ends, b.Columns), values: slices.Clone(b.Values)}
		for word, known := range b.Known {
			if !known {
				a.exact = append(a.exact, int32(word))
			}
		}
		all = append(all, a)
	}
	return all, nil
}

// extract returns an extractor's checked block.
func (t *trial) extract(batch *core.Batch, inputs []*core.Block) (*core.Block, error) {
	own := *batch
	own.Inputs = inputs
	block, err := t.component.(core.Extractor).Extract(t.ctx, &own)
	if err != nil {
		return nil, err
	}
	if err := block.Check(batch.Words()); err != nil || batch.Words() == 0 {
		return block, err
	}
	return block, block.CheckForm(t.Description.Gives, types)
}

// difference says how two answers differ by more than rounding, if they do.
func (a answer) difference(b answer) error {
	if a.width != b.width || !slices.Equal(a.exact, b.exact) || len(a.values) != len(b.values) {
		return errors.New("other labels, other features or another number of rows")
	}
	var size, most float64
	for i, value := range a.values {
		size = max(size, math.Abs(float64(value)))
		most = max(most, math.Abs(float64(value-b.values[i])))
	}
	if most > 2e-4*size+1e-6 {
		return fmt.Errorf("values that differ by up to %.3g", most)
	}
	return nil
}

func same(a, b []answer) bool {
	return slices.EqualFunc(a, b, func(a, b answer) bool { return a.difference(b) == nil })
}

// differ names the first sentence whose two answers differ, if any does.
func differ(sentences []core.Sentence, a, b []answer, how string) error {
	for i, s := range sentences {
		if err := a[i].difference(b[i]); err != nil {
			return fmt.Errorf("%s, the sentence that starts with %q gets %w", how, s.Tokens[0].Text, err)
		}
	}
	return nil
}

// compare requires the same answers for the new sentences after first, and then after second.
func (t *trial) compare(how string, first, second func() error) error {
	var both [2][]answer
	for i, prepare := range []func() error{first, second} {
		err := prepare()
		if err != nil {
			return err
		}
		if both[i], err = t.answers(t.fresh); err != nil {
			return err
		}
	}
	return differ(t.fresh, both[0], both[1], how)
}
