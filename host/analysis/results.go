// Package analysis turns an experiment's finished runs into scores, analyses and verdicts.
// Rates run from 0 to 1.
package analysis

import (
	"github.com/evoke-nlp/evoke/core/overlap"
	"github.com/evoke-nlp/evoke/host/experiment"
)

// Results is all that an experiment has found.
type Results struct {
	Title string `json:"title"`
	// Evoke is the version that made the analysis. Each run names its own.
	Evoke     string `json:"evoke"`
	RareBelow int    `json:"rare_below"`
	// Missing holds the labels of the runs that have not finished.
	Missing  []string   `json:"missing"`
	Datasets []*Dataset `json:"datasets"`
}

// A Dataset holds the results on one corpus, with one fraction of its training set.
type Dataset struct {
	Name     string  `json:"name"`
	Corpus   string  `json:"corpus"`
	Fraction float64 `json:"fraction"`
	// ScoredOn is "test", "dev" or "cross-validation".
	ScoredOn string `json:"scored_on"`
	ByWord   bool   `json:"by_word"`
	// Documents counts the scored documents, or the blocks that stand in for them.
	Documents int                    `json:"documents"`
	Checksums []experiment.Checksums `json:"checksums"` // by fold
	// Overlaps holds the text that its splits share.
	Overlaps []overlap.Result `json:"overlaps"`
	// FromRoot says that the experiment names a corpus's root as train, and only its train split was trained on.
	FromRoot bool `json:"from_root,omitempty"`
	// Sizes counts, for each [Measure], the gold triggers, the words or the swaps that it is over.
	Sizes map[string]int `json:"sizes"`
	// Types counts the gold triggers.
	Types map[string]int `json:"types"`
	// Ambiguity counts the training words that are ever in a trigger, by whether they had
	// 1, 2, 3 or more types, Other included.
	Ambiguity   [4]int        `json:"types_per_trigger_word"`
	Systems     []*System     `json:"pipelines"`
	Comparisons []*Comparison `json:"comparisons"`
	// Disagreements holds the corpus's text, and so is no part of the JSON.
	Disagreements []Disagreement `json:"-"`
}

// A System is one pipeline's results on a dataset, or those of another system's predictions.
type System struct {
	Name string `json:"name"`
	// Imported says that it is another system's predictions, which have no Runs.
	Imported bool `json:"imported"`
	// Approximation says that its pipeline only approximates a published system.
	Approximation bool `json:"approximation,omitempty"`
	// Outdated says that its runs were made by another version of Evoke or of a plugin.
	Outdated bool `json:"outdated,omitempty"`
	// Overlaps holds what its extra_corpus and raw_text share with dev and test.
	Overlaps []overlap.Result `json:"overlaps,omitempty"`
	// Seeds counts the seeds that have finished.
	Seeds int `json:"seeds"`
	// Tried has the dev score of each setting of its grid. With no grid there is one.
	Tried []Trial `json:"tried"`
	// Undertrained counts the runs whose dev score was still rising at the end.
	Undertrained int              `json:"undertrained"`
	Measures     map[string]Score `json:"measures"`
	Types        map[string]Score `json:"types"`
	Confusions   []Confusion      `json:"confusions"`
	// Cost is the mean over its runs.
	Cost experiment.Cost `json:"cost"`
	Runs []Run           `json:"runs"`

	learns  bool
	against []string
	counts  []*seedCounts
}

// A Trial is one setting of a grid.
type Trial struct {
	Choice string `json:"choice"`
	// Dev is the mean classification F1 over the finished runs, or nil.
	Dev *float64 `json:"dev_f1"`
	// Chosen counts the folds in which it was the best. Without cross-validation there is one.
	Chosen int `json:"chosen"`
}

// A Score is a measure over seeds.
type Score struct {
	Mean float64 `json:"mean"`
	// Deviation is the standard deviation between seeds, or nil with only one.
	Deviation *float64  `json:"deviation"`
	BySeed    []float64 `json:"by_seed"`
	// Interval is the 95% interval of the mean. Only F1 has one.
	Interval *[2]float64 `json:"interval,omitempty"`
}

// A Confusion is a mean number of errors in a run. An empty type stands for no trigger.
type Confusion struct {
	Gold      string  `json:"gold"`
	Predicted string  `json:"predicted"`
	Count     float64 `json:"count"`
}

// A Run is one of the runs that a system's scores come from.
type Run struct {
	Key          string  `json:"key"`
	Fold         int     `json:"fold"` // from 1
	Choice       string  `json:"choice,omitempty"`
	F1           float64 `json:"f1"`
	Undertrained bool    `json:"undertrained"`
	BestEpoch    int     `json:"best_epoch"`
	// Curve is the dev classification F1 after each epoch.
	Curve   []float64          `json:"dev_f1_by_epoch"`
	Spec    experiment.Spec    `json:"spec"`
	Cost    experiment.Cost    `json:"cost"`
	Machine experiment.Machine `json:"machine"`
}

// A Disagreement is a span to which the systems' first runs do not all give the same types.
type Disagreement struct {
	Document string `json:"id"`
	// Before, Text and After are its sentence.
	Before string   `json:"before"`
	Text   string   `json:"text"`
	After  string   `json:"after"`
	Gold   []string `json:"gold"`
	// Predicted holds each system's types, in order.
	Predicted [][]string `json:"predicted"`
}
