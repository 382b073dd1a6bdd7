package bridge

import (
	"os"
	"path/filepath"
	"strings"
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
		dir, err := Build(t.Context(), &libtorch.Installation{})
		path := filepath.Join(dir, baseline.library)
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

func TestAMovedCacheNeedsNoCompiler(t *testing.T) {
	work := t.TempDir()
	script := filepath.Join(work, "compiler")
	if err := os.WriteFile(script, []byte(compiler), 0o666); err != nil {
		t.Fatal(err)
	}
	buildIn := func(cache, cxx string) string {
		t.Setenv("EVOKE_CACHE", cache)
		t.Setenv("CXX", cxx)
		lib := &libtorch.Installation{Root: filepath.Join(cache, "libtorch"), Version: "2.14.1"}
		dir, err := Build(t.Context(), lib)
		if err != nil {
			t.Fatal(err)
		}
		return dir
	}
	first, second := filepath.Join(work, "first"), filepath.Join(work, "second")
	buildIn(first, "sh "+script)
	if err := os.Rename(first, second); err != nil {
		t.Fatal(err)
	}
	dir := buildIn(second, "false")
	for _, v := range variants() {
		if _, err := os.Stat(filepath.Join(dir, v.library)); err != nil {
			t.Error(err)
		}
	}
}

func TestAWrongCXXIsNamed(t *testing.T) {
	t.Setenv("CXX", "g++-99")
	if _, err := Compiler(); err == nil || !strings.Contains(err.Error(), "g++-99") {
		t.Errorf("the error is %v", err)
	}
}
