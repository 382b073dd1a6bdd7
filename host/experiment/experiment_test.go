package experiment

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/internal/tiny"
	"github.com/evoke-nlp/evoke/plugins"
)

func builtin() *host.Host { return &host.Host{Plugins: plugins.Builtin(), Presets: plugins.Presets()} }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// folder returns a new one with the news corpus and some word vectors in it.
func folder(t *testing.T) string {
	dir := t.TempDir()
	check(t, os.CopyFS(dir, os.DirFS("../../examples/news")))
	vectors, err := os.ReadFile(tiny.Path("vectors.txt"))
	check(t, errors.Join(err, os.WriteFile(filepath.Join(dir, "vectors.txt"), vectors, 0o666)))
	return dir
}

func load(t *testing.T, dir, text string, overrides ...string) (*Plan, error) {
	check(t, os.WriteFile(filepath.Join(dir, "x.toml"), []byte(text), 0o666))
	return Load(t.Context(), builtin(), filepath.Join(dir, "x.toml"), overrides...)
}

const news = "[[corpus]]\nname = 'news'\ntrain = 'train.jsonl'\ntest = 'test.jsonl'\n"

func TestEveryFaultIsReportedWithItsLine(t *testing.T) {
	const crf = "[[pipeline]]\nname = 'crf'\n"
	var hugeGrid string
	for i := range 70 {
		hugeGrid += fmt.Sprintf("crf.k%d = [1, 2]\n", i)
	}
	for text, wants := range map[string][]string{
		"seed = [1]\nseeds = 3\nbaseline = 'crff'\n" + news + "folds = 3\n" +
			crf + "grid.crf.l1 = 1\n[[pipeline]]\nfrom = 'crf'": {
			`x.toml:1:1: seed: unknown key; did you mean "seeds"`,
			"x.toml:2:1: seeds: list the seeds",
			`x.toml:3:1: baseline: no pipeline is called "crff"; did you mean "crf"`,
			"x.toml:8:1: corpus[0].folds: cross-validation",
			"x.toml:11:1: pipeline[0].grid.crf.l1: want a list",
			`already called "crf"`,
		},
		news + "dev = 'nowhere'\n" + crf + "set.crf.l3 = 1\n[[pipeline]]\nname = 'memorise'": {
			"x.toml:5:1: corpus[0].dev:",
			`x.toml:8: crf.l3: unknown key for "crf"`,
			`x.toml:9:1: pipeline[1].from: there is no file`,
			`did you mean "memorize"`,
		},
		"set.lexicl.text = false\n" + news + crf: {
			`x.toml:1: lexicl.text: no pipeline has anything named "lexicl"; did you mean "lexical"`,
		},
		news + crf + "[[pipeline]]\nname = 'memorize'\nset.types.Die = 'Death'": {"rename the types differently"},
		news + "[[pipeline]]\nname = 'theirs'\npredictions = 'dev.jsonl'": {
			"x.toml:7:1: pipeline[0].predictions:", "dev.jsonl",
		},
		"[[corpus]]\nname = 'c'\ntrain = 'train.jsonl'\n" + crf: {"there is nothing to score on"},
		news + "fractions = [10, 100]\n" + crf:                  {"write a tenth as 0.1"},
		"[discriminator]\nplugin = 'crf'":                       {"this is a pipeline"},
		"":                                                      {"write [[corpus]]", "write [[pipeline]]"},
		news + "folds = 0\n" + crf + "set = 3":                  {"0 is too low", "want a table"},
		news + crf + "[pipeline.grid]\n" + hugeGrid:             {"the most is 10000"},
	} {
		_, err := load(t, folder(t), text)
		for _, want := range wants {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("want %q, got: %v", want, err)
			}
		}
	}
}

