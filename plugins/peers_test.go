//go:build peers

package plugins

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/discriminators/evita"
	"github.com/evoke-nlp/evoke/extractors/lexical"
	"github.com/evoke-nlp/evoke/internal/peer"
	"github.com/evoke-nlp/evoke/sdk"
)

func TestThePluginsThatNeedWordNetPassTheConformanceKit(t *testing.T) {
	conform(t, evita.Plugin, nil)
	conform(t, lexical.Plugin, map[string]any{"synonyms": true})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// parsedSentences has each word as text/head/relation/entity.
func parsedSentences() (sentences []core.Sentence) {
	for _, each := range []struct {
		words   string
		targets []core.TokenSpan
	}{
		{
			"Hamas/1/nsubj/B-ORG opened/1/ROOT/O fire/1/dobj/O in/1/prep/O Tel/5/compound/B-GPE " +
				"Aviv/3/pobj/I-GPE killing/1/advcl/O two/6/dobj/O",
			[]core.TokenSpan{{Start: 1, End: 3, Type: 1, Score: 1}, {Start: 6, End: 7, Type: 2, Score: 1}},
		},
		{"Run/0/ROOT/O", nil},
		{"The/1/det/O man/2/nsubj/O died/2/ROOT/O", []core.TokenSpan{{Start: 2, End: 3, Type: 2, Score: 1}}},
	} {
		s := core.Sentence{Layers: core.Layers{}, Targets: each.targets}
		for word := range strings.FieldsSeq(each.words) {
			parts := strings.Split(word, "/")
			s.Tokens = append(s.Tokens, core.Token{Text: parts[0]})
			for i, layer := range []string{core.LayerHead, core.LayerDependency, core.LayerEntity} {
				s.Layers[layer] = append(s.Layers[layer], parts[i+1])
			}
		}
		for _, p := range core.LabelsOf(s.Targets, len(s.Tokens)) {
			s.Labels = append(s.Labels, p.Label)
		}
		sentences = append(sentences, s)
	}
	return sentences
}

func forPyTorch(sentences []core.Sentence) (records []map[string]any) {
	relations := sdk.Vocabulary{}
	for _, s := range sentences {
		var words []string
		var heads []int
		for i, token := range s.Tokens {
			head, _ := strconv.Atoi(s.Layers[core.LayerHead][i])
			words = append(words, token.Text)
			heads = append(heads, head)
		}
		targets := [][]int{}
		for _, target := range s.Targets {
			targets = append(targets, []int{target.Start, target.End, target.Type})
		}
		relations.Add(s.Layers[core.LayerDependency]...)
		records = append(records, map[string]any{
			"words": words, "heads": heads, "relations": relations.Numbers(s.Layers[core.LayerDependency]),
			"entities": s.Layers[core.LayerEntity], "labels": s.Labels, "targets": targets,
		})
	}
	return records
}

func noise(n int) []float32 {
	random := rand.New(rand.NewPCG(uint64(n), 0))
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	return values
}

func TestTheBaselinesLayersEqualPyTorch(t *testing.T) {
	var jobs []map[string]any
	var got []pass
	for _, c := range []struct {
		plugin  string
		options map[string]any
	}{
		{"graph", map[string]any{"kind": "gated", "hidden": 7, "dropout": 0.0}},
		{"graph", map[string]any{"kind": "mean", "hidden": 12, "all_layers": true, "dropout": 0.0}},
		{"graph", map[string]any{"kind": "edges", "hidden": 7, "layers": 3, "all_layers": true, "dropout": 0.0}},
		{"pooling", map[string]any{"dropout": 0.0}},
		{"selection", map[string]any{"masks": 3, "words": 2, "pair_weight": 1.0}},
		{"gates", map[string]any{"diversity": 0.3, "importance": 2.0, "dropout": 0.0}},
		{"branches", map[string]any{"hidden": 5, "dropout": 0.0}},
		{"joint", map[string]any{"layer_norm": false, "event_weight": 5.0}},
	} {
		all := Builtin()
		p := all[slices.IndexFunc(all, func(p core.Plugin) bool { return p.Describe().Name == c.plugin })]
		for _, o := range p.Describe().Options {
			if _, given := c.options[o.Name]; !given {
				c.options[o.Name] = o.Default
			}
		}
		own, job := step(t, p, c.options)
		got = append(got, own)
		jobs = append(jobs, job)
	}
	var wanted []struct {
		pass
		Differences map[string]float64
	}
	peer.Run(t, jobs, &wanted, "layers.py")
	for i, job := range jobs {
		layer := fmt.Sprint(job["plugin"], " with ", job["options"])
		diff := cmp.Diff(wanted[i].pass, got[i], cmpopts.EquateApprox(1e-3, 1e-5), cmpopts.EquateEmpty())
		if diff != "" {
			t.Errorf("%s: %s", layer, diff)
		}
		for name, difference := range wanted[i].Differences {
			if difference > 1e-3 {
				t.Errorf("%s: the gradient of %s is off by %g of its size", layer, name, difference)
			}
		}
	}
}

// A pass is what a training step gives.
type pass struct {
	Rows, Gradient []float32
	Loss           float64
}

// step takes one of plain gradient descent, so that the weights show their gradients. It returns
// the job that has bench/layers.py take the same.
func step(t *testing.T, p core.Plugin, options map[string]any) (got pass, job map[string]any) {
	const width = 12
	ctx := t.Context()
	component, err := p.New(options)
	check(t, err)
	learner := component.(core.Learner)
	batch := &core.Batch{Sentences: parsedSentences(), Training: true}
	inputs := []*core.Block{{Width: width, Values: noise(batch.Words() * width)}}
	set := &core.TrainingSet{Sentences: batch.Sentences, Inputs: []core.Input{{Form: core.Dense, Width: width}}}
	check(t, learner.Fit(ctx, core.Setting{Types: core.Types{"Attack", "Die"}, Seed: 1, Device: "cpu"}, set))
	before, after := t.TempDir(), t.TempDir()
	check(t, learner.Save(ctx, before))

	var ofRows []float32
	if x, ok := component.(core.LearningExtractor); ok {
		batch.Inputs = inputs
		block, err := x.Extract(ctx, batch)
		check(t, err)
		ofRows = noise(len(block.Values))
		report, err := x.Backward(ctx, ofRows)
		check(t, err)
		got = pass{block.Values, report.InputGradients[0], report.Loss}
	} else {
		report, gradients, err := component.(core.LearningDiscriminator).Loss(ctx, batch, inputs)
		check(t, err)
		got = pass{nil, gradients[0], report.Loss}
	}
	check(t, learner.Step(ctx, core.Step{Plain: true, Rate: 1, Scale: 1}))
	check(t, learner.Save(ctx, after))

	return got, map[string]any{
		"plugin": p.Describe().Name, "options": options, "sentences": forPyTorch(batch.Sentences),
		"input": inputs[0].Values, "gradient": ofRows, "before": before, "after": after,
	}
}
