package svm

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A machine decides by bias + Σ coefficient · K(support vector, x).
type machine struct {
	support      []int
	coefficients []float64
	bias         float64
}

// A solver maximises the dual of one machine by sequential minimal optimisation, with
// the choice of pairs of Fan, Chen and Lin (2005). With a[i] = y[i]·alpha[i], the dual is
//
//	Σ y[i]·a[i] − ½ Σ Σ a[i]·a[j]·K(i, j),  with Σ a = 0 and low[i] ≤ a[i] ≤ high[i].
//
// It is optimal when no a that can rise has a higher slope than one that can fall.
type solver struct {
	data      *dataset
	kernel    polynomial
	c         float64
	positive  []bool
	all       []float64 // a, of all points
	stepsLeft int

	// Only the active points take part in steps. These slices run over them.
	active                    []int
	index                     *index
	a, low, high, slope, self []float64
	first, second             []float64 // rows of the kernel
}

// shrinkEvery is the number of steps after which points far from the margin are set aside.
const shrinkEvery = 500

// errStalled is the end of a search that cannot reach its tolerance.
var errStalled = errors.New("the SVM does not converge, since its kernel's values are too large for the " +
	"precision of numbers; lower gamma, degree or c, or raise tolerance")

// solve returns a machine only once every point is within tolerance of optimal.
func solve(
	ctx context.Context, data *dataset, positive []bool, kernel polynomial, c, tolerance float64,
) (machine, error) {
	if !slices.Contains(positive, false) {
		return machine{bias: 1}, nil
	}
	if !slices.Contains(positive, true) {
		return machine{bias: -1}, nil
	}
	n := len(positive)
	s := &solver{
		data: data, kernel: kernel, c: c, positive: positive,
		all: make([]float64, n), first: make([]float64, n), second: make([]float64, n),
		stepsLeft: max(10_000_000, 100*n), // LIBSVM's limit
	}
	everyone := make([]int, n)
	slopes := make([]float64, n)
	for i := range n {
		everyone[i] = i
		slopes[i] = -1
		if positive[i] {
			slopes[i] = 1
		}
	}
	counted := make([]float64, n) // the a that slopes is for
	whole := data.index(everyone)
	// Each round ends by checking the points that were set aside. The first rounds are rough.
	for goal := max(tolerance, 0.3); ; goal = max(tolerance, goal/20) {
		s.activate(everyone, slopes, whole)
		if sum := floats.Sum(slopes) + floats.Sum(s.self); math.IsNaN(sum) || math.IsInf(sum, 0) {
			return machine{}, errStalled
		}
		top, bottom, _ := s.extremes()
		if top-bottom < tolerance {
			return s.machine(top, bottom), nil
		}
		if err := s.descend(ctx, goal); err != nil {
			return machine{}, err
		}
		for i, a := range s.all {
			if a == counted[i] {
				continue
			}
			if err := ctx.Err(); err != nil {
				return machine{}, err
			}
			whole.kernel(s.first, &data.points[i], nil, kernel)
			floats.AddScaled(slopes, counted[i]-a, s.first)
			counted[i] = a
		}
	}
}

// descend takes steps until the active points are within goal of optimal.
func (s *solver) descend(ctx context.Context, goal float64) error {
	for steps := 0; ; steps++ {
		if steps%shrinkEvery == 0 {
			if err := ctx.Err(); err != nil {
				return err
			}
			s.shrink()
		}
		top, bottom, rising := s.extremes()
		if top-bottom < goal {
			s.store()
			return nil
		}
		s.stepsLeft--
		if s.stepsLeft < 0 || !s.step(rising) {
			return errStalled
		}
	}
}

func (s *solver) activate(points []int, slopes []float64, x *index) {
	s.active, s.index, s.slope = points, x, slices.Clone(slopes)
	s.a, s.low, s.high, s.self = s.a[:0], s.low[:0], s.high[:0], s.self[:0]
	for _, p := range points {
		low, high := -s.c, 0.0
		if s.positive[p] {
			low, high = 0, s.c
		}
		s.a, s.low, s.high, s.self = append(s.a, s.all[p]), append(s.low, low), append(s.high, high), append(s.self, s.data.points[p].self(s.kernel))
	}
}

func (s *solver) store() {
	for i, p := range s.active {
		s.all[p] = s.a[i]
	}
}

// extremes returns the highest slope of an a that can rise, with its place, and the
// lowest of one that can fall.
func (s *solver) extremes() (top, bottom float64, at int) {
	top, bottom = math.Inf(-1), math.Inf(1)
	for i, slope := range s.slope {
		if slope > top && s.a[i] < s.high[i] {
			top, at = slope, i
		}
		if slope < bottom && s.a[i] > s.low[i] {
			bottom = slope
		}
	}
	return top, bottom, at
}

// step raises a[i] and lowers another by as much. It reports false if rounding leaves both as they were.
func (s *solver) step(i int) bool {
	top := s.slope[i]
	n := len(s.active)
	first, second := s.first[:n], s.second[:n]
	s.index.kernel(first, &s.data.points[s.active[i]], nil, s.kernel)
	const flat = 1e-12 // the curvature between two equal points
	j, rise, curvature := -1, 0.0, 1.0
	for k, slope := range s.slope {
		if gap := top - slope; gap > 0 && s.a[k] > s.low[k] {
			if bend := s.self[i] + s.self[k] - 2*first[k] + flat; gap*gap*curvature > rise*rise*bend {
				j, rise, curvature = k, gap, max(bend, flat)
			}
		}
	}
	if j < 0 {
		return false
	}
	s.index.kernel(second, &s.data.points[s.active[j]], nil, s.kernel)
	up, down := s.high[i]-s.a[i], s.a[j]-s.low[j]
	move := min(rise/curvature, up, down)
	if s.a[i]+move == s.a[i] && s.a[j]-move == s.a[j] && move < min(up, down) {
		return false
	}
	s.a[i] += move
	s.a[j] -= move
	if move == up { // exactly, whatever the rounding
		s.a[i] = s.high[i]
	}
	if move == down {
		s.a[j] = s.low[j]
	}
	floats.AddScaled(s.slope, -move, first)
	floats.AddScaled(s.slope, move, second)
	return true
}

// shrink sets aside the points at a bound that no step could now move, if they are many.
func (s *solver) shrink() {
	top, bottom, _ := s.extremes()
	var kept []int
	var slopes []float64
	for i, slope := range s.slope {
		if idle := s.a[i] == s.low[i] && slope < bottom || s.a[i] == s.high[i] && slope > top; !idle {
			kept, slopes = append(kept, s.active[i]), append(slopes, slope)
		}
	}
	if 10*len(kept) < 9*len(s.active) {
		s.store()
		s.activate(kept, slopes, s.data.index(kept))
	}
}

// machine takes the bias from the points on the margin, whose slopes equal it.
func (s *solver) machine(top, bottom float64) machine {
	m, sum, free := machine{bias: (top + bottom) / 2}, 0.0, 0
	for i, a := range s.a {
		if a != 0 {
			m.support, m.coefficients = append(m.support, s.active[i]), append(m.coefficients, a)
		}
		if s.low[i] < a && a < s.high[i] {
			sum, free = sum+s.slope[i], free+1
		}
	}
	if free > 0 {
		m.bias = sum / float64(free)
	}
	return m
}
