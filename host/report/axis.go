package report

import (
	"fmt"
	"math"
	"slices"
)

// An axis maps values to positions, in percent of a plot's width or height. So a plot
// stretches to any screen while its text keeps its size.
type axis struct {
	low, high float64
	// downward is for a vertical axis, whose positions count from the top.
	downward bool
	Ticks    []tick
}

type tick struct {
	At    float64
	Label string
}

// newAxis spans the values, from one round tick to another. The ticks are at least leastStep apart.
func newAxis(values []float64, leastStep float64, downward bool) axis {
	const intervals = 6 // about as many as a phone has room for
	low, high := slices.Min(values), slices.Max(values)
	step := roundStep(max((high-low)/intervals, leastStep))
	first, last := math.Floor(low/step), math.Ceil(high/step)
	if first == last {
		last++
	}
	a := axis{low: first * step, high: last * step, downward: downward}
	for n := first; n <= last; n++ {
		a.Ticks = append(a.Ticks, tick{a.at(n * step), fmt.Sprintf("%.4g", n*step+0)}) // +0 turns -0 into 0
	}
	return a
}

// roundStep returns the least of 1, 2 and 5 times a power of ten that is about rough or more.
func roundStep(rough float64) float64 {
	power := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5} {
		if power*factor >= rough*0.999 {
			return power * factor
		}
	}
	return 10 * power
}

func (a axis) at(value float64) float64 {
	share := (value - a.low) / (a.high - a.low)
	if a.downward {
		share = 1 - share
	}
	return math.Round(10000*share) / 100
}
