package crf

import (
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
)

const (
	// history is how many pairs of a step and its change of gradient stand for the curvature.
	history = 6
	// The search has converged when the loss has fallen by less than tolerance, as a share, in period iterations.
	tolerance, period = 1e-5, 10
	// sufficientDecrease is Armijo's constant: the share of the decrease that the slope promises.
	sufficientDecrease = 1e-4
	// leastCosine is the curvature condition. A step at nearly a right angle to its change of
	// gradient would make the estimate of the inverse Hessian nearly singular.
	leastCosine = 1e-4
	// halvings is how often a line search may shorten its step.
	halvings = 40
	// rounding is the share of the loss below which a decrease cannot be seen.
	rounding = 1e-12
)

// An objective returns its value at x, and sets its gradient there.
type objective func(x, gradient []float64) float64

// A pair is a step, and the change of the gradient over it.
type pair struct {
	step, change []float64
	product      float64
}

// An owlqn is the orthant-wise L-BFGS of Andrew and Gao (2007), which minimises f(x) + l1·|x|.
type owlqn struct {
	f  objective
	l1 float64

	x, gradient []float64
	value       float64
	// steepest is the direction of steepest descent at x, and direction the one to search along.
	steepest, direction []float64
	past                []pair
	// spare holds the point and the gradient before a step, and then becomes that step's pair.
	spare pair
}

// minimise moves x towards the minimum of f(x) + l1·|x|, and returns the number of iterations
// and the value reached. It fails if it can neither go on nor show that it has converged.
func minimise(ctx context.Context, f objective, x []float64, l1 float64, iterations int) (int, float64, error) {
	o := &owlqn{f: f, l1: l1, x: x}
	o.gradient = make([]float64, len(x))
	o.steepest = make([]float64, len(x))
	o.direction = make([]float64, len(x))
	o.value = o.evaluate()
	var values []float64
	report := progress{limit: iterations, last: time.Now()}
	for done := 0; ; done++ {
		values = append(values, o.value)
		o.findSteepest()
		slope := math.Sqrt(floats.Dot(o.steepest, o.steepest))
		converged := slope <= 1e-9 || done >= period && values[done-period]-o.value < tolerance*o.value
		if converged || done == iterations || ctx.Err() != nil {
			return done, o.value, ctx.Err()
		}
		report.tell(ctx, time.Now(), done, o.value)
		if len(o.past) > 0 && o.search(o.quasiNewton()) {
			continue
		}
		// With no curvature to go by, or where it has misled, start from steepest descent.
		o.past = nil
		copy(o.direction, o.steepest)
		if o.search(1 / slope) {
			continue
		}
		// No step helps. That is a minimum only if the slope is too small for its gain to show.
		if slope*slope <= math.Sqrt(rounding)*math.Abs(o.value) {
			return done, o.value, nil
		}
		return done, o.value, fmt.Errorf("L-BFGS cannot lower the loss from %.6g after %d iterations, though its "+
			"slope is %.3g; look for features with very large values, or raise l2", o.value, done, slope)
	}
}

func (o *owlqn) evaluate() float64 { return o.f(o.x, o.gradient) + o.l1*floats.Norm(o.x, 1) }

// findSteepest sets the direction of steepest descent, which at a kink of |x| may be none.
func (o *owlqn) findSteepest() {
	for i, g := range o.gradient {
		switch x := o.x[i]; {
		case x > 0 || x == 0 && g < -o.l1:
			o.steepest[i] = -g - o.l1
		case x < 0 || g > o.l1:
			o.steepest[i] = -g + o.l1
		default:
			o.steepest[i] = 0
		}
	}
}

// quasiNewton sets the direction to steepest times the estimate of the inverse Hessian, by the
// two loops of L-BFGS. It returns the first length to try: 1, unless that would be a wild leap.
func (o *owlqn) quasiNewton() (length float64) {
	direction := o.direction
	copy(direction, o.steepest)
	var shares [history]float64
	for i, p := range slices.Backward(o.past) {
		shares[i] = floats.Dot(p.step, direction) / p.product
		floats.AddScaled(direction, -shares[i], p.change)
	}
	last := o.past[len(o.past)-1]
	floats.Scale(last.product/floats.Dot(last.change, last.change), direction)
	for i, p := range o.past {
		floats.AddScaled(direction, shares[i]-floats.Dot(p.change, direction)/p.product, p.step)
	}
	for i, d := range direction {
		if o.l1 > 0 && d*o.steepest[i] <= 0 {
			direction[i] = 0
		}
	}
	longest := 10 * max(1, floats.Norm(o.x, math.Inf(1)))
	return min(1, longest/floats.Norm(direction, math.Inf(1)))
}

// search moves along the direction, halving the length until the loss falls by enough.
// If it never does, search leaves the point as it was and returns false.
func (o *owlqn) search(length float64) bool {
	from := append(o.spare.step[:0], o.x...)
	gradientThere := append(o.spare.change[:0], o.gradient...)
	o.spare = pair{step: from, change: gradientThere}
	for range halvings {
		promised := 0.0
		for i, old := range from {
			o.x[i] = old + length*o.direction[i]
			if o.l1 > 0 && o.x[i]*old < 0 { // no weight crosses zero
				o.x[i] = 0
			}
			promised += (o.x[i] - old) * o.steepest[i]
		}
		if !(promised > rounding*math.Abs(o.value)) { // or is not a number
			break
		}
		if reached := o.evaluate(); reached <= o.value-sufficientDecrease*promised {
			o.value = reached
			o.remember()
			return true
		}
		length /= 2
	}
	copy(o.x, from)
	copy(o.gradient, gradientThere)
	return false
}

// remember keeps the step just taken, if it meets the curvature condition.
func (o *owlqn) remember() {
	p := o.spare
	floats.SubTo(p.step, o.x, p.step)
	floats.SubTo(p.change, o.gradient, p.change)
	p.product = floats.Dot(p.step, p.change)
	if !(p.product > leastCosine*math.Sqrt(floats.Dot(p.step, p.step)*floats.Dot(p.change, p.change))) {
		return
	}
	o.spare = pair{}
	if len(o.past) == history {
		o.spare = o.past[0]
		o.past = slices.Delete(o.past, 0, 1)
	}
	o.past = append(o.past, p)
}
