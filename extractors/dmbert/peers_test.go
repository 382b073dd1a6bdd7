//go:build peers

package dmbert

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/internal/peer"
)

func TestHiddenStatesEqualTransformers(t *testing.T) {
	texts := []string{
		"An officer was killed today .", "Go", strings.Repeat("VEGF - induced angiogenesis was inhibited , ", 30),
		"Le café de São Paulo a brûlé 🔥 à 東京 .",
	}
	var sentences [][]string
	for _, text := range texts {
		sentences = append(sentences, strings.Fields(text))
	}
	models := []string{
		"sentence-transformers/all-MiniLM-L6-v2", "google-bert/bert-base-cased", "FacebookAI/roberta-base",
	}
	for _, model := range models {
		var states [][]float32
		peer.Run(t, sentences, &states, "encoder.py", "states", model)
		got := extract(t, fitted(t, map[string]any{"model": model, "pooling": "none"}), texts...).Values
		want := slices.Concat(states...)
		if len(got) != len(want) {
			t.Fatalf("%s: %d values, want %d", model, len(got), len(want))
		}
		if off := largestDifference(got, want); off > 1e-4 || math.IsNaN(off) {
			t.Errorf("%s: off by %g", model, off)
		} else {
			t.Logf("%s: off by %.2g", model, off)
		}
	}
}
