package crf

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	memories = 6 // pairs of steps and changes of gradient that stand for the curvature
	// The search ends when the loss has fallen by less than this share in so many iterations.
	tolerance, period = 1e-5, 10
)

type memory struct {
	step, change []float64
	product      float64
}

// minimise moves x towards the minimum of f(x) + l1·|x|, by the orthant-wise L-BFGS of
// Andrew and Gao (2007). f returns its value and sets its gradient. minimise returns
// the number of iterations and the value reached.
func minimise(ctx context.Context, f func(x, gradient []float64) float64, x []float64, l1 float64, iterations int) (int, float64, error) {
	vector := func() []float64 { return make([]float64, len(x)) }
	gradient, steepest, direction := vector(), vector(), vector()
	values := []float64{f(x, gradient) + l1*floats.Norm(x, 1)}
	var past []memory
	for done := 0; ; done++ {
		value := values[done]
		descend(steepest, x, gradient, l1)
		norm := math.Sqrt(floats.Dot(steepest, steepest))
		if done == iterations || norm <= 1e-9 || done >= period && values[done-period]-value < tolerance*value || ctx.Err() != nil {
			return done, value, ctx.Err()
		}
		length := 1.0
		if bend(direction, steepest, past); len(past) == 0 {
			length = 1 / norm
		}
		for i, d := range direction {
			if l1 > 0 && d*steepest[i] <= 0 {
				direction[i] = 0
			}
		}

		var m memory // first the old point and gradient, then the differences
		if len(past) == memories {
			m, past = past[0], slices.Delete(past, 0, 1)
		}
		m.step, m.change = append(m.step[:0], x...), append(m.change[:0], gradient...)
		for tries := 0; ; tries, length = tries+1, length/2 {
			if tries == 30 { // rounding hides any further gain
				copy(x, m.step)
				return done, value, nil
			}
			promised, size := 0.0, 0.0
			for i, old := range m.step {
				if x[i] = old + length*direction[i]; l1 > 0 && x[i]*old < 0 { // no weight crosses zero
					x[i] = 0
				}
				promised, size = promised+(x[i]-old)*steepest[i], size+math.Abs(x[i])
			}
			if reached := f(x, gradient) + l1*size; reached <= value-1e-4*promised {
				values = append(values, reached)
				break
			}
		}
		floats.SubTo(m.step, x, m.step)
		floats.SubTo(m.change, gradient, m.change)
		if m.product = floats.Dot(m.step, m.change); m.product > 0 {
			past = append(past, m)
		}
	}
}

// descend sets the direction of steepest descent, which at a kink of |x| may be none.
func descend(steepest, x, gradient []float64, l1 float64) {
	for i, g := range gradient {
		switch {
		case x[i] > 0 || x[i] == 0 && g < -l1:
			steepest[i] = -g - l1
		case x[i] < 0 || g > l1:
			steepest[i] = -g + l1
		default:
			steepest[i] = 0
		}
	}
}

// bend multiplies steepest by the estimate of the inverse Hessian: the two loops of L-BFGS.
func bend(direction, steepest []float64, past []memory) {
	copy(direction, steepest)
	if len(past) == 0 {
		return
	}
	var shares [memories]float64
	for i, m := range slices.Backward(past) {
		shares[i] = floats.Dot(m.step, direction) / m.product
		floats.AddScaled(direction, -shares[i], m.change)
	}
	last := past[len(past)-1]
	floats.Scale(last.product/floats.Dot(last.change, last.change), direction)
	for i, m := range past {
		floats.AddScaled(direction, shares[i]-floats.Dot(m.change, direction)/m.product, m.step)
	}
}
