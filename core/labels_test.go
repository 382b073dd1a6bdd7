package core

import (
	"fmt"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/evoke-nlp/evoke/internal/property"
)

// tokensOf returns n words of two characters, with a space between them.
func tokensOf(n int) []Token {
	tokens := make([]Token, n)
	for i := range tokens {
		tokens[i].Span = Span{3 * i, 3*i + 2}
	}
	return tokens
}

func TestEachTriggerIsEitherLabelledOrReportedLost(t *testing.T) {
	types := Types{"A", "B"}
	spell := func(t Trigger) string { return fmt.Sprint(t) }
	property.Check(t, func(t *rapid.T) {
		triggers := rapid.SliceOfDistinct(rapid.Custom(func(t *rapid.T) Trigger {
			start := rapid.IntRange(0, 20).Draw(t, "start")
			length := rapid.IntRange(1, 8).Draw(t, "length")
			eventType := rapid.SampledFrom([]string{"A", "B", "C"}).Draw(t, "type")
			return Trigger{Start: start, End: start + length, Type: eventType}
		}), spell).Draw(t, "triggers")
		sentences := []Sentence{{Tokens: tokensOf(10)}}
		back := types.Encode(sentences, triggers)
		var predictions []Prediction
		for _, label := range sentences[0].Labels {
			predictions = append(predictions, Prediction{Label: label})
		}
		back = append(back, types.Decode(sentences[0].Tokens, predictions)...)
		missing := func(x Trigger) bool {
			return !slices.ContainsFunc(back, func(y Trigger) bool { return spell(x) == spell(y) })
		}
		if len(back) != len(triggers) || slices.ContainsFunc(triggers, missing) {
			t.Fatalf("got %v", back)
		}
	})
}

func TestOfOverlappingTriggersTheEarliestAndLongestWins(t *testing.T) {
	sentences := []Sentence{{Tokens: tokensOf(4)}}
	Types{"A", "B"}.Encode(sentences, []Trigger{
		{Start: 3, End: 8, Type: "A"},
		{Start: 0, End: 2, Type: "A"},
		{Start: 0, End: 5, Type: "B"},
		{Start: 6, End: 8, Type: "B"},
	})
	if want := []Label{Begin(2), Inside(2), Begin(2), Outside}; !reflect.DeepEqual(sentences[0].Labels, want) {
		t.Errorf("got %v, want %v", sentences[0].Labels, want)
	}
}

func TestAnILabelThatContinuesNothingStartsATrigger(t *testing.T) {
	got := Types{"A", "B"}.Decode(tokensOf(3), []Prediction{{Inside(1), 1}, {Inside(1), 0.5}, {Inside(2), 1}})
	want := []Trigger{{Start: 0, End: 5, Type: "A", Score: 0.5}, {Start: 6, End: 8, Type: "B", Score: 1}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestTriggersThatLabelsCannotExpressAreIgnored(t *testing.T) {
	tokens := []Token{{"antiviral", Span{0, 9}}, {"plays", Span{10, 15}}, {"a", Span{16, 17}}, {"role", Span{18, 22}}}
	sentences := []Sentence{{Tokens: tokens}, {Tokens: []Token{{"No", Span{23, 25}}}}}
	lost := Types{"A", "B"}.Encode(sentences, []Trigger{
		{Start: 4, End: 9, Type: "A"},
		{Start: 10, End: 17, Type: "A"},
		{Start: 10, End: 17, Type: "B", Score: 0.5},
		{Start: 16, End: 22, Type: "B"},
	})
	want := Sentence{
		Tokens:  tokens,
		Targets: []TokenSpan{{1, 3, 1, 1}, {1, 3, 2, 0.5}, {2, 4, 2, 1}},
		Labels:  []Label{0, 1, 2, 0},
		Ignored: []bool{true, false, false, true},
	}
	if !reflect.DeepEqual(sentences[0], want) || len(lost) != 3 || sentences[1].Ignored != nil {
		t.Errorf("got %+v, and lost %v", sentences, lost)
	}
}

func TestSoftLabelsFollowTheScoresOfTheTargets(t *testing.T) {
	s := Sentence{Tokens: make([]Token, 3), Targets: []TokenSpan{{0, 2, 1, 0.75}, {1, 2, 2, 0.75}}}
	Types{"A", "B"}.Soften(&s)
	want := []float32{
		0.25, 0.75, 0, 0, 0,
		0, 0, 0.5, 0.5, 0,
		1, 0, 0, 0, 0,
	}
	if !reflect.DeepEqual(s.Soft, want) {
		t.Errorf("got %v", s.Soft)
	}
}
