package host

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/examples/news"
	"github.com/evoke-nlp/evoke/internal/tiny"
)

// The counts after an update, and the new words' vectors, are those of training on all the text.
func TestAnUpdateGivesTheCountsOfAllTheText(t *testing.T) {
	h, splits := withProcesses(t), must(news.Read(t.Context()))(t)
	first, rest := splits.Train[:45], splits.Train[45:]
	bert := filepath.Join(t.TempDir(), "bert")
	check(t, os.CopyFS(bert, os.DirFS(tiny.Path("bert"))))
	train := func(docs []core.Document) Job {
		job := tinyJob(t, h, "training.epochs=1", "dmbert.frozen=true", "dmbert.model="+bert)
		job.Train = docs
		must(h.Train(t.Context(), job))(t)
		return job
	}
	half, whole := train(first), train(splits.Train)
	check(t, os.RemoveAll(bert)) // the model has all that it needs

	u := Update{Model: half.Out, Out: filepath.Join(t.TempDir(), "updated"), Documents: rest, Dev: splits.Dev}
	result := must(h.Update(t.Context(), u))(t)
	old, now, want := must(readManifest(half.Out))(t), must(readManifest(u.Out))(t), must(readManifest(whole.Out))(t)
	for name, sum := range now.Files {
		if changes := strings.HasPrefix(name, "statistics/"); changes == (sum == old.Files[name]) {
			t.Errorf("%s: whether it has changed is not %v", name, changes)
		}
	}
	before, after := readTensors(t, filepath.Join(half.Out, "statistics/weights.safetensors")), readTensors(t, filepath.Join(u.Out, "statistics/weights.safetensors"))
	if now.Files["statistics/counts.json"] != want.Files["statistics/counts.json"] || !slices.Equal(before["M2"], after["M2"]) ||
		!slices.Equal(after["vectors"], readTensors(t, filepath.Join(whole.Out, "statistics/weights.safetensors"))["vectors"]) {
		t.Error("the counts, the vectors or the weights are wrong")
	}
	if diff := cmp.Diff(result.After, must(load(t, h, u.Out).Evaluate(t.Context(), splits.Dev...))(t)); diff != "" || result.New == 0 {
		t.Errorf("with %d new words: %s", result.New, diff)
	}

	u.Model, u.Out = u.Out, u.Out+"2"
	_, err := h.Update(t.Context(), u)
	wantError(t, err, "count them twice")
}

func TestACorrection(t *testing.T) {
	h, dir := inProcess(), t.TempDir()
	train := must(news.Read(t.Context()))(t).Train
	for _, preset := range []string{"memorize", "crf"} {
		must(h.Train(t.Context(), Job{Pipeline: must(h.Pipeline(t.Context(), preset, "types.Death=Die"))(t), Train: train, Out: filepath.Join(dir, preset)}))(t)
	}
	correction := func(name string) []core.Document {
		return []core.Document{{Text: "the perishing", Triggers: []core.Trigger{{Start: 4, End: 13, Type: name}}}}
	}
	u := Update{Model: filepath.Join(dir, "memorize"), Out: filepath.Join(dir, "new"), Documents: correction("Dye")}
	_, err := h.Update(t.Context(), u)
	wantError(t, err, `no type "Dye"; did you mean "Die"`)

	u.Documents = correction("Death")
	want := &Updated{Sentences: 1, Words: 2, New: 1, Changed: []Change{{"perishing", []Count{}, []Count{{"Die", 1}}}}}
	if diff := cmp.Diff(want, must(h.Update(t.Context(), u))(t)); diff != "" {
		t.Error(diff)
	}
	if got := must(load(t, h, u.Out).Tag(t.Context(), core.Document{Text: "perishing"}))(t)[0].Triggers; len(got) != 1 {
		t.Errorf("got %v", got)
	}

	u.Model, u.Out = filepath.Join(dir, "crf"), filepath.Join(dir, "other")
	_, err = h.Update(t.Context(), u)
	wantError(t, err, "keeps counts")
}
