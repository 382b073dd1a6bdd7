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
	allA      []float64 // a, of all points
	stepsLeft int

	// Only the active points take part in steps. These slices have an element for each.
	active       []int
	index        *index
	a, low, high []float64
	slope        []float64 // the dual's derivative by each a
	diagonal     []float64 // K(i, i)
	rowI, rowJ   []float64 // the kernel's rows for the pair in a step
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
		data:      data,
		kernel:    kernel,
		c:         c,
		positive:  positive,
		allA:      make([]float64, n),
		rowI:      make([]float64, n),
		rowJ:      make([]float64, n),
		stepsLeft: max(10_000_000, 100*n), // LIBSVM's limit
	}
	allPoints := make([]int, n)
	slopes := make([]float64, n)
	for i := range n {
		allPoints[i] = i
		slopes[i] = -1
		if positive[i] {
			slopes[i] = 1
		}
	}
	appliedA := make([]float64, n) // the values of a that slopes reflects
	fullIndex := data.index(allPoints)
	// Each round ends by checking the points that were set aside. The first rounds are rough.
	for goal := max(tolerance, 0.3); ; goal = max(tolerance, goal/20) {
		s.activate(allPoints, slopes, fullIndex)
		if sum := floats.Sum(slopes) + floats.Sum(s.diagonal); math.IsNaN(sum) || math.IsInf(sum, 0) {
			return machine{}, errStalled
		}
		top, bottom, _ := s.extremes()
		if top-bottom < tolerance {
			return s.machine(top, bottom), nil
		}
		if err := s.descend(ctx, goal); err != nil {
			return machine{}, err
		}
		for i, a := range s.allA {
			if a == appliedA[i] {
				continue
			}
			if err := ctx.Err(); err != nil {
				return machine{}, err
			}
			fullIndex.kernel(s.rowI, &data.points[i], nil, kernel)
			floats.AddScaled(slopes, appliedA[i]-a, s.rowI)
			appliedA[i] = a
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
			s.storeActive()
			return nil
		}
		s.stepsLeft--
		if s.stepsLeft < 0 || !s.step(rising) {
			return errStalled
		}
	}
}

// activate makes the points the active ones. The slopes and the index are those of the points.
func (s *solver) activate(points []int, slopes []float64, x *index) {
	s.active = points
	s.index = x
	s.slope = slices.Clone(slopes)
	s.a = s.a[:0]
	s.low = s.low[:0]
	s.high = s.high[:0]
	s.diagonal = s.diagonal[:0]
	for _, p := range points {
		low, high := -s.c, 0.0
		if s.positive[p] {
			low, high = 0, s.c
		}
		s.a = append(s.a, s.allA[p])
		s.low = append(s.low, low)
		s.high = append(s.high, high)
		s.diagonal = append(s.diagonal, s.data.points[p].selfKernel(s.kernel))
	}
}

func (s *solver) storeActive() {
	for i, p := range s.active {
		s.allA[p] = s.a[i]
	}
}

// extremes returns the highest slope of an a that can rise, with its place, and the
// lowest of one that can fall.
func (s *solver) extremes() (top, bottom float64, at int) {
	top, bottom = math.Inf(-1), math.Inf(1)
	for i, slope := range s.slope {
		if slope > top && s.a[i] < s.high[i] {
			top = slope
			at = i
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
	rowI, rowJ := s.rowI[:n], s.rowJ[:n]
	s.index.kernel(rowI, &s.data.points[s.active[i]], nil, s.kernel)

	// The partner j is the one that promises the largest gain, bestGap² / bestCurvature.
	const flat = 1e-12 // the curvature between two equal points
	j := -1
	bestGap := 0.0
	bestCurvature := 1.0
	for k, slope := range s.slope {
		if gap := top - slope; gap > 0 && s.a[k] > s.low[k] {
			curvature := s.diagonal[i] + s.diagonal[k] - 2*rowI[k] + flat
			if gap*gap*bestCurvature > bestGap*bestGap*curvature {
				j = k
				bestGap = gap
				bestCurvature = max(curvature, flat)
			}
		}
	}
	if j < 0 {
		return false
	}
	s.index.kernel(rowJ, &s.data.points[s.active[j]], nil, s.kernel)

	roomUp := s.high[i] - s.a[i]
	roomDown := s.a[j] - s.low[j]
	move := min(bestGap/bestCurvature, roomUp, roomDown)
	if s.a[i]+move == s.a[i] && s.a[j]-move == s.a[j] && move < min(roomUp, roomDown) {
		return false
	}
	s.a[i] += move
	s.a[j] -= move
	if move == roomUp { // exactly, whatever the rounding
		s.a[i] = s.high[i]
	}
	if move == roomDown {
		s.a[j] = s.low[j]
	}
	floats.AddScaled(s.slope, -move, rowI)
	floats.AddScaled(s.slope, move, rowJ)
	return true
}

// shrink sets aside the points at a bound that no step could now move, if they are many.
func (s *solver) shrink() {
	top, bottom, _ := s.extremes()
	var kept []int
	var slopes []float64
	for i, slope := range s.slope {
		idle := s.a[i] == s.low[i] && slope < bottom || s.a[i] == s.high[i] && slope > top
		if !idle {
			kept = append(kept, s.active[i])
			slopes = append(slopes, slope)
		}
	}
	if 10*len(kept) < 9*len(s.active) {
		s.storeActive()
		s.activate(kept, slopes, s.data.index(kept))
	}
}

// machine takes the bias from the points on the margin, whose slopes equal it.
func (s *solver) machine(top, bottom float64) machine {
	m := machine{bias: (top + bottom) / 2}
	sum := 0.0
	free := 0 // how many a are strictly between their bounds
	for i, a := range s.a {
		if a != 0 {
			m.support = append(m.support, s.active[i])
			m.coefficients = append(m.coefficients, a)
		}
		if s.low[i] < a && a < s.high[i] {
			sum += s.slope[i]
			free++
		}
	}
	if free > 0 {
		m.bias = sum / float64(free)
	}
	return m
}
