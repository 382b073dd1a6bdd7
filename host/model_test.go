package host

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/internal/store"
	"github.com/evoke-nlp/evoke/host/internal/trainer"
	"github.com/evoke-nlp/evoke/internal/property"
	"github.com/evoke-nlp/evoke/internal/tiny"
)

func trained(t *testing.T, h *Host, overrides ...string) Job {
	job := tinyJob(t, h, overrides...)
	must(h.Train(t.Context(), job))(t)
	return job
}

var rounding = cmpopts.EquateApprox(0, 2e-4)

func TestManyCallersEachGetTheirOwnAnswer(t *testing.T) {
	job := trained(t, inProcess(), asFeatures()...)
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
	wg.Wait()
	if trainer.CountTriggers(want) < 50 {
		t.Errorf("only %d triggers", trainer.CountTriggers(want))
	}
}

func TestLongAndEmptyTextsAreTagged(t *testing.T) {
	h := inProcess()
	m := load(t, h, trained(t, h, asFeatures()...).Out)
	long := strings.Repeat("and the police arrested two men ", 1000)
	docs := must(m.Tag(t.Context(), core.Document{}, core.Document{Text: " \n"}, core.Document{Text: long}))(t)
	if n := trainer.CountTriggers(docs[:2]); n != 0 {
		t.Errorf("the empty texts have %d triggers", n)
	}
	triggers := docs[2].Triggers
	if n := len(triggers); n == 0 || triggers[n-1].End != len(long)-len(" two men ") {
		t.Errorf("%d triggers, or none at the end", n)
	}
}

func TestAStreamEmitsWhatCameBeforeAnError(t *testing.T) {
	h := inProcess()
	m := load(t, h, trained(t, h, "discriminator.plugin=memorize").Out)
	broken := errors.New("broken")
	documents := func(yield func(core.Document, error) bool) {
		for range 20_000 {
			yield(core.Document{Text: "Two men died."}, nil)
		}
		yield(core.Document{}, broken)
	}
	emitted := 0
	err := m.TagStream(t.Context(), documents, func(d core.Document) error {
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
	halve := func(b []byte) []byte { return b[:len(b)/2] }
	replace := func(from, to string) func([]byte) []byte {
		return func(b []byte) []byte { return bytes.Replace(b, []byte(from), []byte(to), 1) }
	}
	for _, c := range []struct {
		file, want string
		damage     func([]byte) []byte
	}{
		{"dmbert/model.safetensors", "bytes, but was saved with", halve},
		{"statistics/counts.json", "has changed", replace("died", "dyed")},
		{store.ManifestFile, "is damaged", halve},
		{store.ManifestFile, "update Evoke", replace(`"format": 2`, `"format": 99`)},
		{store.ManifestFile, "never names a path", replace(`"plugin": "crf"`, `"plugin": "./crf"`)},
	} {
		path := filepath.Join(dir, c.file)
		whole := must(os.ReadFile(path))(t)
		check(t, os.WriteFile(path, c.damage(whole), 0o666))
		_, err := h.Load(t.Context(), dir)
		wantError(t, err, path, c.want)
		check(t, os.WriteFile(path, whole, 0o666))
	}
}

func TestEveryPredictedSpanSelectsItsOwnText(t *testing.T) {
	h := inProcess()
	m := load(t, h, trained(t, h, asFeatures("training.epochs=6")...).Out)
	found := 0
	property.Check(t, func(t *rapid.T) {
		fixed := rapid.SampledFrom([]string{" killed ", "\r\narrested ", "地震", "👩‍👩‍👧", ". "})
		part := rapid.OneOf(rapid.StringN(0, 4, -1), fixed)
		text := strings.Join(rapid.SliceOf(part).Draw(t, "text"), "")
		docs, err := m.Tag(t.Context(), core.Document{Text: text})
		if err != nil {
			t.Fatal(err)
		}
		for _, x := range docs[0].Triggers {
			found++
			if x.Text == "" || string([]rune(text)[x.Start:x.End]) != x.Text {
				t.Fatalf("got %+v", x)
			}
		}
		// The offsets are those of the words that the model saw, wherever they stand.
		hasKilled := func(x core.Trigger) bool { return strings.Contains(x.Text, "killed") }
		if strings.Contains(text, " killed ") && !slices.ContainsFunc(docs[0].Triggers, hasKilled) {
			t.Fatalf("got %+v", docs[0].Triggers)
		}
	})
	if found == 0 {
		t.Error("nothing was tagged")
	}
}

func TestChineseGetsTriggersOfSeveralCharacters(t *testing.T) {
	h := inProcess()
	job := tinyJob(t, h, "discriminator.plugin=memorize")
	job.Train = []core.Document{{Text: "东京发生地震。", Triggers: []core.Trigger{{Start: 4, End: 6, Type: "灾害"}}}}
	job.Dev = nil
	must(h.Train(t.Context(), job))(t)
	got := must(load(t, h, job.Out).Tag(t.Context(), core.Document{Text: "昨日、大阪で地震があった。"}))(t)[0].Triggers
	if len(got) != 1 || got[0].Text != "地震" {
		t.Errorf("got %v", got)
	}
}

func TestAFileThatIsNotInTheManifestIsRefused(t *testing.T) {
	h := inProcess()
	dir := trained(t, h, "training.epochs=1").Out
	for _, harmless := range []string{"README.md", "dmbert/.DS_Store"} {
		check(t, os.WriteFile(filepath.Join(dir, harmless), nil, 0o666))
	}
	load(t, h, dir)
	stray := filepath.Join(dir, "dmbert", "added_tokens.json")
	check(t, os.WriteFile(stray, []byte("{}"), 0o666))
	_, err := h.Load(t.Context(), dir)
	wantError(t, err, stray, "not part of the model")
}

func TestAManifestTellsNothingOfTheMachinesFolders(t *testing.T) {
	h := inProcess()
	project := t.TempDir()
	vectors := filepath.Join(project, "vectors.txt")
	check(t, os.WriteFile(vectors, must(os.ReadFile(tiny.Path("vectors.txt")))(t), 0o666))
	list := writeFile(t, "list.csv", "word,type\nperished,Die")
	job := tinyJob(t, h, asFeatures("training.epochs=1", "statistics.vectors="+vectors, "training.word_list="+list)...)
	job.Out = filepath.Join(project, "model")
	must(h.Train(t.Context(), job))(t)

	// The vectors have moved with the model, so an update still finds them.
	moved := filepath.Join(t.TempDir(), "project")
	check(t, os.Rename(project, moved))
	u := Update{Model: filepath.Join(moved, "model"), Out: filepath.Join(moved, "new"), Documents: job.Dev}
	must(h.Update(t.Context(), u))(t)
	for _, dir := range []string{u.Model, u.Out} {
		manifest := string(must(os.ReadFile(filepath.Join(dir, store.ManifestFile)))(t))
		paths := regexp.MustCompile(`"[^"]*/[^"]*": *\{|"([^"]*/[^"]*)"`).FindAllStringSubmatch(manifest, -1)
		var named []string
		for _, match := range paths {
			named = append(named, match[1])
		}
		slices.Sort(named)
		want := []string{"", "../bert", "../list.csv", "../vectors.txt"}
		if !slices.Equal(slices.Compact(named), want) {
			t.Errorf("%s names %q", dir, named)
		}
	}
}
