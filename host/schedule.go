package host

import (
	"cmp"

	"github.com/evoke-nlp/evoke/host/pipeline"
)

// epochsFor returns the epochs for a training set of so many sentences. An encoder needs some
// hundreds of steps whatever the size of the set, so a small one is read more often.
func epochsFor(sentences int) int {
	const sentencesRead, fewest, most = 8000, 4, 20
	return min(max((sentencesRead+sentences/2)/sentences, fewest), most)
}

// Settled returns a pipeline's training settings, with the epochs that were chosen if it left them open.
func (r *Result) Settled(t pipeline.Training) pipeline.Training {
	t.Epochs = cmp.Or(t.Epochs, r.ChosenEpochs)
	return t
}

// rate returns the learning rate when a share of the planned training is done.
func rate(t pipeline.Training, progress float64) float64 {
	switch {
	case progress < t.Warmup:
		return t.LearningRate * progress / t.Warmup
	case t.Schedule == "linear":
		return t.LearningRate * (1 - progress) / (1 - t.Warmup)
	}
	return t.LearningRate
}