func TestAKeyChangesWithWhatDecidesTheRunAndNothingElse(t *testing.T) {
	const text = "seeds = [1]\nset.statistics.vectors = 'vectors.txt'\n" + news + "[[pipeline]]\nname = 's2jdn'\n"
	key := func(dir, text string, overrides ...string) string {
		plan, err := load(t, dir, text, overrides...)
		check(t, err)
		return plan.Runs[0].Key
	}
	appended := func(name, more string) string {
		dir := folder(t)
		old, err := os.ReadFile(filepath.Join(dir, name))
		check(t, errors.Join(err, os.WriteFile(filepath.Join(dir, name), append(old, more...), 0o666)))
		return dir
	}
	const more = `{"text": "More.", "triggers": []}`
	first := key(folder(t), text)
	for name, same := range map[string]string{
		"another folder":     key(folder(t), text),
		"another name":       key(folder(t), strings.Replace(text, "'s2jdn'", "'ours'\nfrom = 's2jdn'", 1)),
		"a default spelt":    key(folder(t), text, "training.clip=1"),
		"BOM and CRLF":       key(folder(t), "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")),
		"a blank corpus row": key(appended("train.jsonl", "\n"), text),
	} {
		if same != first {
			t.Errorf("%s changes the key", name)
		}
	}
	for name, other := range map[string]string{
		"the seed":        key(folder(t), strings.Replace(text, "[1]", "[2]", 1)),
		"an option":       key(folder(t), text, "statistics.beta=2"),
		"an option at 0":  key(folder(t), text, "statistics.beta=0"),
		"a dropped type":  key(folder(t), text, "types.Die="),
		"the training":    key(folder(t), text, "training.epochs=2"),
		"the train set":   key(appended("train.jsonl", more), text),
		"the test set":    key(appended("test.jsonl", more), text),
		"a file's change": key(appended("vectors.txt", "\n"), text),
	} {
		if other == first {
			t.Errorf("%s does not change the key", name)
		}
	}
}

func TestAListFollowsAFolderWithAnAtInItsName(t *testing.T) {
	dir := folder(t)
	check(t, os.CopyFS(filepath.Join(dir, "news@v2"), os.DirFS("../../examples/news")))
	docs, err := corpus.Read(t.Context(), corpus.Options{}, filepath.Join(dir, "train.jsonl"))
	check(t, err)
	check(t, os.WriteFile(filepath.Join(dir, "ids.txt"), []byte(docs[0].ID+"\n"+docs[1].ID), 0o666))
	plan, err := load(t, dir, "[[corpus]]\nname = 'news'\ntrain = 'news@v2/train.jsonl@ids.txt'\n"+
		"test = 'test.jsonl'\n[[pipeline]]\nname = 'crf'")
	check(t, err)
	if got := plan.Runs[0].Spec.Data.Train; got != checksum(docs[:2]) {
		t.Error("it does not train on the two listed documents")
	}
}

func TestFoldsAndFractions(t *testing.T) {
	dir := folder(t)
	dev, err := os.ReadFile(filepath.Join(dir, "dev.jsonl"))
	check(t, errors.Join(err, os.WriteFile(filepath.Join(dir, "twins.jsonl"), dev, 0o666)))
	plan, err := load(t, dir, "[[corpus]]\nname = 'news'\ntrain = ['train.jsonl', 'dev.jsonl', 'twins.jsonl']\n"+
		"folds = 4\nfractions = [1, 0.25, 0.5]\n[[pipeline]]\nname = 'bert'")
	check(t, err)
	if len(plan.Runs) != 3*4*3 || plan.Runs[11].Spec.Seed != 1 || plan.Runs[12].Spec.Seed != 2 {
		t.Errorf("got %d runs", len(plan.Runs))
	}
	within := func(docs []core.Document, d core.Document) bool {
		return slices.ContainsFunc(docs, func(other core.Document) bool { return other.Text == d.Text })
	}
	tested := 0
	for fold, whole := range plan.Datasets[2].Splits {
		quarter, half := plan.Datasets[0].Splits[fold], plan.Datasets[1].Splits[fold]
		tested += len(whole.Test)
		if len(whole.Train)+len(whole.Test) != 119 ||
			slices.ContainsFunc(whole.Test, func(d core.Document) bool { return within(whole.Train, d) }) {
			t.Errorf("fold %d loses documents, or tests on its own training set", fold)
		}
		if share := float64(len(quarter.Train)) / float64(len(whole.Train)); share < 0.18 || share > 0.32 ||
			slices.ContainsFunc(quarter.Train, func(d core.Document) bool { return !within(half.Train, d) }) {
			t.Errorf("fold %d: its quarter is %.2f of it, or is not within its half", fold, share)
		}
	}
	if tested != 119 {
		t.Errorf("%d documents are tested", tested)
	}
}

