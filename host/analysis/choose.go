package analysis

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/evoke-nlp/evoke/host/experiment"
)

// choose returns the setting of each fold: of those with the most finished seeds, the one
// with the best mean dev F1. A fold's choice never sees another fold's dev set, which
// may hold its test documents.
func (r records) choose(e *experiment.Entry, folds int) (chosen []*experiment.Setting, tried []Trial) {
	tried = make([]Trial, len(e.Settings))
	all := make([][]float64, len(e.Settings))
	for fold := range folds {
		var best, most int
		var highest float64
		for i, s := range e.Settings {
			var dev []float64
			for _, runs := range s.Runs {
				if record := r[runs[fold]]; record != nil && record.Training.Dev != nil {
					dev = append(dev, record.Training.Dev.Overall())
				}
			}
			if mean := stat.Mean(dev, nil); len(dev) > most || len(dev) == most && mean > highest {
				best = i
				most, highest = len(dev), mean
			}
			all[i] = append(all[i], dev...)
		}
		chosen = append(chosen, e.Settings[best])
		tried[best].Chosen++
	}
	for i, s := range e.Settings {
		tried[i].Choice = s.Choice
		if all[i] != nil {
			tried[i].Dev = new(stat.Mean(all[i], nil))
		}
	}
	return chosen, tried
}

// undertrained reports whether a run used all its epochs, and either was still improving
// or had learnt nothing. To be improving, its last quarter must gain a point of dev F1 and,
// on a small dev set, more than two of its triggers are worth.
func undertrained(curve []float64, limit, triggers int) bool {
	if len(curve) == 0 || len(curve) < limit {
		return false
	}
	cut := len(curve) * 3 / 4
	gain := slices.Max(curve[cut:]) - slices.Max(append([]float64{0}, curve[:cut]...))
	return slices.Max(curve) == 0 || gain > max(0.01, 2/float64(triggers))
}

func summarise(run *experiment.Run, record *storedRecord) Run {
	r := Run{
		Key:       record.key,
		BestEpoch: record.Training.BestEpoch,
		Spec:      record.Spec,
		Cost:      record.Cost,
		Machine:   record.Machine,
	}
	if record.Training.Dev != nil {
		var events []float64
		for _, e := range record.Training.Epochs {
			r.Curve = append(r.Curve, e.Classification.F1())
			if e.Events.Gold > 0 {
				events = append(events, e.Events.F1())
			}
		}
		limit := record.Training.Settled(run.Spec.Pipeline.Training).Epochs
		r.Undertrained = undertrained(r.Curve, limit, record.Training.Dev.Classification.Gold) ||
			undertrained(events, limit, record.Training.Dev.Headline().Gold)
	}
	return r
}
