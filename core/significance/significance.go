// Package significance says how far a score, or the difference between two systems'
// scores, could be owed to the choice of test documents and to training's random seeds.
package significance

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Run is one seed's score, as a ratio of sums over documents. For F1, a document's
// Numerator is twice its correct triggers, and its Denominator the gold and the predicted ones.
type Run struct {
	Numerator, Denominator []float64
}

// Score returns the ratio, or 0 if there is nothing to divide by.
func (r Run) Score() float64 { return ratio(floats.Sum(r.Numerator), floats.Sum(r.Denominator)) }

func ratio(numerator, denominator float64) float64 {
	if denominator == 0 {
		return 0
	}
	return numerator / denominator
}

// An Estimate is a mean over seeds, with its 95% interval.
type Estimate struct {
	Value, Low, High float64
	// P is the two-sided probability of a value so far from zero, if the true one is zero.
	P float64
}

const (
	replicates = 2000
	// mostGroups bounds the work: more documents than this are drawn in groups of neighbours.
	mostGroups = 500
)

// Difference estimates the mean score of a's runs less that of b's, which may be nil.
// All runs are over the same documents.
//
// The variance has two parts. The documents' comes from a bootstrap that draws the same
// documents for every run. Each system's seeds add s²/k, which is what drawing its k runs
// with replacement gives, once the bias of (k-1)/k is removed. Three seeds say little
// of their own spread, so the percentiles of a bootstrap would be far too narrow: the
// interval and P come from Student's t, with Satterthwaite's degrees of freedom.
func Difference(a, b []Run) Estimate {
	var e Estimate
	var variance, spread float64 // Satterthwaite's formula is variance² / spread
	add := func(part, draws float64) {
		if draws > 1 {
			variance, spread = variance+part, spread+part*part/(draws-1)
		}
	}
	var runs []Run
	var signs []float64
	for i, system := range [][]Run{a, b} {
		var scores []float64
		weight := float64(1-2*i) / float64(len(system))
		for _, r := range system {
			scores = append(scores, r.Score())
			runs = append(runs, grouped(r))
			signs = append(signs, weight)
		}
		if len(system) > 0 {
			e.Value += float64(1-2*i) * stat.Mean(scores, nil)
			add(stat.Variance(scores, nil)/float64(len(scores)), float64(len(scores)))
		}
	}
	n := max(2, effectiveDocuments(runs))
	add(overDocuments(runs, signs)*n/(n-1), n)

	const rounding = 1e-12
	if math.Abs(e.Value) < rounding {
		e.Value = 0
	}
	if variance < rounding*rounding {
		e.Low, e.High = e.Value, e.Value
		if e.Value == 0 {
			e.P = 1
		}
		return e
	}
	t := distuv.StudentsT{Sigma: math.Sqrt(variance), Nu: variance * variance / spread}
	margin := t.Quantile(0.975)
	e.Low, e.High = e.Value-margin, e.Value+margin
	e.P = 2 * t.Survival(math.Abs(e.Value))
	return e
}

// effectiveDocuments is Kish's count: a few long documents among short ones say less
// than as many of one length.
func effectiveDocuments(runs []Run) float64 {
	sizes := make([]float64, len(runs[0].Denominator))
	for _, r := range runs {
		floats.Add(sizes, r.Denominator)
	}
	return ratio(floats.Sum(sizes)*floats.Sum(sizes), floats.Dot(sizes, sizes))
}

func grouped(r Run) Run {
	if len(r.Numerator) <= mostGroups {
		return r
	}
	g := Run{make([]float64, mostGroups), make([]float64, mostGroups)}
	for i := range r.Numerator {
		g.Numerator[i*mostGroups/len(r.Numerator)] += r.Numerator[i]
		g.Denominator[i*mostGroups/len(r.Numerator)] += r.Denominator[i]
	}
	return g
}

// overDocuments returns the bootstrap variance of a weighted sum of the runs' scores.
func overDocuments(runs []Run, weights []float64) float64 {
	random := rand.New(rand.NewPCG(1, 1)) // the same runs give the same answer
	drawn, sums := make([]float64, len(runs[0].Numerator)), make([]float64, replicates)
	for i := range sums {
		clear(drawn)
		for range drawn {
			drawn[random.IntN(len(drawn))]++
		}
		for j, r := range runs {
			sums[i] += weights[j] * ratio(floats.Dot(drawn, r.Numerator), floats.Dot(drawn, r.Denominator))
		}
	}
	return stat.Variance(sums, nil)
}

// Holm corrects p-values for their number, so that calling those under 0.05 real makes
// any false claim at all in at most 5% of experiments.
func Holm(ps []float64) []float64 {
	order := make([]int, len(ps))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(ps[i], ps[j]) })
	corrected, highest := make([]float64, len(ps)), 0.0
	for rank, i := range order {
		highest = max(highest, min(1, ps[i]*float64(len(ps)-rank)))
		corrected[i] = highest
	}
	return corrected
}
