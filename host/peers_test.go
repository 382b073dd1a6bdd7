//go:build peers

package host

import (
	"testing"

	"github.com/evoke-nlp/evoke/internal/peer"
)

func TestStepsEqualPyTorch(t *testing.T) {
	dir := t.TempDir()
	peer.Run(t, nil, nil, "tiny.py", dir)
	stepsEqualPyTorch(t, dir)
}
