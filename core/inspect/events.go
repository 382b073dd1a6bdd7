package inspect

import (
	"maps"
	"slices"
	"sort"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/score"
)

// An EventSummary describes the arguments and attributes of one split.
type EventSummary struct {
	// Events and Arguments count as the files do: also those that repeat a trigger, or an argument of one.
	Events    int `json:"events"`
	Arguments int `json:"arguments"`
	// DistinctArguments counts those that are learnt and scored, and so does the rest.
	DistinctArguments int            `json:"distinct_arguments"`
	Roles             map[string]int `json:"roles"`
	// Attributes counts the triggers that hold each value of each attribute.
	Attributes map[string]map[string]int `json:"attributes"`

	// Nested counts the arguments that overlap another of their trigger, and AreEvents those that are a trigger.
	Nested    int `json:"overlapping_arguments"`
	AreEvents int `json:"arguments_that_are_triggers"`
	// The arguments that no model can find exactly, by cause.
	BeyondSentence Finding `json:"arguments_beyond_the_sentence"`
	WithinWord     Finding `json:"arguments_with_part_of_a_word"`
	// ArgumentCeiling is the attached F1 of the others, from 0 to 1.
	ArgumentCeiling float64 `json:"ceiling_argument_f1"`
	// NewRoles are those that the first split lacks.
	NewRoles []string `json:"roles_missing_from_training"`
}

func (s *EventSummary) addEvents(d core.Document, sentences []core.Sentence) {
	s.Events += len(d.Triggers) + d.Merged.Events
	s.Arguments += d.Merged.Arguments
	isTrigger := map[core.Span]bool{}
	for _, t := range d.Triggers {
		isTrigger[core.Span{Start: t.Start, End: t.End}] = true
	}
	for _, t := range d.Triggers {
		for name, value := range t.Attributes.Held() {
			if s.Attributes[name] == nil {
				s.Attributes[name] = map[string]int{}
			}
			s.Attributes[name][value]++
		}
		home := sort.Search(len(sentences), func(i int) bool { return sentences[i].Tokens[0].Start > t.Start }) - 1
		reached := 0
		for i, a := range t.Arguments {
			s.Arguments++
			s.DistinctArguments++
			s.Roles[a.Role]++
			if isTrigger[core.Span{Start: a.Start, End: a.End}] {
				s.AreEvents++
			}
			if a.Start < reached || i+1 < len(t.Arguments) && t.Arguments[i+1].Start < a.End {
				s.Nested++
			}
			reached = max(reached, a.End)
			if home < 0 {
				s.BeyondSentence.add(d, a.Text)
			} else {
				s.checkFit(d, a, &sentences[home])
			}
		}
	}
}

// checkFit notes an argument that is not whole words of its trigger's sentence.
func (s *EventSummary) checkFit(d core.Document, a core.Argument, sentence *core.Sentence) {
	tokens := sentence.Tokens
	start, end := sentence.Touched(core.Span{Start: a.Start, End: a.End})
	switch {
	case a.Start < tokens[0].Start || a.End > tokens[len(tokens)-1].End:
		s.BeyondSentence.add(d, a.Text)
	case start == end || tokens[start].Start != a.Start || tokens[end-1].End != a.End:
		s.WithinWord.add(d, a.Text)
	}
}

func (s *EventSummary) compareEvents(train *EventSummary) {
	kept := s.DistinctArguments - s.BeyondSentence.Count - s.WithinWord.Count
	s.ArgumentCeiling = score.Counts{Gold: s.DistinctArguments, Predicted: kept, Correct: kept}.F1()
	s.NewRoles = []string{}
	for _, role := range slices.Sorted(maps.Keys(s.Roles)) {
		if train.Roles[role] == 0 {
			s.NewRoles = append(s.NewRoles, role)
		}
	}
}
