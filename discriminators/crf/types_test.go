package crf

import (
	"context"
	"io/fs"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
)

// manyTypes has a sentence for each type, with a trigger of two words that the next type's follows.
// Each label has a feature of its own.
func manyTypes(types int) *core.TrainingSet {
	block := &core.Block{Width: 2*types + 1}
	set := &core.TrainingSet{Blocks: []*core.Block{block}}
	for t := 1; t <= types; t++ {
		labels := []core.Label{core.Outside, core.Begin(t), core.Inside(t), core.Begin(t%types + 1)}
		set.Sentences = append(set.Sentences, core.Sentence{Tokens: make([]core.Token, len(labels)), Labels: labels})
		for _, label := range labels {
			block.Columns = append(block.Columns, int32(label))
			block.Values = append(block.Values, 1)
			block.Ends = append(block.Ends, int32(len(block.Values)))
		}
	}
	return set
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// reloaded saves a model and loads it again. It also returns the size of its files.
func reloaded(t *testing.T, d *crf, setting core.Setting) (loaded *crf, bytes int64) {
	dir := t.TempDir()
	must(t, d.Save(t.Context(), dir))
	files, err := fs.Glob(os.DirFS(dir), "*")
	must(t, err)
	for _, name := range files {
		info, err := fs.Stat(os.DirFS(dir), name)
		must(t, err)
		bytes += info.Size()
	}
	loaded, err = sdk.Configure[crf](nil)
	must(t, err)
	must(t, loaded.Load(t.Context(), setting, dir))
	return loaded, bytes
}

func TestASparseModelOfManyTypesIsSmallAndRight(t *testing.T) {
	const types = 150
	set := manyTypes(types)
	set.Inputs = []core.Input{set.Blocks[0].Input()}
	setting := core.Setting{Types: make(core.Types, types)}
	d, err := sdk.Configure[crf](nil)
	must(t, err)
	must(t, d.Fit(t.Context(), setting, set))
	loaded, bytes := reloaded(t, d, setting)
	if bytes > 200*types {
		t.Errorf("the model has %d bytes", bytes)
	}
	predictions, err := loaded.Label(t.Context(), &core.Batch{Sentences: set.Sentences}, set.Blocks)
	must(t, err)
	for i, p := range predictions {
		if want := set.Sentences[i/4].Labels[i%4]; p.Label != want {
			t.Fatalf("word %d has label %d, want %d", i, p.Label, want)
		}
	}
}

func TestADenseModelOfThousandsOfTypesIsSmallAndLearnsItsTransitions(t *testing.T) {
	const types = 3500
	set := manyTypes(types)
	set.Inputs = []core.Input{{Form: core.Dense, Width: 1}}
	setting := core.Setting{Types: make(core.Types, types)}
	d, err := sdk.Configure[crf](nil)
	must(t, err)
	must(t, d.Fit(t.Context(), setting, set))

	// The features say nothing, so only the transitions can give the labels.
	blocks := []*core.Block{{Width: 1, Values: make([]float32, 4)}}
	for range 20 {
		_, _, err := d.Loss(t.Context(), &core.Batch{Sentences: set.Sentences[7:8], Training: true}, blocks)
		must(t, err)
		must(t, d.Step(t.Context(), core.Step{Rate: 0.5, Scale: 1}))
	}
	loaded, bytes := reloaded(t, d, setting)
	if bytes > 200*types {
		t.Errorf("the model has %d bytes", bytes)
	}
	predictions, err := loaded.Label(t.Context(), &core.Batch{Sentences: set.Sentences[7:8]}, blocks)
	must(t, err)
	hasLabel := func(p core.Prediction, label core.Label) bool { return p.Label == label }
	if want := set.Sentences[7].Labels; !slices.EqualFunc(predictions, want, hasLabel) {
		t.Errorf("got %v, want the labels %v", predictions, want)
	}
}

func TestOnlyALongTrainingTellsItsProgress(t *testing.T) {
	var notices []string
	ctx := core.WithListener(context.Background(), func(notice string) { notices = append(notices, notice) })
	var start time.Time
	p := progress{limit: 100, last: start}
	for i := range 7 {
		p.tell(ctx, start.Add(time.Duration(i)*4*time.Second), i, 2.5)
	}
	want := []string{
		"the CRF has done 3 of at most 100 iterations (loss 2.5)",
		"the CRF has done 6 of at most 100 iterations (loss 2.5)",
	}
	if !slices.Equal(notices, want) {
		t.Errorf("got %q", notices)
	}
}
