//go:build spark

package python

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/evoke-nlp/evoke/internal/peer"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

func TestOnASparkCluster(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "evoke")
	model, _ := filepath.Abs("../../host/testdata/released/1/s2jdn")
	if _, err := torch.Load(t.Context()); err != nil {
		t.Fatal(err)
	}
	build := []string{"go", "build", "-o", binary, "../../cmd/evoke"}
	for _, command := range [][]string{build, {peer.Python(), "-B", "spark_test.py"}} {
		cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
		cmd.Env = append(os.Environ(), "EVOKE_BINARY="+binary, "EVOKE_MODEL="+model)
		if output, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", command, err, output)
		}
	}
}
