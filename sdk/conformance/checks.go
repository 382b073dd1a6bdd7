package conformance

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// on fits a component, and runs it on each batch.
func (t *trial) on(batches ...[]core.Sentence) error {
	width, err := int32(0), t.fit()
	for _, batch := range batches {
		var answers []answer
		if err == nil {
			answers, err = t.answers(batch...)
		}
		if err == nil && t.Description.Gives != "" && len(answers) > 0 {
			if width = cmp.Or(width, answers[0].shape[0]); answers[0].shape[0] != width {
				err = fmt.Errorf("one block is %d wide, and another %d", width, answers[0].shape[0])
			}
		}
	}
	return err
}

func (t *trial) shapes() error { return t.on(t.fresh, t.fresh[2:], t.training) }
func (t *trial) empty() error  { return t.on(nil) }

func (t *trial) oneWord() error { return t.on(t.fresh, sentences(t.Description, false, "Attack")) }

func (t *trial) long() error {
	return t.on(t.fresh, sentences(t.Description, false, strings.Repeat("the town was attacked and ", 120)))
}

func (t *trial) seeds() error {
	if err := t.compare("asked twice", t.fit, func() error { return nil }); err != nil {
		return err
	}
	return t.compare("after the same training with the same seed", t.train, func() error { return errors.Join(t.close(), t.train()) })
}

func (t *trial) independence() error {
	if err := t.train(); err != nil {
		return err
	}
	together, err := t.answers(t.fresh...)
	alone := make([]answer, len(t.fresh))
	for i := len(alone) - 1; i >= 0 && err == nil; i-- {
		var one []answer
		if one, err = t.answers(t.fresh[i]); err == nil {
			alone[i] = one[0]
		}
	}
	if err != nil {
		return err
	}
	return differ(t.fresh, together, alone, "alone and in a batch")
}

func (t *trial) saving() error {
	return t.compare("before saving and after loading", t.train, func() error {
		dir, err := t.folder()
		if err == nil {
			err = t.component.(core.Fitter).Save(t.ctx, dir)
		}
		if err != nil {
			return fmt.Errorf("saving: %w", err)
		}
		if err := t.close(); err != nil { // so that nothing survives in a global variable
			return err
		}
		setting, err := t.start(0) // the host gives no seed
		if err := errors.Join(err, os.Rename(dir, dir+"-moved")); err != nil {
			return err
		}
		if err := t.component.(core.Fitter).Load(t.ctx, setting, dir+"-moved"); err != nil {
			return fmt.Errorf("loading: %w", err)
		}
		return nil
	})
}

func (t *trial) explanations() error {
	if err := t.train(); err != nil {
		return err
	}
	batch := &core.Batch{Sentences: t.fresh}
	words := make([]int, batch.Words())
	for i := range words {
		words[i] = len(words) - 1 - i
	}
	predictions, err := t.component.(core.Discriminator).Label(t.ctx, batch, blocks(t.forms, batch))
	if err != nil {
		return err
	}
	explanations, err := t.component.(core.Explainer).Explain(t.ctx, batch, blocks(t.forms, batch), words)
	if err == nil && len(explanations) != len(words) {
		err = fmt.Errorf("it explained %d words of %d", len(explanations), len(words))
	}
	for i := 0; err == nil && i < len(words); i++ {
		e, p := explanations[i], predictions[words[i]]
		if len(e.Leading) == 0 || e.Leading[0].Label != p.Label || math.Abs(float64(e.Leading[0].Score-p.Score)) > 1e-4 {
			return fmt.Errorf("word %d is labelled %v, but explained as %v", words[i], p, e.Leading)
		}
		if j := slices.IndexFunc(e.Margins, func(m core.Margin) bool { return math.Abs(sum(m.Parts)-m.Value) > 1e-3*max(1, math.Abs(m.Value)) }); j >= 0 {
			return fmt.Errorf("word %d has a margin of %.4f, but its parts add up to %.4f", words[i], e.Margins[j].Value, sum(e.Margins[j].Parts))
		}
	}
	return err
}

func sum(parts []core.Part) (total float64) {
	for _, p := range parts {
		total += p.Value
	}
	return total
}
