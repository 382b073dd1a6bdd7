package core

import (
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
	property.Check(t, func(t *rapid.T) {
		triggers := rapid.SliceOfDistinct(rapid.Custom(func(t *rapid.T) Trigger {
			start := rapid.IntRange(0, 20).Draw(t, "start")
			return Trigger{Start: start, End: start + rapid.IntRange(1, 8).Draw(t, "length"), Type: rapid.SampledFrom([]string{"A", "B", "C"}).Draw(t, "type")}
		}), rapid.ID).Draw(t, "triggers")
		sentences := []Sentence{{Tokens: tokensOf(10)}}
		back := types.Encode(sentences, triggers)
		var predictions []Prediction
		for _, label := range sentences[0].Labels {
			predictions = append(predictions, Prediction{Label: label})
		}
		back = append(back, types.Decode(sentences[0].Tokens, predictions)...)
		if len(back) != len(triggers) || slices.ContainsFunc(triggers, func(x Trigger) bool { return !slices.Contains(back, x) }) {
			t.Fatalf("got %v", back)
		}
	})
}

func TestOfOverlappingTriggersTheEarliestAndLongestWins(t *testing.T) {
	sentences := []Sentence{{Tokens: tokensOf(4)}}
	Types{"A", "B"}.Encode(sentences, []Trigger{{Start: 3, End: 8, Type: "A"}, {Start: 0, End: 2, Type: "A"}, {Start: 0, End: 5, Type: "B"}, {Start: 6, End: 8, Type: "B"}})
	if want := []Label{Begin(2), Inside(2), Begin(2), Outside}; !slices.Equal(sentences[0].Labels, want) {
		t.Errorf("got %v, want %v", sentences[0].Labels, want)
	}
}

func TestAnILabelThatContinuesNothingStartsATrigger(t *testing.T) {
	got := Types{"A", "B"}.Decode(tokensOf(3), []Prediction{{Inside(1), 1}, {Inside(1), 0.5}, {Inside(2), 1}})
	if want := []Trigger{{Start: 0, End: 5, Type: "A", Score: 0.5}, {Start: 6, End: 8, Type: "B", Score: 1}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
