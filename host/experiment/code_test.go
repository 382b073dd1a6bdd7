package experiment

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/evoke-nlp/evoke"
)

// edited returns Evoke's source with some text added to one file, which may be new.
func edited(t *testing.T, name, more string) fs.FS {
	files := fstest.MapFS{name: {}}
	check(t, fs.WalkDir(evoke.Code, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(evoke.Code, path)
		files[path] = &fstest.MapFile{Data: data}
		return err
	}))
	files[name].Data = append(files[name].Data, more...)
	return files
}

func TestAKeyFollowsTheCodeThatItsRunUses(t *testing.T) {
	path := filepath.Join(folder(t), "x.toml")
	text := "seeds = [1]\npipeline = [{name = 'memorize'}, {name = 'crf'}, {name = 'bert'}]\n" + news
	check(t, os.WriteFile(path, []byte(text), 0o666))
	runs := func(code fs.FS) []*Run {
		plan, err := Loader{Host: builtin(), Code: code}.Load(t.Context(), path)
		check(t, err)
		return plan.Runs
	}
	before := runs(evoke.Code)
	for _, c := range []struct{ file, more, want string }{
		{"discriminators/crf/new.go", "package crf", "crf"},
		{"host/new.go", "package host", "memorize crf bert"},
		{"core/segment/new.go", "package segment", "memorize crf bert"},
		{"sdk/torch/internal/bridge/native/bridge.cpp", "int more;", "crf bert"},
		{"discriminators/crf/new_test.go", "package crf", ""},
		{"host/report/new.go", "package report", ""},
		{"host/experiment/run.go", "\n// A comment.\n", ""},
	} {
		var changed []string
		for i, run := range runs(edited(t, c.file, c.more)) {
			if run.Key != before[i].Key {
				changed = append(changed, strings.Fields(run.Label)[0])
			}
		}
		if got := strings.Join(changed, " "); got != c.want {
			t.Errorf("a change to %s makes %q again, want %q", c.file, got, c.want)
		}
	}
	for _, plugin := range builtin().Plugins {
		_, err := newSourceHasher(evoke.Code).plugin(plugin.Describe().Name)
		check(t, err)
	}
}

func TestARunByOtherCodeIsKeptButNotDone(t *testing.T) {
	dir := folder(t)
	old, err := load(t, dir, "seeds = [1]\npipeline = [{name = 'memorize'}]\n"+news)
	check(t, err)
	store := Store{filepath.Join(dir, "out")}
	check(t, (&Runner{Host: builtin(), Store: store}).Make(t.Context(), old.Runs[0]))
	for override, wantEarlier := range map[string]bool{
		"memorize.lowercase=false": true,
		"memorize.lowercase=true":  false,
		"training.dev_share=0":     false,
	} {
		loader := Loader{Host: builtin(), Overrides: []string{override}, Code: evoke.Code}
		plan, err := loader.Load(t.Context(), filepath.Join(dir, "x.toml"))
		check(t, err)
		run := plan.Runs[0]
		earlier := store.Earlier(plan.Runs)[run]
		if store.Done(run) || (earlier != nil) != wantEarlier || wantEarlier && earlier.Key != old.Runs[0].Key {
			t.Errorf("with %s: done is %v, and the earlier run is %v", override, store.Done(run), earlier)
		}
	}
}
