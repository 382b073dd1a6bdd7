//go:build corpora

package crf

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/extractors/lexical"
	"github.com/evoke-nlp/evoke/internal/peer"
	"github.com/evoke-nlp/evoke/sdk"
)

var update = flag.Bool("update", false, "train CRFsuite, which takes minutes, and rewrite "+referenceFile)

const referenceFile = "testdata/crfsuite.json"

// An outcome is the final loss of a training, and the F1 on the dev set in percent.
type outcome struct{ Loss, F1 float64 }

// A task is a corpus as labelled sentences. CRFsuite cannot ignore a word, so none is ignored.
type task struct {
	name       string
	train, dev []core.Sentence
}

func readTask(t *testing.T, name string) task {
	read := func(file string) []core.Document {
		docs, err := corpus.Read(t.Context(), corpus.Options{SkipMismatches: true}, peer.Path(t, name, file))
		if err != nil {
			t.Fatal(err)
		}
		return docs
	}
	var train, dev []core.Document
	switch name {
	case "m2e2":
		train = read("text_only_event.json.gz")
	case "geneva":
		train, dev = read("train.json.gz"), read("dev.json.gz")
	default:
		train, dev = peer.Split(t, name, "train"), peer.Split(t, name, "dev")
	}
	types := core.TypesOf(slices.Concat(train, dev))
	label := func(docs []core.Document) (all []core.Sentence) {
		for _, d := range docs {
			sentences := segment.Sentences(d)
			types.Encode(sentences, d.Triggers)
			for _, s := range sentences {
				all = append(all, core.Sentence{Tokens: s.Tokens, Labels: s.Labels})
			}
		}
		return all
	}
	whole := task{name, label(train), label(dev)}
	if dev == nil { // M2E2 has no splits
		whole.train, whole.dev = whole.train[:4500], whole.train[4500:]
	}
	return whole
}

// subset keeps a run of the training sentences, and drops types at random, which makes the triggers sparse.
func (whole task) subset(seed uint64) task {
	random := rand.New(rand.NewPCG(seed, 0))
	size := 500 + random.IntN(700)
	train := whole.train[random.IntN(len(whole.train)-size):][:size]
	var occurrences []int
	for _, s := range train {
		for _, span := range spansOf(s.Labels) {
			occurrences = append(occurrences, span.Type)
		}
	}
	kept := map[int]bool{}
	for range 1 + random.IntN(8) {
		kept[occurrences[random.IntN(len(occurrences))]] = true
	}
	drop := func(sentences []core.Sentence) []core.Sentence {
		sentences = slices.Clone(sentences)
		for i, s := range sentences {
			sentences[i].Labels = make([]core.Label, len(s.Labels))
			for w, label := range s.Labels {
				if kept[label.Type()] {
					sentences[i].Labels[w] = label
				}
			}
		}
		return sentences
	}
	return task{fmt.Sprintf("%s subset %d", whole.name, seed), drop(train), drop(whole.dev)}
}

func spansOf(labels []core.Label) []core.TokenSpan {
	predictions := make([]core.Prediction, len(labels))
	for i, label := range labels {
		predictions[i].Label = label
	}
	return core.SpansOf(predictions)
}

func (k task) f1(labels []core.Label) float64 {
	right, all := 0, 0
	for _, s := range k.dev {
		gold, found := spansOf(s.Labels), spansOf(labels[:len(s.Labels)])
		labels = labels[len(s.Labels):]
		all += len(gold) + len(found)
		for _, span := range found {
			if slices.Contains(gold, span) {
				right++
			}
		}
	}
	return 200 * float64(right) / float64(max(all, 1))
}

// features returns those of the preset crf.
func (k task) features(t *testing.T) (train, dev *core.Block) {
	x, err := lexical.Plugin.New(nil)
	if err == nil {
		err = x.(core.Fitter).Fit(t.Context(), core.Setting{}, &core.TrainingSet{Sentences: k.train})
	}
	if err == nil {
		train, err = x.(core.Extractor).Extract(t.Context(), &core.Batch{Sentences: k.train})
	}
	if err == nil {
		dev, err = x.(core.Extractor).Extract(t.Context(), &core.Batch{Sentences: k.dev})
	}
	if err != nil {
		t.Fatal(err)
	}
	return train, dev
}

func (k task) withEvoke(t *testing.T) outcome {
	train, dev := k.features(t)
	defaults, err := sdk.Configure[crf](nil)
	if err != nil {
		t.Fatal(err)
	}
	set := &core.TrainingSet{Sentences: k.train, Blocks: []*core.Block{train}}
	m, loss, err := fitSparse(t.Context(), set, defaults.L1, defaults.L2, defaults.Iterations)
	if err != nil {
		t.Fatal(err)
	}
	var labels []core.Label
	for _, p := range m.label(&core.Batch{Sentences: k.dev}, []*core.Block{dev}) {
		labels = append(labels, p.Label)
	}
	return outcome{loss, k.f1(labels)}
}

func (k task) withCRFsuite(t *testing.T) outcome {
	columns := func(b *core.Block, sentences []core.Sentence) (all [][][]int32) {
		for _, part := range b.Split(sentences) {
			words := make([][]int32, part.Rows())
			for w := range words {
				own, _ := part.Row(w)
				words[w] = append([]int32{}, own...)
			}
			all = append(all, words)
		}
		return all
	}
	var gold [][]core.Label
	for _, s := range k.train {
		gold = append(gold, s.Labels)
	}
	train, dev := k.features(t)
	var answer struct {
		Loss   float64
		Labels []core.Label
	}
	problem := map[string]any{"train": columns(train, k.train), "labels": gold, "test": columns(dev, k.dev)}
	peer.Run(t, problem, &answer, "crfsuite_reference.py")
	return outcome{answer.Loss, k.f1(answer.Labels)}
}

func TestTheLossAndF1AreThoseOfCRFsuite(t *testing.T) {
	var tasks []task
	for _, name := range append([]string{"m2e2", "geneva"}, peer.Corpora...) {
		tasks = append(tasks, readTask(t, name))
	}
	for seed := range uint64(50) {
		tasks = append(tasks, tasks[seed%6].subset(seed))
	}
	references := map[string]outcome{}
	if *update {
		for _, k := range tasks {
			references[k.name] = k.withCRFsuite(t)
		}
		if err := sdk.SaveJSON(referenceFile, references); err != nil {
			t.Fatal(err)
		}
	}
	if err := sdk.LoadJSON(referenceFile, &references); err != nil {
		t.Fatal(err)
	}
	for _, k := range tasks {
		got, want := k.withEvoke(t), references[k.name]
		t.Logf("%s: loss %.1f against %.1f, F1 %.1f against %.1f", k.name, got.Loss, want.Loss, got.F1, want.F1)
		if math.Abs(got.Loss/want.Loss-1) > 0.01 || math.Abs(got.F1-want.F1) > 1 {
			t.Errorf("%s: got %+v, but CRFsuite %+v", k.name, got, want)
		}
	}
}
