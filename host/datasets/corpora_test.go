//go:build corpora

package datasets

import (
	"testing"

	"github.com/evoke-nlp/evoke/internal/peer"
)

func TestChecksumsAreThoseOfThePublishedFiles(t *testing.T) {
	for _, d := range All {
		if !d.isIn(peer.Path(t, d.Name)) {
			t.Errorf("%s differs", d.Name)
		}
	}
}
