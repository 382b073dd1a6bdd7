//go:build peers

package python

import (
	"os/exec"
	"testing"

	"github.com/evoke-nlp/evoke/internal/peer"
)

func TestAPythonComponentsStateSurvives(t *testing.T) {
	output, err := exec.CommandContext(t.Context(), peer.Python(), "-B", "state_test.py").CombinedOutput()
	if err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
}
