package conformance

import (
	"errors"
	"fmt"
	"math"

	"github.com/evoke-nlp/evoke/core"
)

// gradients checks those of the inputs and of the weights, on a batch with an ignored word and a soft label.
func (t *trial) gradients() error {
	restore, err := t.checkpoint()
	if err != nil {
		return err
	}
	sentences := doubtful{ignored: true}.in(t.training)
	sentences[1] = softened(sentences, 0.6)[1]
	batch := trainingBatch(sentences, 7)
	report, err := t.step(batch, t.blocks(batch), look)
	if err != nil {
		return err
	}
	for i, gradient := range report.InputGradients {
		if len(gradient) == 0 {
			continue
		}
		if err := t.checkInputGradient(batch, i, gradient); err != nil {
			return err
		}
	}

	length := math.Sqrt(report.SquaredNorm)
	if length == 0 { // it may have no weights, but then it has nothing to lose in a step
		return t.compare("though its gradient is zero, before and after training", t.fit, t.train)
	}
	return checkSlope("its weights' gradient", length, func(distance float64) (float64, error) {
		if _, err := t.step(batch, t.blocks(batch), core.Step{Plain: true, Rate: -distance / length}); err != nil {
			return 0, err
		}
		moved, err := t.step(batch, t.blocks(batch), look)
		return moved.Loss, errors.Join(err, restore())
	})
}

func (t *trial) checkInputGradient(batch *core.Batch, block int, gradient []float32) error {
	// A random direction shows a gradient that is missing, and the gradient's own one that is too large.
	direction := randomDirection(3, len(gradient))
	length := float32(max(math.Sqrt(dot(gradient, gradient)), 1e-30))
	for i := range direction {
		direction[i] += gradient[i] / length
	}
	what := fmt.Sprintf("block %d of its input", block)
	return checkSlope(what, dot(gradient, direction), func(distance float64) (float64, error) {
		inputs := t.blocks(batch)
		for i := range direction {
			inputs[block].Values[i] += float32(distance) * direction[i]
		}
		moved, err := t.step(batch, inputs, look)
		return moved.Loss, err
	})
}

// checkSlope compares a claimed derivative with central differences of the loss. A step that
// is too long meets curvature and one too short rounding, so any of several may agree.
func checkSlope(what string, claimed float64, loss func(distance float64) (float64, error)) error {
	distances := []float64{1e-2, 1e-3, 1e-1, 1e-4}
	if math.Abs(claimed) < 1e-5 { // any loss looks flat over a step that is short enough
		distances = []float64{1e-1}
	}
	nearest := math.Inf(1)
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
	return fmt.Errorf("by its gradient, the loss has a slope of %.4g along %s; by finite differences, %.4g",
		claimed, what, nearest)
}
