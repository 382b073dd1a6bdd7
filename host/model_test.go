package host

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/evoke-nlp/evoke/core"
)

func trained(t *testing.T, h *Host, overrides ...string) Job {
	job := tinyJob(t, h, overrides...)
	must(h.Train(t.Context(), job))(t)
	return job
}

var rounding = cmpopts.EquateApprox(0, 2e-4)

func TestManyCallersEachGetTheirOwnAnswer(t *testing.T) {
	job := trained(t, inProcess())
	m := load(t, withProcesses(t), job.Out)
	want := must(m.Tag(t.Context(), job.Train...))(t)
	var wg sync.WaitGroup
	for i, d := range job.Train {
		wg.Go(func() {
			if got, err := m.Tag(t.Context(), d); err != nil || !cmp.Equal(got[0], want[i], rounding) {
				t.Errorf("got %v, %v; want %v", got, err, want[i])
			}
		})
	}
	if wg.Wait(); countTriggers(want) < 50 {
		t.Errorf("only %d triggers", countTriggers(want))
	}
}

func TestLongAndEmptyTextsAreTagged(t *testing.T) {
	h := inProcess()
	m := load(t, h, trained(t, h).Out)
	long := strings.Repeat("and the police arrested two men ", 1000)
	docs := must(m.Tag(t.Context(), core.Document{}, core.Document{Text: " \n"}, core.Document{Text: long}))(t)
	if n := len(docs[2].Triggers); countTriggers(docs[:2]) != 0 || n == 0 || docs[2].Triggers[n-1].End != len(long)-len(" two men ") {
		t.Errorf("%d triggers, or none at the end", n)
	}
}

func TestAStreamEmitsWhatCameBeforeAnError(t *testing.T) {
	h, broken, emitted := inProcess(), errors.New("broken"), 0
	err := load(t, h, trained(t, h, "discriminator.plugin=memorize").Out).TagStream(t.Context(), func(yield func(core.Document, error) bool) {
		for range 20_000 {
			yield(core.Document{Text: "Two men died."}, nil)
		}
		yield(core.Document{}, broken)
	}, func(d core.Document) error {
		emitted += len(d.Triggers)
		return nil
	})
	if emitted != 20_000 || !errors.Is(err, broken) {
		t.Errorf("%d triggers, then %v", emitted, err)
	}
}

func TestADamagedModelIsRefusedByName(t *testing.T) {
	h := inProcess()
	dir := trained(t, h, "training.epochs=1").Out
	for _, c := range []struct {
		file, want string
		damage     func([]byte) []byte
	}{
		{"dmbert/model.safetensors", "bytes, but was saved with", func(b []byte) []byte { return b[:len(b)/2] }},
		{"statistics/counts.json", "has changed", func(b []byte) []byte { return bytes.Replace(b, []byte("died"), []byte("dyed"), 1) }},
		{manifestFile, "is damaged", func(b []byte) []byte { return b[:len(b)/2] }},
		{manifestFile, "update Evoke", func(b []byte) []byte { return bytes.Replace(b, []byte(`"format": 1`), []byte(`"format": 99`), 1) }},
		{manifestFile, "never names a path", func(b []byte) []byte {
			return bytes.Replace(b, []byte(`"plugin": "joint"`), []byte(`"plugin": "./joint"`), 1)
		}},
	} {
		path := filepath.Join(dir, c.file)
		whole := must(os.ReadFile(path))(t)
		check(t, os.WriteFile(path, c.damage(whole), 0o666))
		_, err := h.Load(t.Context(), dir)
		wantError(t, err, path, c.want)
		check(t, os.WriteFile(path, whole, 0o666))
	}
}

func TestAPluginThatPrintsBeforeItsHandshake(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, executablePrefix+"chatty"), []byte("#!/bin/sh\necho loading my model\n"), 0o777))
	t.Setenv("PATH", dir)
	_, err := inProcess().Describe(t.Context(), "chatty")
	wantError(t, err, `plugin "chatty"`, `printed "loading my model" before its handshake`)
}
