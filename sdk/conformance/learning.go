package conformance

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/evoke-nlp/evoke/core"
)

// A pass is the outcome of running a training batch forward and backward.
type pass struct {
	core.Report
	gradients [][]float32 // a discriminator's, for its blocks
}

func (t *trial) batch(seed uint64) *core.Batch {
	return &core.Batch{Sentences: t.training[:3], Training: true, Seed: seed}
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

// pass stands in for an extractor's discriminator with a loss that is linear in its block.
func (t *trial) pass(batch *core.Batch, inputs []*core.Block) (p pass, err error) {
	if t.Description.Kind == core.KindDiscriminator {
		p.Report, p.gradients, err = t.component.(core.LearningDiscriminator).Loss(t.ctx, batch, inputs)
		if err == nil {
			err = core.CheckGradients(p.gradients, inputs)
		}
	} else {
		var block *core.Block
		if block, err = t.extract(batch); err != nil {
			return p, err
		}
		gradient := noise(rand.New(rand.NewPCG(2, 2)), len(block.Values), 1/math.Sqrt(float64(len(block.Values))))
		p.Report, err = t.component.(core.LearningExtractor).Backward(t.ctx, gradient)
		p.Loss += dot(gradient, block.Values)
	}
	if total := p.Loss + p.SquaredNorm; err == nil && (math.IsNaN(total) || math.IsInf(total, 0)) {
		err = fmt.Errorf("its loss is %v, and its gradient's squared norm %v", p.Loss, p.SquaredNorm)
	}
	return p, err
}

// step runs a batch, with the blocks changed if change is not nil, and then takes a step.
func (t *trial) step(seed uint64, step core.Step, change func([]*core.Block)) (pass, error) {
	batch := t.batch(seed)
	inputs := blocks(t.forms, batch)
	if change != nil {
		change(inputs)
	}
	p, err := t.pass(batch, inputs)
	if err == nil {
		step.Scale = 1
		err = t.component.(core.Learner).Step(t.ctx, step)
	}
	return p, err
}

func (t *trial) steps(seeds ...uint64) (err error) {
	for _, seed := range seeds {
		if err == nil && t.learns() {
			_, err = t.step(seed, core.Step{Rate: 1e-3}, nil)
		}
	}
	return err
}

// train fits a component and moves its weights from where they start.
func (t *trial) train() error {
	if err := t.fit(); err != nil {
		return err
	}
	return t.steps(1, 2)
}

func (t *trial) checkpoint() (restore func() error, err error) {
	dir, err := t.folder()
	if err == nil {
		err = t.train()
	}
	if err == nil {
		err = t.component.(core.Learner).Checkpoint(t.ctx, dir)
	}
	return func() error { return t.component.(core.Learner).Restore(t.ctx, dir) }, err
}

func (t *trial) checkpoints() error {
	restore, err := t.checkpoint()
	if err != nil {
		return err
	}
	return t.compare("with and without resuming from a checkpoint", func() error { return t.steps(3) }, func() error {
		if err := t.fit(); err != nil {
			return err
		}
		if err := restore(); err != nil {
			return err
		}
		return t.steps(3)
	})
}

// slope compares a claimed derivative with central differences of the loss. A step that
// is too long meets curvature and one too short rounding, so any of several may agree.
func slope(what string, claimed float64, loss func(distance float64) (float64, error)) error {
	nearest, distances := math.Inf(1), []float64{1e-2, 1e-3, 1e-1, 1e-4}
	if math.Abs(claimed) < 1e-5 { // any loss looks flat over a step that is short enough
		distances = []float64{1e-1}
	}
	for _, distance := range distances {
		ahead, err := loss(distance)
		if err != nil {
			return err
		}
		behind, err := loss(-distance)
		if err != nil {
			return err
		}
		if measured := (ahead - behind) / (2 * distance); math.Abs(measured-claimed) < math.Abs(nearest-claimed) {
			nearest = measured
		}
		if math.Abs(nearest-claimed) <= 0.02*math.Abs(claimed)+1e-5 {
			return nil
		}
	}
	return fmt.Errorf("by its gradient, the loss has a slope of %.4g along %s; by finite differences, %.4g", claimed, what, nearest)
}

func (t *trial) gradients() error {
	const seed = 7
	look := core.Step{Plain: true} // at a rate of zero, it only forgets the gradient
	restore, err := t.checkpoint()
	if err != nil {
		return err
	}
	at, err := t.step(seed, look, nil)
	if err != nil {
		return err
	}
	for i, gradient := range at.gradients {
		if len(gradient) == 0 {
			continue
		}
		// A random direction shows a gradient that is missing, and the gradient's own one that is too large.
		direction, length := noise(rand.New(rand.NewPCG(3, 3)), len(gradient), 1/math.Sqrt(float64(len(gradient)))), math.Sqrt(dot(gradient, gradient))
		for j := range direction {
			direction[j] += gradient[j] / float32(max(length, 1e-30))
		}
		err := slope(fmt.Sprintf("block %d", i), dot(gradient, direction), func(distance float64) (float64, error) {
			p, err := t.step(seed, look, func(inputs []*core.Block) {
				for j := range direction {
					inputs[i].Values[j] += float32(distance) * direction[j]
				}
			})
			return p.Loss, err
		})
		if err != nil {
			return err
		}
	}
	length := math.Sqrt(at.SquaredNorm)
	if length == 0 { // it may have no weights, but then it has nothing to lose in a step
		return t.compare("though its gradient is zero, before and after training", t.fit, t.train)
	}
	return slope("its weights' gradient", length, func(distance float64) (float64, error) {
		if _, err := t.step(seed, core.Step{Plain: true, Rate: -distance / length}, nil); err != nil {
			return 0, err
		}
		p, err := t.step(seed, look, nil)
		return p.Loss, errors.Join(err, restore())
	})
}
