package analysis

import (
	"gonum.org/v1/gonum/stat"

	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/core/significance"
)

// runs returns a measure for each seed, or nil if there is nothing to measure it on.
func (s *System) runs(measure string) (runs []significance.Run) {
	for _, t := range s.counts {
		if t.sizes[measure] > 0 {
			runs = append(runs, t.ratios[measure])
		}
	}
	return runs
}

func (s *System) over(value func(*seedCounts) float64) (score Score) {
	for _, t := range s.counts {
		score.BySeed = append(score.BySeed, value(t))
	}
	score.Mean = stat.Mean(score.BySeed, nil)
	if len(score.BySeed) > 1 {
		score.Deviation = new(stat.StdDev(score.BySeed, nil))
	}
	return score
}

func (s *System) summarise(types []string) {
	s.Measures, s.Types = map[string]Score{}, map[string]Score{}
	for measure := range s.counts[0].ratios {
		runs := s.runs(measure)
		if runs == nil {
			continue
		}
		score := s.over(func(t *seedCounts) float64 { return t.ratios[measure].Score() })
		if measure == F1 {
			e := significance.Difference(runs, nil)
			score.Interval = &[2]float64{max(0, e.Low), min(1, e.High)}
		}
		s.Measures[measure] = score
	}
	for _, name := range types {
		s.Types[name] = s.over(func(t *seedCounts) float64 { return t.scores.Types[name].F1() })
	}
	s.Measures[MacroF1] = s.over(func(t *seedCounts) (mean float64) {
		for _, name := range types {
			mean += t.scores.Types[name].F1() / float64(len(types))
		}
		return mean
	})
	var errs []score.Error
	for _, t := range s.counts {
		errs = append(errs, t.errors...)
		t.errors = nil
	}
	s.Confusions = []Confusion{}
	for _, c := range score.Confusions(errs) {
		s.Confusions = append(s.Confusions, Confusion{c.Gold, c.Predicted, float64(c.Count) / float64(s.Seeds)})
	}
	n := len(s.Runs)
	for _, r := range s.Runs {
		if r.Undertrained {
			s.Undertrained++
		}
		s.Cost.TrainingSeconds += r.Cost.TrainingSeconds / float64(n)
		s.Cost.WordsPerSecond += r.Cost.WordsPerSecond / float64(n)
		s.Cost.MemoryBytes += r.Cost.MemoryBytes / int64(n)
		s.Cost.ModelBytes += r.Cost.ModelBytes / int64(n)
	}
}
