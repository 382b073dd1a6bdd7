package host

import (
	"context"
	"errors"
	"fmt"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/score"
)

// A Quantization is a copy of a model to make, that tags in another precision.
type Quantization struct {
	Model, Out string
	Precision  string
	// Dev is what the two models are compared on.
	Dev       []core.Document
	Overwrite bool
}

// Quantize makes the copy, and returns the dev scores of the model and of the copy.
func (h *Host) Quantize(ctx context.Context, q Quantization) (before, after *score.Scores, err error) {
	if countTriggers(q.Dev) == 0 {
		return nil, nil, errors.New("the dev set has no triggers, so it cannot show what is lost; give another")
	}
	m, err := readManifest(q.Model)
	if err != nil {
		return nil, nil, err
	}
	changed := *m
	changed.Pipeline = m.Pipeline.Clone()
	if err := h.setPrecision(ctx, &changed, q.Precision); err != nil {
		return nil, nil, err
	}
	w, err := openCopy(q.Out, q.Overwrite)
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, w.close()) }()
	if before, err = h.scoreAs(ctx, q.Model, m, q.Dev); err != nil {
		return nil, nil, err
	}
	if after, err = h.scoreAs(ctx, q.Model, &changed, q.Dev); err != nil {
		return nil, nil, err
	}
	copied, err := w.take("copy", func(dir string) error { return copyFiles(m.Files, q.Model, dir) })
	if err != nil {
		return nil, nil, err
	}
	if changed.Result != nil {
		changed.Result.Dev = after
	}
	return before, after, w.publish(copied, &changed)
}

func (h *Host) setPrecision(ctx context.Context, m *manifest, precision string) error {
	found := false
	for _, c := range m.Pipeline.Components() {
		d, err := h.Describe(ctx, c.Plugin)
		if err != nil {
			return err
		}
		for _, o := range d.Options {
			if o.Offers == core.TopicPrecision {
				if c.Options[o.Name], err = o.Parse(precision); err != nil {
					return fmt.Errorf("--to: %w", err)
				}
				found = true
			}
		}
	}
	if !found {
		return errors.New("none of the model's plugins has a precision to lower; only models with an encoder have")
	}
	return nil
}

// scoreAs scores the files of a model as a manifest describes them.
func (h *Host) scoreAs(ctx context.Context, dir string, m *manifest, gold []core.Document) (*score.Scores, error) {
	model, err := h.load(ctx, dir, m)
	if err != nil {
		return nil, err
	}
	scores, err := model.Evaluate(ctx, gold...)
	return scores, errors.Join(err, model.Close())
}
