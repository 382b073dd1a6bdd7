package statistics

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/tiny"
	"github.com/evoke-nlp/evoke/sdk"
)

func TestLookedUpRowsEqualComputedOnesAfterEachStep(t *testing.T) {
	var s core.Sentence
	for i := range 500 {
		s.Tokens = append(s.Tokens, core.Token{Text: fmt.Sprint("w", i%(2*pageWords))})
		s.Labels = append(s.Labels, core.Label(i%3))
	}
	options := map[string]any{"model": tiny.Path("bert"), "width": 4, "training_counts": "all"}
	x, err := sdk.Configure[statistics](options)
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	check(err)
	check(x.Fit(t.Context(), core.Setting{Types: core.Types{"A"}}, &core.TrainingSet{Sentences: []core.Sentence{s}}))
	text := &core.Batch{Sentences: []core.Sentence{{Tokens: append(s.Tokens[100:300:300], core.Token{Text: "unseen"})}}}
	near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-6 }
	for range 2 {
		got, err := x.Extract(t.Context(), text)
		check(err)
		want, err := x.compute(text)
		check(err)
		sameRows := slices.Equal(got.Known, want.Known) && slices.EqualFunc(got.Values, want.Values, near)
		if len(x.pages) != 3 || !sameRows {
			t.Fatalf("the rows differ, with %d pages", len(x.pages))
		}
		block, err := x.Extract(t.Context(), &core.Batch{Sentences: []core.Sentence{s}, Training: true})
		check(err)
		_, err = x.Backward(t.Context(), block.Values)
		check(err)
		check(x.Step(t.Context(), core.Step{Rate: 0.1, Scale: 1}))
	}
}
