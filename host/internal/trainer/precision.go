package trainer

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/host/internal/runtime"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

// tolerableLoss is the dev F1, from 0 to 1, that a faster precision may cost.
const tolerableLoss = 0.002

// A trial is the best model, tagging dev in one precision.
type trial struct {
	precision string
	plan      *pipeline.Pipeline
	tagged    []core.Document
	scores    *score.Scores
}

func (t trial) f1() float64 { return t.scores.Overall() }

// settlePrecision returns the pipeline as the model will record it. If its precision was left open, that
// is the fastest which loses little on dev. The result's scores and calibration are then that precision's.
func (r *Run) settlePrecision(ctx context.Context) (*pipeline.Pipeline, error) {
	precisions := r.Plan.Precisions()
	if len(precisions) == 0 {
		return r.Plan, nil
	}
	if len(r.Data.dev) == 0 {
		return r.Plan.WithPrecision(precisions[0])
	}
	exact, err := r.try(ctx, precisions[0])
	if err != nil {
		return nil, err
	}
	chosen := exact
	for _, precision := range slices.Backward(precisions[1:]) {
		faster, err := r.try(ctx, precision)
		if err != nil {
			return nil, err
		}
		// If not one score differs, this machine lacks the precision, and nothing is known of it.
		if reflect.DeepEqual(faster.tagged, exact.tagged) {
			continue
		}
		if faster.f1() >= exact.f1()-tolerableLoss {
			chosen = faster
			core.Say(ctx, "the model will tag in %s, which is faster: dev F1 %.2f, against %.2f in %s",
				precision, 100*faster.f1(), 100*exact.f1(), exact.precision)
			break
		}
		core.Say(ctx, "the model will not tag in %s: dev F1 %.2f, against %.2f in %s",
			precision, 100*faster.f1(), 100*exact.f1(), exact.precision)
	}
	r.Result.Dev = chosen.scores
	r.Result.Calibration = score.Calibrate(r.Data.dev, chosen.tagged)
	return chosen.plan, nil
}

// try loads the best model in a precision, and tags dev.
func (r *Run) try(ctx context.Context, precision string) (t trial, err error) {
	ctx = core.WithListener(ctx, func(string) {}) // such as that the machine lacks the precision
	t.precision = precision
	if t.plan, err = r.Plan.WithPrecision(precision); err != nil {
		return t, err
	}
	loaded, err := runtime.Start(ctx, t.plan, r.Pipeline.Setup)
	if err != nil {
		return t, err
	}
	defer func() { err = errors.Join(err, loaded.Close()) }()
	if err := loaded.Load(ctx, r.Workspace.Path(r.Best)); err != nil {
		return t, err
	}
	if t.tagged, err = loaded.Tag(ctx, r.Data.dev); err != nil {
		return t, err
	}
	t.scores = score.System(r.Data.dev, t.tagged, r.Data.Schema)
	return t, nil
}
