package analysis

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/evoke-nlp/evoke/host/experiment"
)

// records holds the finished runs.
type records map[*experiment.Run]*experiment.Record

// choose returns the setting of each fold: of those with the most finished seeds, the one
// with the best mean dev F1. A fold's choice never sees another fold's dev set, which
// may hold its test documents.
func (r records) choose(e *experiment.Entry, folds int) (chosen []*experiment.Setting, tried []Trial) {
	tried = make([]Trial, len(e.Settings))
	all := make([][]float64, len(e.Settings))
	for fold := range folds {
		best, most, highest := 0, 0, 0.0
		for i, s := range e.Settings {
			var dev []float64
			for _, runs := range s.Runs {
				if record := r[runs[fold]]; record != nil && record.Training.Dev != nil {
					dev = append(dev, record.Training.Dev.Classification.F1())
				}
			}
			if mean := stat.Mean(dev, nil); len(dev) > most || len(dev) == most && mean > highest {
				best, most, highest = i, len(dev), mean
			}
			all[i] = append(all[i], dev...)
		}
		chosen = append(chosen, e.Settings[best])
		tried[best].Chosen++
	}
	for i, s := range e.Settings {
		if tried[i].Choice = s.Choice; all[i] != nil {
			tried[i].Dev = new(stat.Mean(all[i], nil))
		}
	}
	return chosen, tried
}

// undertrained reports whether a run used all its epochs, and either was still improving
// or had learnt nothing. To be improving, its last quarter must gain a point of dev F1 and,
// on a small dev set, more than two of its triggers are worth.
func undertrained(curve []float64, limit, triggers int) bool {
	if len(curve) < limit {
		return false
	}
	cut, stillRising := len(curve)*3/4, max(0.01, 2/float64(triggers))
	return slices.Max(curve) == 0 || slices.Max(curve[cut:]) > slices.Max(append([]float64{0}, curve[:cut]...))+stillRising
}

func summarise(run *experiment.Run, record *experiment.Record) Run {
	r := Run{Key: run.Key, BestEpoch: record.Training.BestEpoch, Spec: record.Spec, Cost: record.Cost, Machine: record.Machine}
	if record.Training.Dev != nil {
		for _, e := range record.Training.Epochs {
			r.Curve = append(r.Curve, e.Classification.F1())
		}
		r.Undertrained = undertrained(r.Curve, record.Training.Settled(run.Spec.Pipeline.Training).Epochs, record.Training.Dev.Classification.Gold)
	}
	return r
}
