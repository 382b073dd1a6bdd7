//go:build corpora

package corpus_test

import (
	"testing"

	"github.com/evoke-nlp/evoke/internal/peer"
)

func TestPublicCorporaGiveTheirCounts(t *testing.T) {
	type counts struct{ documents, triggers int }
	for name, splits := range map[string][3]counts{
		"tempeval3": {{231, 10250}, {25, 879}, {20, 746}},
		"litbank":   {{60, 4989}, {10, 696}, {30, 2164}},
		"mlee":      {{131, 2767}, {44, 931}, {87, 1855}},
		"phee":      {{2898, 2991}, {961, 998}, {968, 1006}},
	} {
		for i, split := range []string{"train", "dev", "test"} {
			var got counts
			for _, d := range peer.Split(t, name, split) {
				got = counts{got.documents + 1, got.triggers + len(d.Triggers)}
			}
			if got != splits[i] {
				t.Errorf("%s/%s: %+v, want %+v", name, split, got, splits[i])
			}
		}
	}
}
