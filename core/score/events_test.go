package score

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/evoke-nlp/evoke/core"
)

func event(start int, eventType string, arguments ...core.Argument) core.Trigger {
	return core.Trigger{Start: start, End: start + 1, Type: eventType, Arguments: arguments}
}

func argument(start int, role string) core.Argument {
	return core.Argument{Start: start, End: start + 2, Role: role}
}

// TextEE compares sets: of (type, span) for identification, of (type, span, role) for
// classification, and of (trigger, type, span, role) for attached classification.
func TestArgumentsAreScoredAsInTextEE(t *testing.T) {
	gold := []core.Trigger{
		event(0, "Die", argument(10, "Victim"), argument(20, "Place")),
		event(1, "Die", argument(10, "Victim"), argument(30, "Victim")), // the first counts once unless attached
		event(2, "Attack", argument(20, "Place"), argument(20, "Target")),
	}
	predicted := []core.Trigger{
		event(0, "Die", argument(10, "Victim"), // right by all three
			argument(30, "Victim"), // on the wrong trigger
			argument(20, "Agent")), // in the wrong role
		event(2, "Meet", argument(20, "Place")), // of the wrong type
		event(5, "Attack", argument(20, "Target"), argument(21, "Place")),
	}
	var got Events
	got.Add(gold, predicted)
	want := &Arguments{
		Identification: Counts{Gold: 4, Predicted: 6, Correct: 4},
		Classification: Counts{Gold: 5, Predicted: 6, Correct: 3},
		Attached:       Counts{Gold: 6, Predicted: 6, Correct: 1},
		Roles: map[string]Counts{
			"Victim": {Gold: 3, Predicted: 2, Correct: 1}, "Place": {Gold: 2, Predicted: 2},
			"Target": {Gold: 1, Predicted: 1}, "Agent": {Predicted: 1},
		},
	}
	if diff := cmp.Diff(want, got.Arguments); diff != "" {
		t.Error(diff)
	}
}

func TestAnAttributeNeedsItsTriggerAndItsValue(t *testing.T) {
	with := func(start int, attributes core.Attributes) core.Trigger {
		return core.Trigger{Start: start, End: start + 1, Type: "Die", Attributes: attributes}
	}
	var got Events
	got.Add(
		[]core.Trigger{with(0, core.Attributes{"negated": core.True, "realis": "other"}),
			with(1, core.Attributes{"negated": core.False, "realis": "actual"})},
		[]core.Trigger{with(0, core.Attributes{"negated": core.True, "realis": "actual"}),
			with(1, core.Attributes{"realis": "Actual"}), with(2, core.Attributes{"negated": core.True})})
	want := Events{Attributes: map[string]Counts{
		"negated": {Gold: 1, Predicted: 2, Correct: 1}, "realis": {Gold: 2, Predicted: 2, Correct: 1},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestArgumentsFollowTheirTextIntoAnotherSpacing(t *testing.T) {
	gold := []core.Document{{Text: "Two men died."}}
	victim := core.Argument{Start: 1, End: 9, Role: "Victim"}
	died := core.Trigger{Start: 11, End: 15, Type: "Die", Arguments: []core.Argument{victim}}
	predicted := []core.Document{{Text: " Two  men\n died .", Triggers: []core.Trigger{died}}}
	aligned, err := Align(t.Context(), gold, predicted)
	if err != nil {
		t.Fatal(err)
	}
	if got := aligned[0].Triggers[0].Arguments[0]; got != (core.Argument{End: 7, Text: "Two men", Role: "Victim"}) {
		t.Errorf("got %+v", got)
	}
}
