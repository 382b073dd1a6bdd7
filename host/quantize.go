package host

import (
	"context"
	"errors"
	"fmt"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/host/internal/store"
	"github.com/evoke-nlp/evoke/host/internal/trainer"
)

// A Quantization is a copy of a model to make, that tags in another precision, and in int8 is stored in it.
type Quantization struct {
	Model, Out string
	Precision  string
	// Dev is what the two models are compared on.
	Dev       []core.Document
	Overwrite bool
}

// Quantize makes the copy, and returns the dev scores of the model and of the copy.
func (h *Host) Quantize(ctx context.Context, q Quantization) (before, after *score.Scores, err error) {
	if trainer.CountTriggers(q.Dev) == 0 {
		return nil, nil, errors.New("the dev set has no triggers, so it cannot show what is lost; give another")
	}
	m, err := h.read(ctx, q.Model)
	if err != nil {
		return nil, nil, err
	}
	changed := *m
	if changed.Pipeline, err = m.Pipeline.WithPrecision(q.Precision); err != nil {
		return nil, nil, fmt.Errorf("--to: %w", err)
	}
	workspace, err := store.OpenCopy(q.Out, q.Overwrite)
	if err != nil {
		return nil, nil, err
	}
	defer func() { err = errors.Join(err, workspace.Close()) }()
	if before, err = h.scoreAs(ctx, m.Dir, m, q.Dev); err != nil {
		return nil, nil, err
	}
	copied, err := h.storeAs(ctx, &changed, workspace)
	if err != nil {
		return nil, nil, err
	}
	if after, err = h.scoreAs(ctx, workspace.Path(copied), &changed, q.Dev); err != nil {
		return nil, nil, err
	}
	changed.Result.Dev = after
	return before, after, workspace.Publish(copied, changed)
}

// storeAs copies a model, and has the components that offer a precision save themselves in the manifest's.
func (h *Host) storeAs(ctx context.Context, m *store.Manifest, w *store.Workspace) (store.Snapshot, error) {
	model, err := h.load(ctx, m.Dir, m)
	if err != nil {
		return store.Snapshot{}, err
	}
	copied, err := model.copy(ctx, w, model.running.Offering(core.TopicPrecision))
	return copied, errors.Join(err, model.Close())
}

// scoreAs scores the files of a model as a manifest describes them.
func (h *Host) scoreAs(ctx context.Context, dir string, m *store.Manifest, dev []core.Document) (*score.Scores, error) {
	model, err := h.load(ctx, dir, m)
	if err != nil {
		return nil, err
	}
	scores, err := model.Evaluate(ctx, dev...)
	return scores, errors.Join(err, model.Close())
}
