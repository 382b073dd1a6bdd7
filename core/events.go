package core

import (
	"fmt"
	"maps"
	"slices"
	"sort"
)

// An Event is a trigger within one sentence, with its arguments there and its attributes.
type Event struct {
	Trigger   TokenSpan
	Arguments []TokenArgument
	// Attributes has only those that are held.
	Attributes Attributes
}

// A TokenArgument is an argument within one sentence, gold or predicted.
type TokenArgument struct {
	// Start and End count the sentence's tokens from 0, and End is excluded.
	Start, End int
	Role       string
	// Score is the probability that it has the role, given the trigger. It is 1 for a gold argument.
	Score float32
}

// Touched returns the range of the sentence's tokens that a span overlaps. It is empty if there are none.
func (s *Sentence) Touched(span Span) (start, end int) {
	start = sort.Search(len(s.Tokens), func(i int) bool { return s.Tokens[i].End > span.Start })
	end = sort.Search(len(s.Tokens), func(i int) bool { return s.Tokens[i].Start >= span.End })
	return start, max(start, end)
}

// EventsIn returns an event for each of a document's tidy triggers that starts in the sentence and has one
// of the types, and that trigger's index. A span gets the tokens of the sentence that it touches. An
// argument that touches none is left out.
func (ts Types) EventsIn(s *Sentence, triggers []Trigger) (events []Event, indices []int) {
	first := sort.Search(len(triggers), func(i int) bool { return triggers[i].Start >= s.Tokens[0].Start })
	for i := first; i < len(triggers) && triggers[i].Start < s.Tokens[len(s.Tokens)-1].End; i++ {
		t := triggers[i]
		index, known := slices.BinarySearch(ts, t.Type)
		start, end := s.Touched(Span{t.Start, t.End})
		if !known || start == end {
			continue
		}
		e := Event{Trigger: TokenSpan{Start: start, End: end, Type: index + 1, Score: 1}}
		for _, a := range t.Arguments {
			start, end := s.Touched(Span{a.Start, a.End})
			argument := TokenArgument{Start: start, End: end, Role: a.Role, Score: 1}
			if start < end && !slices.Contains(e.Arguments, argument) {
				e.Arguments = append(e.Arguments, argument)
			}
		}
		for name, value := range t.Attributes.Held() {
			e.Attributes.Set(name, value)
		}
		events = append(events, e)
		indices = append(indices, i)
	}
	return events, indices
}

// Complete returns a trigger with the event's arguments, which have no Text yet, and its attributes.
func (e Event) Complete(t Trigger, tokens []Token) Trigger {
	t = t.Bare()
	for _, a := range e.Arguments {
		start, end := tokens[a.Start].Start, tokens[a.End-1].End
		t.Arguments = append(t.Arguments, Argument{Start: start, End: end, Role: a.Role, Score: float64(a.Score)})
	}
	slices.SortStableFunc(t.Arguments, compareArguments)
	if len(e.Attributes) > 0 {
		t.Attributes = maps.Clone(e.Attributes)
	}
	return t
}

// CheckEvents reports how the events fail to be the sentences' own, with arguments and attributes of the schema.
func (s Schema) CheckEvents(events [][]Event, sentences []Sentence) error {
	if len(events) != len(sentences) {
		return fmt.Errorf("it gave events for %d sentences of %d", len(events), len(sentences))
	}
	roles := s.RoleNames()
	for i, sentence := range sentences {
		sameTrigger := func(a, b Event) bool { return a.Trigger == b.Trigger }
		if !slices.EqualFunc(events[i], sentence.Events, sameTrigger) {
			return fmt.Errorf("it gave %d events for a sentence with %d, or changed their triggers or their order",
				len(events[i]), len(sentence.Events))
		}
		for _, e := range events[i] {
			if err := s.checkEvent(e, roles, len(sentence.Tokens)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s Schema) checkEvent(e Event, roles []string, tokens int) error {
	for _, a := range e.Arguments {
		if a.Start < 0 || a.End <= a.Start || a.End > tokens {
			return fmt.Errorf("it gave an argument from token %d to %d, in a sentence of %d; the end is excluded",
				a.Start, a.End, tokens)
		}
		if _, known := slices.BinarySearch(roles, a.Role); !known || !isProbability(a.Score) {
			return fmt.Errorf("it gave the role %.60q with score %v; "+
				"roles are those of the setting's schema, and scores run from 0 to 1", a.Role, a.Score)
		}
	}
	for name, value := range e.Attributes {
		if !slices.Contains(s.Attributes[name], value) {
			return fmt.Errorf("it gave the attribute %.60q the value %.60q, which the setting's schema lacks",
				name, value)
		}
	}
	return nil
}
