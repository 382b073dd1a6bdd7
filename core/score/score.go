// Package score compares predicted triggers with gold ones, by exact span.
package score

import (
	"encoding/json"

	"github.com/evoke-nlp/evoke/core"
)

// Counts are numbers of triggers. Its rates run from 0 to 1, and are 0 where the
// divisor is.
type Counts struct {
	Gold      int `json:"gold"`
	Predicted int `json:"predicted"`
	Correct   int `json:"correct"`
}

// Precision is the share of predicted triggers that are correct.
func (c Counts) Precision() float64 { return ratio(c.Correct, c.Predicted) }

// Recall is the share of gold triggers that were predicted.
func (c Counts) Recall() float64 { return ratio(c.Correct, c.Gold) }

// F1 is the harmonic mean of precision and recall.
func (c Counts) F1() float64 { return ratio(2*c.Correct, c.Gold+c.Predicted) }

func ratio(a, b int) float64 {
	if b == 0 {
		return 0
	}
	return float64(a) / float64(b)
}

// MarshalJSON writes the rates beside the counts.
func (c Counts) MarshalJSON() ([]byte, error) {
	type counts Counts
	return json.Marshal(struct {
		Precision float64 `json:"precision"`
		Recall    float64 `json:"recall"`
		F1        float64 `json:"f1"`
		counts
	}{c.Precision(), c.Recall(), c.F1(), counts(c)})
}

// Scores are micro-averaged over the documents added. The zero value is ready to use.
type Scores struct {
	// Identification counts distinct spans.
	Identification Counts `json:"identification"`
	// Classification counts distinct pairs of span and type.
	Classification Counts `json:"classification"`
	// Types splits Classification by type.
	Types map[string]Counts `json:"types"`
}

// Documents scores each predicted document against the gold one at the same index.
func Documents(gold, predicted []core.Document) *Scores {
	s := &Scores{Types: map[string]Counts{}}
	for i := range gold {
		s.Add(gold[i].Triggers, predicted[i].Triggers)
	}
	return s
}

// Add counts the triggers of one document.
func (s *Scores) Add(gold, predicted []core.Trigger) {
	if s.Types == nil {
		s.Types = map[string]Counts{}
	}
	type sides struct{ gold, predicted int } // each 0 or 1
	type typed struct {
		span core.Span
		name string
	}
	spans, pairs := map[core.Span]sides{}, map[typed]sides{}
	for _, t := range gold {
		span := core.Span{Start: t.Start, End: t.End}
		spans[span], pairs[typed{span, t.Type}] = sides{gold: 1}, sides{gold: 1}
	}
	for _, t := range predicted {
		span := core.Span{Start: t.Start, End: t.End}
		pair := typed{span, t.Type}
		spans[span], pairs[pair] = sides{spans[span].gold, 1}, sides{pairs[pair].gold, 1}
	}
	add := func(c Counts, in sides) Counts {
		return Counts{c.Gold + in.gold, c.Predicted + in.predicted, c.Correct + in.gold*in.predicted}
	}
	for _, in := range spans {
		s.Identification = add(s.Identification, in)
	}
	for pair, in := range pairs {
		s.Classification = add(s.Classification, in)
		s.Types[pair.name] = add(s.Types[pair.name], in)
	}
}
