package bridge

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/evoke-nlp/evoke/sdk/torch/internal/libtorch"
)

// The compiler here writes the same text to each file that it is asked for.
const (
	compiled = "a whole library"
	compiler = `while [ "$1" != -o ]; do shift; done; printf '` + compiled + `' > "$2"`
)

func TestADamagedBridgeIsCompiledAgain(t *testing.T) {
	script := filepath.Join(t.TempDir(), "compiler")
	if err := os.WriteFile(script, []byte(compiler), 0o666); err != nil {
		t.Fatal(err)
	}
	t.Setenv("EVOKE_CACHE", t.TempDir())
	t.Setenv("CXX", "sh "+script)
	buildWhole := func(after string) string {
		path, err := build(t.Context(), &libtorch.Installation{})
		if data, _ := os.ReadFile(path); err != nil || string(data) != compiled {
			t.Fatalf("after %s, the bridge is %q: %v", after, data, err)
		}
		return path
	}
	path := buildWhole("nothing")
	for name, damage := range map[string]func() error{
		"cutting it short": func() error { return os.Truncate(path, 3) },
		"changing a byte":  func() error { return os.WriteFile(path, []byte("A"+compiled[1:]), 0o666) },
		"removing it":      func() error { return os.Remove(path) },
	} {
		if err := damage(); err != nil {
			t.Fatal(err)
		}
		buildWhole(name)
	}
	t.Setenv("CXX", "false")
	buildWhole("losing the compiler")
}
