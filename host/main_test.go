package host

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/examples/news"
	"github.com/evoke-nlp/evoke/host/pipeline"
	"github.com/evoke-nlp/evoke/internal/tiny"
	"github.com/evoke-nlp/evoke/plugins"
)

// TestMain lets this test binary serve the built-in plugins as processes.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "serve" {
		if err := plugins.Serve(os.Args[2]); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
		return
	}
	if len(os.Args) >= 2 && os.Args[1] == "unruly" {
		serveUnruly()
		return
	}
	os.Exit(m.Run())
}

func inProcess() *Host {
	return &Host{Plugins: plugins.Builtin(), Presets: plugins.Presets(), Device: os.Getenv("EVOKE_TEST_DEVICE")}
}

func withProcesses(t *testing.T) *Host {
	h := inProcess()
	h.Command = []string{must(os.Executable())(t), "serve"}
	return h
}

// must(f())(t) returns the value of f, and fails the test if f returns an error.
func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		check(t, err)
		return value
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("want an error with %q, got: %v", part, err)
		}
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// newsJob trains a pipeline on the demo's corpus.
func newsJob(t *testing.T, p *pipeline.Pipeline) Job {
	t.Helper()
	splits := must(news.Read(t.Context()))(t)
	return Job{Pipeline: p, Train: splits.Train, Dev: splits.Dev, Out: filepath.Join(t.TempDir(), "model"), Seed: 1}
}

// presetJob trains a preset with the tiny encoder, at the rates that suit it, in a second or two.
func presetJob(t *testing.T, h *Host, preset string, overrides ...string) Job {
	t.Helper()
	small := []string{"dmbert.model=" + tiny.Path("bert"), "training.epochs=3", "training.learning_rate=0"}
	return newsJob(t, must(h.Pipeline(t.Context(), preset, append(small, overrides...)...))(t))
}

// tinyJob trains the default pipeline.
func tinyJob(t *testing.T, h *Host, overrides ...string) Job {
	t.Helper()
	return presetJob(t, h, "s2jdn", overrides...)
}

// asFeatures are the overrides that make the default pipeline's statistics features, which are learnt.
func asFeatures(overrides ...string) []string {
	fused := []string{"statistics.features=fused", "statistics.width=8", "statistics.lowercase=false"}
	return append(fused, overrides...)
}

func load(t *testing.T, h *Host, dir string) *Model {
	t.Helper()
	m := must(h.Load(t.Context(), dir))(t)
	t.Cleanup(func() { check(t, m.Close()) })
	return m
}

// listen returns a context, and a function that gives all that has been said in it.
func listen(t *testing.T) (context.Context, func() string) {
	var mu sync.Mutex
	var said []string
	ctx := core.WithListener(t.Context(), func(notice string) {
		mu.Lock()
		defer mu.Unlock()
		said = append(said, notice)
	})
	return ctx, func() string { return strings.Join(said, "\n") }
}
