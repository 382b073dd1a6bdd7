package conformance

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// These are the samples and the checks for a finder of arguments.

var schema = core.Schema{
	Roles:      map[string][]string{"Attack": {"Attacker", "Target"}, "Die": {"Victim"}},
	Attributes: map[string][]string{"negated": {core.True}},
}

// withGoldEvents makes an event of each target. The word before it is its first role. The words
// after an attack are its target, and a death at the end of a sentence is negated.
func withGoldEvents(sentences []core.Sentence) {
	for i := range sentences {
		s := &sentences[i]
		for _, trigger := range s.Targets {
			roles := schema.Roles[types[trigger.Type-1]]
			e := core.Event{Trigger: trigger}
			e.Arguments = []core.TokenArgument{{Start: trigger.Start - 1, End: trigger.Start, Role: roles[0], Score: 1}}
			if end := min(trigger.End+2, len(s.Tokens)); len(roles) > 1 {
				target := core.TokenArgument{Start: trigger.End, End: end, Role: roles[1], Score: 1}
				e.Arguments = append(e.Arguments, target)
			} else if trigger.End+1 >= len(s.Tokens) {
				e.Attributes.Set("negated", core.True)
			}
			s.Events = append(s.Events, e)
		}
	}
}

// triggerWords gives the type of the words that are triggers in new sentences.
var triggerWords = map[string]int{"Attack": 1, "attacked": 1, "fired": 1, "killing": 2, "died": 2}

// withTriggers gives new sentences the triggers whose arguments are asked for.
func withTriggers(sentences []core.Sentence) {
	for i := range sentences {
		s := &sentences[i]
		for word, token := range s.Tokens {
			if eventType := triggerWords[token.Text]; eventType > 0 {
				trigger := core.TokenSpan{Start: word, End: word + 1, Type: eventType, Score: 1}
				s.Events = append(s.Events, core.Event{Trigger: trigger})
			}
		}
	}
}

func findsArguments(t *trial) bool { return t.Description.Kind == core.KindArguments }

// events returns the checked answer for some sentences.
func (t *trial) events(sentences []core.Sentence) ([][]core.Event, error) {
	batch := &core.Batch{Sentences: slices.Clone(sentences)}
	for i, s := range sentences {
		batch.Sentences[i].Events = nil
		for _, e := range s.Events {
			batch.Sentences[i].Events = append(batch.Sentences[i].Events, core.Event{Trigger: e.Trigger})
		}
	}
	events, err := t.component.(core.ArgumentFinder).FindArguments(t.ctx, batch, t.blocks(batch))
	if err != nil {
		return nil, err
	}
	return events, schema.CheckEvents(events, sentences)
}

// freshArguments returns those that each event of the new sentences gets.
func (t *trial) freshArguments() (byEvent [][]core.TokenArgument, err error) {
	events, err := t.events(t.fresh)
	for _, e := range slices.Concat(events...) {
		byEvent = append(byEvent, e.Arguments)
	}
	return byEvent, err
}

func byPlaceAndRole(a, b core.TokenArgument) int {
	return cmp.Or(a.Start-b.Start, a.End-b.End, cmp.Compare(a.Role, b.Role))
}

func (t *trial) argumentAnswers(batch *core.Batch) ([]answer, error) {
	events, err := t.events(batch.Sentences)
	if err != nil {
		return nil, err
	}
	hash := func(text string) int32 { return int32(crc32.ChecksumIEEE([]byte(text))) }
	all := make([]answer, len(events))
	for i := range all {
		for k, e := range events[i] {
			for _, a := range slices.SortedFunc(slices.Values(e.Arguments), byPlaceAndRole) {
				all[i].exact = append(all[i].exact, int32(k), int32(a.Start), int32(a.End), hash(a.Role))
				all[i].values = append(all[i].values, a.Score)
			}
			for name, value := range e.Attributes.Held() {
				all[i].exact = append(all[i].exact, int32(k), hash(name), hash(value))
			}
		}
	}
	return all, nil
}

func (t *trial) arguments() error {
	if err := t.train(); err != nil {
		return err
	}
	byEvent, err := t.freshArguments()
	if err != nil {
		return err
	}
	if len(slices.Concat(byEvent...)) == 0 {
		return note("it found no argument in the kit's sentences, so the other checks saw none")
	}
	for _, arguments := range byEvent {
		sorted := slices.SortedFunc(slices.Values(arguments), byPlaceAndRole)
		for i := 1; i < len(sorted); i++ {
			if a := sorted[i]; byPlaceAndRole(sorted[i-1], a) == 0 {
				return fmt.Errorf("it gave the %s from token %d to %d twice", a.Role, a.Start, a.End)
			}
		}
	}
	return nil
}

// noEvents checks a batch in which no sentence has a trigger, as is common where events are sparse.
func (t *trial) noEvents() error {
	quiet := document(t.Description, 0, "Nobody knew why .", "It rained .")
	if err := t.runOn(quiet); err != nil || !t.learns() {
		return err
	}
	batch := &core.Batch{Sentences: quiet, Training: true}
	report, err := t.step(batch, t.blocks(batch), look)
	if err == nil && report.Loss != 0 {
		return errors.New("it has a loss on sentences with no trigger")
	}
	return err
}
