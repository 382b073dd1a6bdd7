//go:build peers

package encoder

import (
	"slices"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/internal/peer"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

func TestEveryFamilyEqualsTransformers(t *testing.T) {
	dir := t.TempDir()
	peer.Run(t, nil, nil, "families.py", dir)
	equalTransformers(t, dir)
}

func TestPublishedEncodersEqualTransformers(t *testing.T) {
	texts := []string{
		"An officer was killed today .", "Go", strings.Repeat("VEGF - induced angiogenesis was inhibited , ", 12),
		"Le café de São Paulo a brûlé 🔥 .",
	}
	var sentences [][]string
	for _, text := range texts {
		sentences = append(sentences, strings.Fields(text))
	}
	var states [][]float32
	peer.Run(t, sentences, &states, "encoder.py", slices.Concat([]string{"states"}, peer.Encoders)...)
	for i, model := range peer.Encoders {
		t.Run(model, func(t *testing.T) {
			x := load(t, model, Options{Precision: torch.Float32Precision})
			tolerance := 1e-4
			if strings.Contains(model, "ModernBERT") { // in Transformers too, its float32 is 1e-3 from its float64
				tolerance = 3e-3
			}
			wantNear(t, "states", x.states(t, sentencesOf(texts...), false), states[i], tolerance)
		})
	}
}
