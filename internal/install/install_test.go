package install

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// onlyTools leaves nothing on PATH but shell scripts with these names and bodies.
func onlyTools(t *testing.T, scripts map[string]string) {
	bin := t.TempDir()
	for name, body := range scripts {
		script := "#!/bin/sh\nPATH=/usr/bin:/bin\n" + body + "\n"
		if err := os.WriteFile(filepath.Join(bin, name), []byte(script), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin)
	t.Setenv("MAMBA_EXE", "")
	t.Setenv("CONDA_EXE", "")
}

var recipe = Recipe{
	Name:  "thing 1",
	Conda: Packages{Names: []string{"thing=1"}},
	Pip:   Packages{Names: []string{"thing==1"}},
	Check: func(dir string) error {
		_, err := os.Stat(filepath.Join(dir, "thing==1"))
		return err
	},
	Otherwise: "name your own",
}

// pip makes a file in its target folder, named as the package.
const pip = `[ "$1" = --version ] || { mkdir "$6" && touch "$6/$7"; }`

func TestTheNextWayIsTriedInAnEmptyFolder(t *testing.T) {
	for _, conda := range []string{`mkdir "$4"; exit 1`, `mkdir "$4"`} { // it fails, or installs nothing
		onlyTools(t, map[string]string{"conda": conda, "pip": pip})
		if err := recipe.Into(t.Context(), filepath.Join(t.TempDir(), "a folder")); err != nil {
			t.Errorf("%s: %v", conda, err)
		}
	}
}

func TestFailuresSayWhatToDo(t *testing.T) {
	for want, tools := range map[string]map[string]string{
		"put micromamba, mamba, conda or pip on PATH, or name your own": nil,
		"or name your own\nmamba failed (exit status 1):\n  no space":   {"mamba": "echo no space; exit 1"},
	} {
		onlyTools(t, tools)
		if err := recipe.Into(t.Context(), t.TempDir()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got: %v", want, err)
		}
	}
}

func TestNothingIsDownloadedUnlessReady(t *testing.T) {
	onlyTools(t, map[string]string{"pip": pip})
	noCompiler := errors.New("no compiler")
	unready := recipe
	unready.Ready = func() error { return noCompiler }
	dir := t.TempDir()
	if err := unready.Into(t.Context(), dir); !errors.Is(err, noCompiler) || recipe.Check(dir) == nil {
		t.Errorf("got %v", err)
	}
}
