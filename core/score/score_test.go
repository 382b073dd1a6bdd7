package score

import (
	"encoding/json"
	"testing"

	"github.com/evoke-nlp/evoke/core"
)

func TestASpanWithTwoTypesIsOneSpanAndTwoTriggers(t *testing.T) {
	var s Scores
	s.Add([]core.Trigger{{Start: 0, End: 4, Type: "Attack"}, {Start: 0, End: 4, Type: "Die"}, {Start: 5, End: 9, Type: "Die"}},
		[]core.Trigger{{Start: 0, End: 4, Type: "Die"}, {Start: 0, End: 4, Type: "Die"}, {Start: 5, End: 8, Type: "Die"}})
	s.Add([]core.Trigger{{Start: 5, End: 8, Type: "Die"}}, []core.Trigger{{Start: 5, End: 8, Type: "Meet"}})
	if s.Identification != (Counts{3, 3, 2}) || s.Classification != (Counts{4, 3, 1}) || s.Types["Die"] != (Counts{3, 2, 1}) || s.Types["Meet"] != (Counts{0, 1, 0}) {
		t.Errorf("got %+v", s)
	}
}

func TestJSONHasTheRates(t *testing.T) {
	got, err := json.Marshal([]Counts{{Gold: 4, Predicted: 1, Correct: 1}, {}})
	const want = `[{"precision":1,"recall":0.25,"f1":0.4,"gold":4,"predicted":1,"correct":1},{"precision":0,"recall":0,"f1":0,"gold":0,"predicted":0,"correct":0}]`
	if string(got) != want || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestByWordGivesCreditForPartOfATrigger(t *testing.T) {
	const text = "They opened fire, antiangiogenic"
	gold := []core.Document{{Text: text, Triggers: []core.Trigger{{Start: 5, End: 16, Type: "Attack"}, {Start: 22, End: 32, Type: "Grow"}}}}
	predicted := []core.Document{{Text: text, Triggers: []core.Trigger{{Start: 12, End: 17, Type: "Attack"}, {Start: 18, End: 32, Type: "Attack"}}}}
	if s := Documents(ByWord(gold), ByWord(predicted)); s.Identification != (Counts{3, 3, 2}) || s.Classification != (Counts{3, 3, 1}) {
		t.Errorf("got %+v", s)
	}
}
