package analysis

import (
	"cmp"
	"maps"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
)

// contextWords is how much of a long sentence stands on each side of a disagreement.
const contextWords = 60

func disagreements(gold []core.Document, systems [][]core.Document) []Disagreement {
	found := []Disagreement{}
	for i, d := range gold {
		spans := map[core.Span]*Disagreement{}
		at := func(t core.Trigger) *Disagreement {
			span := core.Span{Start: t.Start, End: t.End}
			if spans[span] == nil {
				spans[span] = &Disagreement{
					Document:  d.ID,
					Text:      t.Text,
					Gold:      []string{},
					Predicted: slices.Repeat([][]string{{}}, len(systems)),
				}
			}
			return spans[span]
		}
		for _, t := range d.Triggers {
			at(t).Gold = append(at(t).Gold, t.Type)
		}
		for s, docs := range systems {
			for _, t := range docs[i].Triggers {
				at(t).Predicted[s] = append(at(t).Predicted[s], t.Type)
			}
		}
		around := segment.Contexts(d, contextWords)
		byPosition := func(a, b core.Span) int { return cmp.Or(a.Start-b.Start, a.End-b.End) }
		for _, span := range slices.SortedFunc(maps.Keys(spans), byPosition) {
			x := spans[span]
			differs := func(types []string) bool { return !slices.Equal(types, x.Predicted[0]) }
			if slices.ContainsFunc(x.Predicted, differs) {
				x.Before, x.After = around(span.Start, span.End)
				found = append(found, *x)
			}
		}
	}
	return found
}
