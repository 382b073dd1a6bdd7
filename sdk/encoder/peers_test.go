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
			wantNear(t, "states", x.states(t, sentencesOf(texts...), false), states[i], 3e-4)
		})
	}
}
