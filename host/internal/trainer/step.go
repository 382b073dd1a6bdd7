package trainer

import (
	"context"
	"math"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/internal/runtime"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

// Step takes one step of training on the runs, when a share of the planned training is done. It returns the loss.
func Step(
	ctx context.Context, p *runtime.Pipeline, t pipeline.Training, runs []runtime.Run, seed uint64, progress float64,
) (loss float64, err error) {
	words := runtime.WordsIn(slices.Concat(runs...))
	parts := max(1, t.Accumulate)
	var report core.Report
	for some := range slices.Chunk(runs, (len(runs)+parts-1)/parts) {
		part := &core.Batch{Sentences: slices.Concat(some...), Training: true, Seed: seed}
		part.Share = float64(part.Words()) / float64(words)
		if report, err = p.Gradients(ctx, part); err != nil {
			return 0, err
		}
		loss += part.Share * report.Loss
		seed = runtime.DeriveSeed(seed)
	}
	step := stepAt(t, progress)
	if t.Clip > 0 { // the last part's norm is that of all the parts' gradients
		step.Scale = min(1, t.Clip/(math.Sqrt(report.SquaredNorm)+1e-6))
	}
	return loss, p.Step(ctx, step)
}
