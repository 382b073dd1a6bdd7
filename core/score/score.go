// Package score compares predicted triggers with gold ones, by exact span.
package score

import (
	"encoding/json"

	"github.com/evoke-nlp/evoke/core"
)

// Counts are numbers of triggers, arguments or attributes. Its rates run from 0 to 1, and are 0 where the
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

// Plus returns the sum of two counts.
func (c Counts) Plus(other Counts) Counts {
	return Counts{c.Gold + other.Gold, c.Predicted + other.Predicted, c.Correct + other.Correct}
}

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
	// Events is empty unless the scores are from [System].
	Events
}

// Documents scores the triggers of each predicted document against the gold one at the same index.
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
	spanOf := func(t core.Trigger) fact { return fact{trigger: core.Span{Start: t.Start, End: t.End}} }
	for _, c := range match(gold, predicted, spanOf) {
		s.Identification = s.Identification.Plus(c)
	}
	typed := func(t core.Trigger) fact { return fact{trigger: spanOf(t).trigger, eventType: t.Type} }
	for f, c := range match(gold, predicted, typed) {
		s.Classification = s.Classification.Plus(c)
		s.Types[f.eventType] = s.Types[f.eventType].Plus(c)
	}
}

// match counts each distinct fact of the two sides once.
func match[T any](gold, predicted []T, factOf func(T) fact) map[fact]Counts {
	counts := map[fact]Counts{}
	for _, item := range gold {
		counts[factOf(item)] = Counts{Gold: 1}
	}
	for _, item := range predicted {
		inGold := counts[factOf(item)].Gold
		counts[factOf(item)] = Counts{Gold: inGold, Predicted: 1, Correct: inGold}
	}
	return counts
}

// Overall is the figure by which models are chosen: classification F1 or, if
// events are scored too, its mean with that of their [Events.Headline].
func (s *Scores) Overall() float64 {
	if events := s.Headline(); events.Gold > 0 {
		return (s.Classification.F1() + events.F1()) / 2
	}
	return s.Classification.F1()
}
