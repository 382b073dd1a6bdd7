//go:build corpora

package host

import (
	"math"
	"path/filepath"
	"testing"

	"github.com/evoke-nlp/evoke/internal/peer"
)

// The figures come from an independent Python implementation.
func TestMemorizeGivesTheReferenceFigures(t *testing.T) {
	want := map[string][2]float64{ // identification and classification F1
		"tempeval3": {67.0, 58.7},
		"litbank":   {44.1, 44.1},
		"mlee":      {69.6, 66.9},
		"phee":      {56.4, 56.2},
	}
	for _, name := range peer.Corpora {
		h := inProcess()
		job := Job{
			Pipeline: must(h.Pipeline(t.Context(), "memorize"))(t),
			Train:    peer.Split(t, name, "train"),
			Out:      filepath.Join(t.TempDir(), "model"),
		}
		must(h.Train(t.Context(), job))(t)
		scores := must(load(t, h, job.Out).Evaluate(t.Context(), peer.Split(t, name, "test")...))(t)
		got := [2]float64{100 * scores.Identification.F1(), 100 * scores.Classification.F1()}
		if math.Abs(got[0]-want[name][0]) > 0.1 || math.Abs(got[1]-want[name][1]) > 0.1 {
			t.Errorf("%s: F1 %.2f, want %v", name, got, want[name])
		}
	}
}
