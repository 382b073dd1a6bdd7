package store

import (
	"cmp"

	"github.com/evoke-nlp/evoke/core/overlap"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

// An Epoch is the record of one pass over the training set.
type Epoch struct {
	Number int     `json:"epoch"`
	Loss   float64 `json:"loss"` // the mean over its steps
	// Identification and Classification are on the dev set, if there is one.
	Identification score.Counts `json:"identification"`
	Classification score.Counts `json:"classification"`
	// Events is their headline on the dev set, if the pipeline finds arguments.
	Events score.Counts `json:"events,omitzero"`
	// Best says that no earlier epoch was as good.
	Best bool `json:"best"`
	// Seconds is the time that its steps took. A model does not record it, so that the
	// same run gives the same files.
	Seconds float64 `json:"-"`
}

// Sizes count what a model was trained on.
type Sizes struct {
	Sentences int `json:"sentences"`
	Words     int `json:"words"`
	Triggers  int `json:"triggers"`
}

// A Result tells how training went.
type Result struct {
	// Data is nil for a model that is older than this record, or had no training set.
	Data *Sizes `json:"data,omitempty"`
	// Epochs is empty for a pipeline that does not train by gradient.
	Epochs    []Epoch `json:"epochs,omitempty"`
	BestEpoch int     `json:"best_epoch,omitempty"`
	// ChosenEpochs is the limit on epochs that training chose, if the pipeline set none.
	ChosenEpochs int `json:"chosen_epochs,omitempty"`
	// Dev is the kept model's score, or nil if there was no dev set.
	Dev *score.Scores `json:"dev,omitempty"`
	// Overlap says how much of the dev set is also in the training set. It is nil if none is.
	Overlap *overlap.Result `json:"overlap,omitempty"`
	// Calibration was fitted on dev. It is nil if that had too few predictions, or there was none.
	Calibration *score.Calibration `json:"calibration,omitempty"`
}

// Settled returns a pipeline's training settings, with the epochs that were chosen if it left them open.
func (r *Result) Settled(t pipeline.Training) pipeline.Training {
	t.Epochs = cmp.Or(t.Epochs, r.ChosenEpochs)
	return t
}
