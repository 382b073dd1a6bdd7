package trainer

import (
	"context"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/score"
)

// sampleTriggers is about how many training triggers are tagged to see whether anything has been learnt.
const sampleTriggers = 50

// checkLearnt tells the user if the model gets no trigger right: on dev or, with none, on its own training text.
func (r *Run) checkLearnt(ctx context.Context) error {
	if r.Result.Dev != nil && r.Result.Dev.Classification.Correct > 0 {
		return nil
	}
	var sample []core.Document
	for _, d := range r.Data.train {
		if len(d.Triggers) > 0 && CountTriggers(sample) < sampleTriggers {
			sample = append(sample, d)
		}
	}
	tagged, err := r.Pipeline.Tag(ctx, sample)
	if err != nil {
		return err
	}
	fitsTraining := len(sample) == 0 || score.Documents(sample, tagged).Classification.Correct > 0
	switch {
	case !fitsTraining:
		core.Say(ctx, "warning: the model has learnt nothing: it gets no trigger right, even in its training text. "+
			"Give it more labelled text or more epochs, or remove any learning_rate that you have set")
	case r.Result.Dev != nil:
		core.Say(ctx, "warning: the model has learnt nothing that holds on dev, where it gets no trigger right. "+
			"Give it more labelled text, and see whether dev has the same types with: evoke inspect TRAIN DEV")
	}
	return nil
}
