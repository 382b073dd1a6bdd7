package host

import (
	"math"
	"reflect"
	"testing"
)

func TestAPriorChangesTaggingButNotTraining(t *testing.T) {
	for _, head := range []string{"joint", "crf"} {
		t.Run(head, func(t *testing.T) {
			t.Parallel()
			h := withProcesses(t)
			swap := "discriminator.plugin=" + head
			alone := presetJob(t, h, "s2jdn", swap)
			alone.Pipeline.Extractors = alone.Pipeline.Extractors[:1]
			plain := must(h.Train(t.Context(), alone))(t)
			muted := must(h.Train(t.Context(), presetJob(t, h, "s2jdn", swap, "statistics.prior_weight=0")))(t)
			job := presetJob(t, h, "s2jdn", swap, "statistics.prior_weight=5")
			weighted := must(h.Train(t.Context(), job))(t)
			for i, e := range plain.Epochs {
				if math.Abs(e.Loss-weighted.Epochs[i].Loss) > 1e-6 {
					t.Errorf("in epoch %d the prior changed the loss from %v to %v",
						e.Number, e.Loss, weighted.Epochs[i].Loss)
				}
			}
			if muted.Dev.Classification != plain.Dev.Classification {
				t.Errorf("with no weight it scores %+v, not %+v", muted.Dev.Classification, plain.Dev.Classification)
			}
			// The tiny encoder is random, and so knows much less than the counts.
			with := weighted.Dev.Classification.F1()
			without := plain.Dev.Classification.F1()
			if with < without+0.1 {
				t.Errorf("F1 is %v with the prior, and %v without", with, without)
			}
			got := must(load(t, h, job.Out).Evaluate(t.Context(), job.Dev...))(t)
			if !reflect.DeepEqual(got, weighted.Dev) {
				t.Errorf("the loaded model scores %+v, not %+v", got, weighted.Dev)
			}
		})
	}
}

func TestAnExplanationShowsThePriorsPart(t *testing.T) {
	h := inProcess()
	job := presetJob(t, h, "s2jdn", "training.epochs=1", "discriminator.plugin=joint")
	must(h.Train(t.Context(), job))(t)
	checked := 0
	for _, e := range must(load(t, h, job.Out).Explain(t.Context(), job.Train[0], Focus{All: true}))(t) {
		counts := e.Counts[0].Types
		if len(counts) != 1 || counts[0].Type != "" || e.WithoutStatistics.Label != "O" {
			continue
		}
		encoder, prior := e.Margin.Sources[0], e.Margin.Sources[1]
		addsUp := math.Abs(encoder.Value+prior.Value-e.Margin.Value) <= 1e-4
		if prior.Value <= 0 || e.Leading[0].Score <= e.WithoutStatistics.Score || !addsUp {
			t.Errorf("%s was never a trigger, but has %+v, and %+v without the statistics",
				e.Text, e.Margin, e.WithoutStatistics)
		}
		checked++
	}
	if checked < 5 {
		t.Errorf("only %d words were checked", checked)
	}
}

func TestOpenEpochsAreChosenAndRecorded(t *testing.T) {
	h := inProcess()
	job := presetJob(t, h, "bert", "training.epochs=0")
	job.Train = job.Train[:3]
	if result := must(h.Train(t.Context(), job))(t); len(result.Epochs) != 20 || result.ChosenEpochs != 20 {
		t.Errorf("it took %d epochs, and chose %d", len(result.Epochs), result.ChosenEpochs)
	}
}