func TestSharedChangesReachOnlyThePipelinesThatHaveTheComponent(t *testing.T) {
	plan, err := load(t, folder(t), "set = {joint.layer_norm = false, crf.l1 = 2, dmbert.layer = 1}\n"+news+`
		[[pipeline]]
		name = "joint"
		from = "s2jdn-paper"
		set.dmbert.layer = 2
		[[pipeline]]
		name = "under a CRF"
		from = "joint"
		set = {discriminator.plugin = "crf", crf.l2 = 3}`, "crf.l2=4")
	check(t, err)
	plain, variant := plan.Runs[0].pipeline, plan.Runs[1].pipeline
	got := fmt.Sprint(
		plain.Discriminator.Options["layer_norm"],
		variant.Extractors[0].Options["layer"],
		variant.Discriminator.Options,
	)
	if want := "false 2 map[iterations:100 l1:2 l2:4 layer_norm:true]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestProcessesShareTheWorkAndAFailureLosesNoOtherRun(t *testing.T) {
	dir := folder(t)
	plan, err := load(t, dir, news+"[[pipeline]]\nname = 's2jdn'\nset.dmbert.model = './'\n"+
		"[[pipeline]]\nname = 'memorize'")
	check(t, err)
	var trained atomic.Int32
	ctx := core.WithListener(t.Context(), func(notice string) {
		if strings.HasPrefix(notice, "no dev set, and no epoch") {
			trained.Add(1)
		}
	})
	store, errs := Store{filepath.Join(dir, "out")}, make(chan error)
	for range 3 {
		go func() { errs <- store.Complete(ctx, plan, 2, (&Runner{Host: builtin(), Store: store}).Make) }()
	}
	for range 3 {
		if err := <-errs; err == nil || strings.Count(err.Error(), "(s2jdn on news, seed") != 3 {
			t.Errorf("got %v", err)
		}
	}
	if missing := len(store.Missing(plan)); missing != 3 || trained.Load() != 1 {
		t.Errorf("%d runs are missing, and memorize was trained %d times", missing, trained.Load())
	}

	run := plan.Runs[1]
	check(t, os.Truncate(store.recordPath(run), 100))
	if _, err := store.Record(run); err == nil || !strings.Contains(err.Error(), run.Key+".json: the file is damaged") {
		t.Errorf("got %v", err)
	}
	err = (&Runner{Host: builtin(), Store: Store{dir}}).Make(context.Background(), run)
	if err == nil || !strings.Contains(err.Error(), "not an experiment's folder") {
		t.Errorf("got %v", err)
	}
}

// The corpora of the examples are not in the repository, so theirs are the only faults allowed.
func TestTheExamplesAreValid(t *testing.T) {
	paths, _ := filepath.Glob("../../examples/*.toml")
	if len(paths) < 4 {
		t.Fatalf("found %v", paths)
	}
	for _, path := range paths {
		dir := t.TempDir()
		text, err := os.ReadFile(path)
		check(t, err)
		_, err = load(t, dir, string(text))
		for line := range strings.Lines(fmt.Sprint(err)) {
			if strings.HasPrefix(line, dir) && !strings.Contains(line, "no such file") &&
				!strings.Contains(line, "there is no file") {
				t.Errorf("%s: %s", path, line)
			}
		}
	}
}
