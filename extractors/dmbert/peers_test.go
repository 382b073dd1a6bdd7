//go:build peers

package dmbert

import (
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/internal/peer"
)

func TestAQueryIsReadAsTransformersReadsAPair(t *testing.T) {
	const model, query, text = "sentence-transformers/all-MiniLM-L6-v2", "[EVENT] verb", "Rebels ambushed a convoy ."
	var want [][]float32
	peer.Run(t, [][]string{strings.Fields(query), strings.Fields(text)}, &want, "encoder.py", "answers", model)
	x := fitted(t, map[string]any{"model": model, "query": query, "pooling": "none", "precision": "float32"})
	got := extract(t, x, text).Values
	if len(got) != len(want[0]) || largestDifference(got, want[0]) > 1e-4 {
		t.Errorf("its %d values are not the %d of Transformers", len(got), len(want[0]))
	}
}
