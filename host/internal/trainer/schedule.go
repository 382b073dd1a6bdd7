package trainer

import (
	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

// epochsFor returns the default number of epochs for a training set of that many sentences. An encoder
// needs some hundreds of steps whatever the size of the set, so a small set gets more epochs.
func epochsFor(sentences int) int {
	const (
		sentencesRead = 12000 // over all epochs
		fewest        = 4
		most          = 20
	)
	return min(max((sentencesRead+sentences/2)/sentences, fewest), most)
}

// cautiousRate is for a plugin that knows no rate of its own, where the pipeline sets none.
// It does no harm to a pretrained encoder.
const cautiousRate = 5e-5

// stepAt returns the optimizer's step when a share of the planned training is done.
func stepAt(t pipeline.Training, progress float64) core.Step {
	scheduled := func(peak float64) float64 {
		switch {
		case progress < t.Warmup:
			return peak * progress / t.Warmup
		case t.Schedule == "linear":
			return peak * (1 - progress) / (1 - t.Warmup)
		}
		return peak
	}
	step := core.Step{Rate: scheduled(t.LearningRate), WeightDecay: t.WeightDecay, Scale: 1}
	if t.LearningRate == 0 {
		step.Rate = scheduled(cautiousRate)
		step.OwnRate = scheduled(1)
	}
	return step
}
