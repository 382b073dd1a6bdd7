package host

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/examples/news"
	"github.com/evoke-nlp/evoke/host/internal/store"
	"github.com/evoke-nlp/evoke/internal/tiny"
)

// The counts after an update, and the new words' vectors, are those of training on all the text.
func TestAnUpdateGivesTheCountsOfAllTheText(t *testing.T) {
	h, splits := withProcesses(t), must(news.Read(t.Context()))(t)
	first, rest := splits.Train[:45], splits.Train[45:]
	bert := filepath.Join(t.TempDir(), "bert")
	check(t, os.CopyFS(bert, os.DirFS(tiny.Path("bert"))))
	train := func(docs []core.Document) Job {
		job := tinyJob(t, h, asFeatures("training.epochs=1", "dmbert.frozen=true", "dmbert.model="+bert)...)
		job.Train = docs
		must(h.Train(t.Context(), job))(t)
		return job
	}
	half, whole := train(first), train(splits.Train)
	check(t, os.RemoveAll(bert)) // the model has all that it needs

	u := Update{Model: half.Out, Out: filepath.Join(t.TempDir(), "updated"), Documents: rest, Dev: splits.Dev}
	result := must(h.Update(t.Context(), u))(t)
	old, now, want := must(store.Read(half.Out))(t), must(store.Read(u.Out))(t), must(store.Read(whole.Out))(t)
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

	ctx, said := listen(t)
	u.Documents = append(correction("Death"), correction("Dye")...)
	want := &Updated{Sentences: 2}
	want.Words = 2
	want.New = 1
	want.Changed = []Change{{Word: "perishing", Before: []Count{}, After: []Count{{Type: "Die", Count: 1}}}}
	if diff := cmp.Diff(want, must(h.Update(ctx, u))(t)); diff != "" || !strings.Contains(said(), `1 trigger(s) of the type "Dye"`) {
		t.Error(diff, said())
	}
	if got := must(load(t, h, u.Out).Tag(t.Context(), core.Document{Text: "perishing"}))(t)[0].Triggers; len(got) != 1 {
		t.Errorf("got %v", got)
	}

	u.Model, u.Out = filepath.Join(dir, "crf"), filepath.Join(dir, "other")
	_, err = h.Update(t.Context(), u)
	wantError(t, err, "keeps counts")
}

func TestCountsFromBeyondTheTrainingSet(t *testing.T) {
	h, dir := inProcess(), t.TempDir()
	write := func(name, text string) string {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666))
		return filepath.Join(dir, name)
	}
	dev, _, _ := strings.Cut(string(must(os.ReadFile("../examples/news/dev.jsonl"))(t)), "\n")
	extra := []string{
		"training.word_list=" + write("list.csv", "\ufeffMy words\r\nType;Word;Count\r\nDeath;snuffed;\r\n;;\r\nO;perishing;2\r\n"), "types.Death=Die",
		"training.extra_corpus=" + write("more.jsonl", dev+"\n"+`{"text": "perishing", "triggers": [{"start": 0, "end": 9, "type": "Die"}]}`),
	}
	job := tinyJob(t, h, append(asFeatures(extra...), "statistics.tune_vectors=true", "training.epochs=1")...)
	ctx, said := listen(t)
	must(h.Train(ctx, job))(t)
	var got [][]Count
	for _, e := range must(load(t, h, job.Out).Explain(t.Context(), core.Document{Text: "snuffed perishing"}, Focus{All: true}))(t) {
		got = append(got, e.Counts[0].Types)
	}
	if diff := cmp.Diff([][]Count{{{Type: "Die", Count: 4}}, {{Count: 2}, {Type: "Die", Count: 1}}}, got); diff != "" || !strings.Contains(said(), "leaving out 1 document(s) that are in") {
		t.Errorf("%s\n%s", diff, said())
	}

	for text, want := range map[string]string{
		"died,Die": "bad.csv:1: a word list starts with a header", "word,type\ndied,Dye": `bad.csv: the model has no type "Dye"`,
		"word,type\n\ndied": "bad.csv:3: want a word", "word,type,count\ndied,Die,1e9": "bad.csv:2: a count is",
	} {
		_, err := h.Train(t.Context(), tinyJob(t, h, "training.word_list="+write("bad.csv", text)))
		wantError(t, err, want)
	}
}

func TestScoresAreCalibratedOnDev(t *testing.T) {
	h, splits := inProcess(), must(news.Read(t.Context()))(t)
	job := Job{Pipeline: must(h.Pipeline(t.Context(), "memorize"))(t), Train: splits.Train[:45], Dev: splits.Train[45:], Out: filepath.Join(t.TempDir(), "m")}
	right := must(h.Train(t.Context(), job))(t).Dev.Classification
	expected := 0.0 // Memorize alone would be sure of nearly all
	for _, d := range must(load(t, h, job.Out).Tag(t.Context(), job.Dev...))(t) {
		for _, trigger := range d.Triggers {
			expected += trigger.Score
		}
	}
	if math.Abs(expected-float64(right.Correct)) > 1 || right.Predicted-right.Correct < 3 {
		t.Errorf("by their scores %.1f are right, but in truth: %+v", expected, right)
	}
}
