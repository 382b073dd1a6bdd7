//go:build peers

package svm

import (
	"testing"

	"github.com/evoke-nlp/evoke/internal/peer"
)

// The problem is large enough for points to be set aside and taken back.
func TestDecisionsEqualLIBSVM(t *testing.T) {
	var r reference
	peer.Run(t, nil, &r, "libsvm.py", "3000")
	decisionsEqual(t, &r)
}
