package score

import (
	"encoding/json"
	"testing"

	"github.com/evoke-nlp/evoke/core"
)

func typedSpan(start, end int, eventType string) core.Trigger {
	return core.Trigger{Start: start, End: end, Type: eventType}
}

func TestASpanWithTwoTypesIsOneSpanAndTwoTriggers(t *testing.T) {
	var s Scores
	gold := []core.Trigger{typedSpan(0, 4, "Attack"), typedSpan(0, 4, "Die"), typedSpan(5, 9, "Die")}
	predicted := []core.Trigger{typedSpan(0, 4, "Die"), typedSpan(0, 4, "Die"), typedSpan(5, 8, "Die")}
	s.Add(gold, predicted)
	s.Add([]core.Trigger{typedSpan(5, 8, "Die")}, []core.Trigger{typedSpan(5, 8, "Meet")})
	if s.Identification != (Counts{3, 3, 2}) || s.Classification != (Counts{4, 3, 1}) {
		t.Errorf("got %+v", s)
	}
	if s.Types["Die"] != (Counts{3, 2, 1}) || s.Types["Meet"] != (Counts{0, 1, 0}) {
		t.Errorf("got %+v", s)
	}
}

func TestJSONHasTheRates(t *testing.T) {
	got, err := json.Marshal([]Counts{{Gold: 4, Predicted: 1, Correct: 1}, {}})
	const want = `[{"precision":1,"recall":0.25,"f1":0.4,"gold":4,"predicted":1,"correct":1},` +
		`{"precision":0,"recall":0,"f1":0,"gold":0,"predicted":0,"correct":0}]`
	if string(got) != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestByWordGivesCreditForPartOfATrigger(t *testing.T) {
	byWord := func(triggers ...core.Trigger) []core.Document {
		return ByWord([]core.Document{{Text: "They opened fire, antiangiogenic", Triggers: triggers}})
	}
	gold := byWord(typedSpan(5, 16, "Attack"), typedSpan(22, 32, "Grow"))
	predicted := byWord(typedSpan(12, 17, "Attack"), typedSpan(18, 32, "Attack"))
	s := Documents(gold, predicted)
	if s.Identification != (Counts{3, 3, 2}) || s.Classification != (Counts{3, 3, 1}) {
		t.Errorf("got %+v", s)
	}
}
