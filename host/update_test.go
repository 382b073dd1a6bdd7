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
	h := withProcesses(t)
	splits := must(news.Read(t.Context()))(t)
	first, rest := splits.Train[:45], splits.Train[45:]
	bert := filepath.Join(t.TempDir(), "bert")
	check(t, os.CopyFS(bert, os.DirFS(tiny.Path("bert"))))
	train := func(docs []core.Document) Job {
		job := tinyJob(t, h, asFeatures("training.epochs=1", "dmbert.frozen=true", "dmbert.model="+bert)...)
		job.Train = docs
		must(h.Train(t.Context(), job))(t)
		return job
	}
	half := train(first)
	whole := train(splits.Train)
	check(t, os.RemoveAll(bert)) // the model has all that it needs

	u := Update{Model: half.Out, Out: filepath.Join(t.TempDir(), "updated"), Documents: rest, Dev: splits.Dev}
	result := must(h.Update(t.Context(), u))(t)
	old := must(store.Read(half.Out))(t)
	now := must(store.Read(u.Out))(t)
	want := must(store.Read(whole.Out))(t)
	for name, sum := range now.Files {
		if changes := strings.HasPrefix(name, "statistics/"); changes == (sum == old.Files[name]) {
			t.Errorf("%s: whether it has changed is not %v", name, changes)
		}
	}
	if now.Files["statistics/counts.json"] != want.Files["statistics/counts.json"] {
		t.Error("the counts are not those of all the text")
	}
	weights := func(model, name string) []float32 {
		return readTensors(t, filepath.Join(model, "statistics/weights.safetensors"))[name]
	}
	if !slices.Equal(weights(u.Out, "M2"), weights(half.Out, "M2")) {
		t.Error("the learnt weights have changed")
	}
	if !slices.Equal(weights(u.Out, "vectors"), weights(whole.Out, "vectors")) {
		t.Error("the vectors are not those of all the text")
	}
	loaded := must(load(t, h, u.Out).Evaluate(t.Context(), splits.Dev...))(t)
	if diff := cmp.Diff(result.After, loaded); diff != "" || result.New == 0 {
		t.Errorf("with %d new words: %s", result.New, diff)
	}

	u.Model = u.Out
	u.Out += "2"
	_, err := h.Update(t.Context(), u)
	wantError(t, err, "count them twice")
}

func TestACorrection(t *testing.T) {
	h := inProcess()
	dir := t.TempDir()
	train := must(news.Read(t.Context()))(t).Train
	for _, preset := range []string{"memorize", "crf"} {
		p := must(h.Pipeline(t.Context(), preset, "types.Death=Die"))(t)
		must(h.Train(t.Context(), Job{Pipeline: p, Train: train, Out: filepath.Join(dir, preset)}))(t)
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
	updated := must(h.Update(ctx, u))(t)
	if diff := cmp.Diff(want, updated); diff != "" || !strings.Contains(said(), `1 trigger(s) of the type "Dye"`) {
		t.Error(diff, said())
	}
	got := must(load(t, h, u.Out).Tag(t.Context(), core.Document{Text: "perishing"}))(t)[0].Triggers
	if len(got) != 1 {
		t.Errorf("got %v", got)
	}

	u.Model = filepath.Join(dir, "crf")
	u.Out = filepath.Join(dir, "other")
	_, err = h.Update(t.Context(), u)
	wantError(t, err, "keeps counts")
}

func TestCountsFromBeyondTheTrainingSet(t *testing.T) {
	h := inProcess()
	dev, _, _ := strings.Cut(string(must(os.ReadFile("../examples/news/dev.jsonl"))(t)), "\n")
	const (
		list = "\ufeffMy words\r\nType;Word;Count\r\nDeath;snuffed;\r\n;;\r\nO;perishing;2\r\n"
		more = `{"text": "perishing", "triggers": [{"start": 0, "end": 9, "type": "Die"}]}`
	)
	extra := []string{
		"training.word_list=" + writeFile(t, "list.csv", list),
		"types.Death=Die",
		"training.extra_corpus=" + writeFile(t, "more.jsonl", dev+"\n"+more),
	}
	job := tinyJob(t, h, append(asFeatures(extra...), "statistics.tune_vectors=true", "training.epochs=1")...)
	ctx, said := listen(t)
	must(h.Train(ctx, job))(t)
	var got [][]Count
	doc := core.Document{Text: "snuffed perishing"}
	for _, e := range must(load(t, h, job.Out).Explain(t.Context(), doc, Focus{All: true}))(t) {
		got = append(got, e.Counts[0].Types)
	}
	want := [][]Count{{{Type: "Die", Count: 4}}, {{Count: 2}, {Type: "Die", Count: 1}}}
	if diff := cmp.Diff(want, got); diff != "" || !strings.Contains(said(), "leaving out 1 document(s) that are in") {
		t.Errorf("%s\n%s", diff, said())
	}

	for text, want := range map[string]string{
		"died,Die":                      "bad.csv:1: a word list starts with a header",
		"word,type\ndied,Dye":           `bad.csv: the model has no type "Dye"`,
		"word,type\na,Die\nb,die":       `bad.csv:3: the type "die" is "Die" further up`,
		"word,type\n\ndied":             "bad.csv:3: want a word",
		"word,type,count\ndied,Die,1e9": "bad.csv:2: a count is",
	} {
		_, err := h.Train(t.Context(), tinyJob(t, h, "training.word_list="+writeFile(t, "bad.csv", text)))
		wantError(t, err, want)
	}
}

func TestScoresAreCalibratedOnDev(t *testing.T) {
	h := inProcess()
	job := newsJob(t, must(h.Pipeline(t.Context(), "memorize"))(t))
	job.Dev = job.Train[45:]
	job.Train = job.Train[:45]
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
