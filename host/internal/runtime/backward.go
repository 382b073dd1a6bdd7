package runtime

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// Gradients runs a training batch forward and backward. The learners keep their gradients for
// [Pipeline.Step]. It returns the sum of their losses, and of their gradients' squared norms.
func (p *Pipeline) Gradients(ctx context.Context, batch *core.Batch) (total core.Report, err error) {
	err = p.withFeatures(ctx, batch, pass{p.levels, true}, func(ctx context.Context, features Features) error {
		b := &backwardPass{features: features, gradients: make([][]float32, len(features))}
		for _, head := range filter(p.heads(), runsBackward) {
			if err := b.fromLoss(ctx, head, batch); err != nil {
				return err
			}
		}
		for _, level := range slices.Backward(p.levels) {
			if err := b.through(ctx, filter(level, runsBackward)); err != nil {
				return err
			}
		}
		total = b.total
		return nil
	})
	return total, err
}

// A backwardPass carries the gradient of the losses from the heads to the first extractors.
type backwardPass struct {
	features  Features
	gradients [][]float32 // of each extractor's block, summed over the stages that take it
	total     core.Report
}

func (b *backwardPass) fromLoss(ctx context.Context, head *Stage, batch *core.Batch) error {
	return head.Call(ctx, func(ctx context.Context, s *Stage) error {
		report, gradients, err := s.Running.(core.LearningDiscriminator).Loss(ctx, batch, b.features.For(s))
		if err != nil {
			return err
		}
		report.InputGradients = gradients
		return s.withOutput(b.add(s, report))
	})
}

// through runs the extractors of one level backward.
func (b *backwardPass) through(ctx context.Context, stages []*Stage) error {
	reports := make([]core.Report, len(b.features))
	err := CallAll(ctx, stages, func(ctx context.Context, s *Stage) (err error) {
		gradient := b.gradients[s.index]
		if gradient == nil { // nothing was learnt from its block, but it may have a loss of its own
			gradient = make([]float32, len(b.features[s.index].Values))
		}
		reports[s.index], err = s.Running.(core.LearningExtractor).Backward(ctx, gradient)
		return err
	})
	if err != nil {
		return err
	}
	for _, s := range stages { // in order, so that the sums round in the same way each time
		if err := b.add(s, reports[s.index]); err != nil {
			return s.named(s.withOutput(err))
		}
	}
	return nil
}

// add takes in a stage's report.
func (b *backwardPass) add(s *Stage, report core.Report) error {
	if sum := report.Loss + report.SquaredNorm; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return fmt.Errorf("its loss is %v and its gradient's norm %v; try a lower training.learning_rate",
			report.Loss, math.Sqrt(report.SquaredNorm))
	}
	if err := core.CheckGradients(report.InputGradients, b.features.For(s)); err != nil {
		return err
	}
	b.total.Loss += report.Loss
	if !s.Frozen {
		b.total.SquaredNorm += report.SquaredNorm
	}
	for i, source := range s.Sources {
		gradient := report.InputGradients[i]
		if !source.training.Backward || len(gradient) == 0 {
			continue
		}
		if s.Description.Pooled {
			gradient = b.features[source.index].Unpool(gradient)
		}
		if b.gradients[source.index] == nil {
			b.gradients[source.index] = gradient
			continue
		}
		for j, g := range gradient {
			b.gradients[source.index][j] += g
		}
	}
	return nil
}

func runsBackward(s *Stage) bool { return s.training.Backward }

func (p *Pipeline) learners() []*Stage { return filter(p.Stages, runsBackward) }

// Step has each learner apply the gradients that it has gathered, at the rate times its own factor.
func (p *Pipeline) Step(ctx context.Context, step core.Step) error {
	return CallAll(ctx, p.learners(), func(ctx context.Context, s *Stage) error {
		own := step
		own.Rate *= s.RateFactor
		own.OwnRate *= s.RateFactor
		if s.Frozen { // it only passes gradients on, and must forget its own
			own = core.Step{Plain: true, Scale: 1}
		}
		return s.Running.(core.Learner).Step(ctx, own)
	})
}
