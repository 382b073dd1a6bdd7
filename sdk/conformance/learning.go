package conformance

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// look is a step that only forgets the gradient.
var look = core.Step{Plain: true}

// trainingBatch returns the first of the sentences as a batch.
func trainingBatch(sentences []core.Sentence, seed uint64) *core.Batch {
	return &core.Batch{Sentences: sentences[:3], Training: true, Seed: seed}
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

// randomDirection returns a vector whose length is about 1.
func randomDirection(seed uint64, dimensions int) []float32 {
	return noise(rand.New(rand.NewPCG(seed, seed)), dimensions, 1/math.Sqrt(float64(dimensions)))
}

// pass runs a training batch forward and backward. An extractor gets a loss that is linear in its block.
func (t *trial) pass(batch *core.Batch, inputs []*core.Block) (core.Report, error) {
	if t.isDiscriminator() || findsArguments(t) {
		report, gradients, err := t.component.(core.LearningDiscriminator).Loss(t.ctx, batch, inputs)
		report.InputGradients = gradients
		return report, err
	}
	block, err := t.extract(batch, inputs)
	if err != nil {
		return core.Report{}, err
	}
	gradient := randomDirection(2, len(block.Values))
	loss := dot(gradient, block.Values)
	report, err := t.component.(core.LearningExtractor).Backward(t.ctx, gradient)
	report.Loss += loss
	return report, err
}

// step checks a pass, and then takes a step.
func (t *trial) step(batch *core.Batch, inputs []*core.Block, step core.Step) (core.Report, error) {
	report, err := t.pass(batch, inputs)
	if err != nil {
		return report, err
	}
	if err := core.CheckGradients(report.InputGradients, inputs); err != nil {
		return report, err
	}
	if total := report.Loss + report.SquaredNorm; math.IsNaN(total) || math.IsInf(total, 0) {
		return report, fmt.Errorf("its loss is %v, and its gradient's squared norm %v", report.Loss, report.SquaredNorm)
	}
	step.Scale = 1
	return report, t.component.(core.Learner).Step(t.ctx, step)
}

// learn takes a step of training for each seed.
func (t *trial) learn(rate float64, seeds ...uint64) error {
	for _, seed := range seeds {
		batch := trainingBatch(t.training, seed)
		if _, err := t.step(batch, t.blocks(batch), core.Step{Rate: rate}); err != nil {
			return err
		}
	}
	return nil
}

const gentleRate = 1e-3

// train fits a component and moves its weights from where they start.
func (t *trial) train() error {
	if err := t.fit(); err != nil || !t.learns() {
		return err
	}
	if err := t.learn(gentleRate, 1, 2); err != nil {
		return err
	}
	switch {
	case t.Description.Spans:
		return learnToFind(t, t.freshSpans)
	case findsArguments(t):
		return learnToFind(t, t.freshArguments)
	}
	return nil
}

// learnToFind trains a finder of spans or arguments further. At first it finds nothing, which leaves nothing to check.
func learnToFind[T any](t *trial, find func() ([][]T, error)) error {
	const rate, mostSteps = 0.03, 100
	for seed := range uint64(mostSteps) {
		found, err := find()
		if err != nil || len(slices.Concat(found...)) > 0 {
			return err
		}
		if err := t.learn(rate, seed); err != nil {
			return err
		}
	}
	return nil
}

// checkpoint trains a component, and returns the way back to that state.
func (t *trial) checkpoint() (restore func() error, err error) {
	dir, err := t.folder()
	if err != nil {
		return nil, err
	}
	if err := t.train(); err != nil {
		return nil, err
	}
	restore = func() error { return t.component.(core.Learner).Restore(t.ctx, dir) }
	return restore, t.component.(core.Learner).Checkpoint(t.ctx, dir)
}

func (t *trial) checkpoints() error {
	restore, err := t.checkpoint()
	if err != nil {
		return err
	}
	goOn := func() error { return t.learn(gentleRate, 3) }
	return t.compare("with and without resuming from a checkpoint", goOn, func() error {
		if err := t.fit(); err != nil {
			return err
		}
		if err := restore(); err != nil {
			return err
		}
		return goOn()
	})
}
