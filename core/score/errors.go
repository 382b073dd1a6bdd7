package score

import (
	"cmp"
	"maps"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
)

// An Error is a span whose gold and predicted types differ. Gold is empty for a false
// positive, and Predicted for a false negative.
type Error struct {
	Document  string `json:"id"`
	Start     int    `json:"start"`
	End       int    `json:"end"`
	Gold      string `json:"gold"`
	Predicted string `json:"predicted"`
	// Before, Text and After are its sentence.
	Before string `json:"before"`
	Text   string `json:"text"`
	After  string `json:"after"`
}

// Errors lists in order how each predicted document differs from the gold one at the
// same index. Their triggers must be tidy.
func Errors(gold, predicted []core.Document) []Error {
	const contextWords = 25
	errs := []Error{}
	for i, d := range gold {
		spans := unmatchedTypes(d.Triggers, predicted[i].Triggers)
		around := segment.Contexts(d, contextWords)
		for _, span := range slices.SortedFunc(maps.Keys(spans), inTextOrder) {
			s := spans[span]
			for k := range max(len(s.gold), len(s.predicted)) {
				e := Error{
					Document:  d.ID,
					Start:     span.Start,
					End:       span.End,
					Gold:      nth(s.gold, k),
					Predicted: nth(s.predicted, k),
					Text:      s.text,
				}
				e.Before, e.After = around(span.Start, span.End)
				errs = append(errs, e)
			}
		}
	}
	return errs
}

func inTextOrder(a, b core.Span) int { return cmp.Or(a.Start-b.Start, a.End-b.End) }

// unmatched holds the types that only one side gives to a span.
type unmatched struct {
	text            string
	gold, predicted []string
}

// unmatchedTypes returns, for each span with a trigger, the types that are left once equal ones are paired off.
func unmatchedTypes(gold, predicted []core.Trigger) map[core.Span]unmatched {
	spans := map[core.Span]unmatched{}
	for _, t := range gold {
		span := core.Span{Start: t.Start, End: t.End}
		spans[span] = unmatched{text: t.Text, gold: append(spans[span].gold, t.Type)}
	}
	for _, t := range predicted {
		span := core.Span{Start: t.Start, End: t.End}
		s := spans[span]
		s.text = t.Text
		if at := slices.Index(s.gold, t.Type); at >= 0 {
			s.gold = slices.Delete(s.gold, at, at+1)
		} else {
			s.predicted = append(s.predicted, t.Type)
		}
		spans[span] = s
	}
	return spans
}

func nth(types []string, n int) string {
	if n < len(types) {
		return types[n]
	}
	return ""
}

// A Confusion counts the errors with one gold and one predicted type.
type Confusion struct {
	Gold      string `json:"gold"`
	Predicted string `json:"predicted"`
	Count     int    `json:"count"`
}

// Confusions counts errors, the commonest first.
func Confusions(errs []Error) []Confusion {
	counts := map[[2]string]int{}
	for _, e := range errs {
		counts[[2]string{e.Gold, e.Predicted}]++
	}
	confusions := []Confusion{}
	for pair, n := range counts {
		confusions = append(confusions, Confusion{pair[0], pair[1], n})
	}
	slices.SortFunc(confusions, func(a, b Confusion) int {
		return cmp.Or(b.Count-a.Count, cmp.Compare(a.Gold, b.Gold), cmp.Compare(a.Predicted, b.Predicted))
	})
	return confusions
}
