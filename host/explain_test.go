package host

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/examples/news"
	"github.com/evoke-nlp/evoke/internal/property"
	"github.com/evoke-nlp/evoke/internal/tiny"
)

// modelOf trains a pipeline for one epoch. DENSE and SPARSE in its text stand for extractors.
func modelOf(t *testing.T, h *Host, text string) *Model {
	text = strings.NewReplacer(
		"DENSE", "{plugin = 'dmbert', model = '"+tiny.Path("bert")+"'}, {plugin = 'statistics', width = 8}",
		"SPARSE", "{plugin = 'lexical'}",
	).Replace(text)
	text += "\ntraining = {epochs = 1, learning_rate = 0.01}"
	return modelToExplain(t, h, text, must(news.Read(t.Context()))(t).Train[:40])
}

func modelToExplain(t *testing.T, h *Host, pipelineText string, train []core.Document) *Model {
	dir := t.TempDir()
	file := filepath.Join(dir, "p.toml")
	check(t, os.WriteFile(file, []byte(pipelineText), 0o666))
	job := Job{Pipeline: must(h.Pipeline(t.Context(), file))(t), Train: train, Out: filepath.Join(dir, "model")}
	must(h.Train(t.Context(), job))(t)
	return load(t, h, job.Out)
}

func TestThePartsOfAnExplanationAddUpToTheModelsMargin(t *testing.T) {
	words := append(strings.Fields(strings.Join(news.Unseen, " ")), "opened", "fire", "🔥", "שלום")
	for _, c := range []struct {
		name, extractors, discriminator string
		// oddsPerMargin is the logarithm of the odds for a margin of 1, or 0 if the two are not so related.
		oddsPerMargin float64
	}{
		{"joint", "DENSE", "plugin = 'joint'", 1},
		{"joint on both", "SPARSE, DENSE", "plugin = 'joint', pieces = 'first'", 1},
		{"a CRF on both", "DENSE, SPARSE", "plugin = 'crf'", 0},
		{"a sparse CRF", "SPARSE, {plugin = 'lexical', name = 'cased', lowercase = false}", "plugin = 'crf'", 0},
		{"a quadratic SVM", "SPARSE, {plugin = 'statistics', features = 'direct'}", "plugin = 'svm'", 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			h := inProcess()
			if c.name == "joint on both" {
				h = withProcesses(t)
			}
			model := modelOf(t, h, "extractor = ["+c.extractors+"]\ndiscriminator = {"+c.discriminator+"}")
			checked := 0
			property.Check(t, func(r *rapid.T) {
				drawn := rapid.SliceOfN(rapid.SampledFrom(words), 1, 8).Draw(r, "words")
				doc := core.Document{Text: strings.Join(drawn, " ")}
				explanations := must(model.Explain(t.Context(), doc, Focus{All: true}))(t)
				for _, e := range explanations {
					if len(e.Leading) > 1 && checkMargin(r, e, c.oddsPerMargin) {
						checked++
					}
				}
				tagged := must(model.Tag(t.Context(), doc))(t)[0].Triggers
				alike := cmp.Options{cmpopts.EquateApprox(0, 1e-3), cmpopts.EquateEmpty()} // the batches differ
				if diff := cmp.Diff(tagged, explainedTriggers(explanations), alike); diff != "" {
					r.Fatalf("it predicts one thing (-) and explains another (+):\n%s", diff)
				}
			})
			if checked < 20 {
				t.Errorf("only %d margins were checked against the model", checked)
			}
		})
	}
}

func explainedTriggers(words []Explanation) []core.Trigger {
	var triggers []core.Trigger
	for _, e := range words {
		if e.Trigger != nil && e.Trigger.Start == e.Start {
			triggers = append(triggers, *e.Trigger)
		}
	}
	return triggers
}

// checkMargin checks that the sources add up. It reports whether it could also check the margin against the model.
func checkMargin(r *rapid.T, e Explanation, oddsPerMargin float64) bool {
	low, high := e.Margin.Value, e.Margin.Value
	for _, m := range append(e.Pieces, *e.Margin) {
		sum := 0.0
		for _, source := range m.Sources {
			sum += source.Value
		}
		if math.Abs(sum-m.Value) > 1e-4*max(1, math.Abs(m.Value)) {
			r.Fatalf("%q: the parts add up to %v: %+v", e.Text, sum, m)
		}
		low, high = min(low, m.Value), max(high, m.Value)
	}
	if oddsPerMargin == 0 { // a CRF: no change of labels betters the best path
		if e.Margin.Value < -1e-4 {
			r.Fatalf("%q has the margin %v", e.Text, e.Margin.Value)
		}
		return true
	}
	if e.Leading[1].RawScore <= 0.005 { // too coarsely rounded
		return false
	}
	// The odds of a softmax are the exponential of the margin. Those of a mean over pieces lie between theirs.
	implied := math.Log(e.Leading[0].RawScore/e.Leading[1].RawScore) / oddsPerMargin
	if implied < low-0.02 || implied > high+0.02 {
		r.Fatalf("%q: the scores %+v do not fit margins from %v to %v", e.Text, e.Leading, low, high)
	}
	return true
}

func TestATriggerIsExplainedWholeWithTheScoreThatTagGives(t *testing.T) {
	const sparseCRF = "extractor = [{plugin = 'lexical'}]\ndiscriminator.plugin = 'crf'"
	laidOff := []core.Trigger{{Start: 13, End: 21, Type: "EndPosition"}}
	model := modelToExplain(t, inProcess(), sparseCRF, append(must(news.Read(t.Context()))(t).Train,
		core.Document{Text: "Sailors were laid off.", Triggers: laidOff},
		core.Document{Text: "Drivers were laid off in May.", Triggers: laidOff}))
	model.manifest.Result.Calibration = &score.Calibration{Slope: 0.5, Shift: -1}
	doc := core.Document{Text: "🔥 Two hundred staff were laid off."}
	tagged := must(model.Tag(t.Context(), doc))(t)[0].Triggers
	if len(tagged) != 1 || tagged[0].Text != "laid off" {
		t.Fatalf("it finds %v", tagged)
	}
	for name, focus := range map[string]Focus{
		"its last word":  {At: new(30)},
		"its first word": {Words: []string{"LAID"}},
		"the phrase":     {Words: []string{"Laid off"}},
	} {
		words := must(model.Explain(t.Context(), doc, focus))(t)
		if len(words) != 2 || words[0].Text != "laid" || words[1].Text != "off" {
			t.Fatalf("%s: got %+v", name, words)
		}
		for _, e := range words {
			if e.Margin == nil {
				t.Errorf("%s: %q has no rival", name, e.Text)
			}
			label := e.Leading[0]
			if !reflect.DeepEqual(*e.Trigger, tagged[0]) || label.Score != tagged[0].Score ||
				label.RawScore <= label.Score {
				t.Errorf("%s: %q has %+v and %+v, but Tag gives %+v", name, e.Text, e.Trigger, label, tagged[0])
			}
		}
	}
	if words := must(model.Explain(t.Context(), doc, Focus{Words: []string{"laid of"}}))(t); len(words) != 0 {
		t.Errorf("a part of a word picks %+v", words)
	}
}

func TestExplainRefusesOffsetsOutsideTheText(t *testing.T) {
	model := load(t, inProcess(), "testdata/released/1/memorize")
	doc := core.Document{Text: "Men died", Words: [][]core.Span{{{Start: 4, End: 9}}}}
	if words, err := model.Explain(t.Context(), doc, Focus{All: true}); err == nil {
		t.Errorf("got %+v", words)
	}
}

func TestCountsInAnExplanation(t *testing.T) {
	die := core.Document{Text: "He fell", Triggers: []core.Trigger{{Start: 3, End: 7, Type: "Die"}}}
	train := slices.Concat(slices.Repeat([]core.Document{die}, 2), []core.Document{{Text: "Rain fell"}})
	counts := []Count{{Type: "Die", Count: 2}, {Count: 1}}

	model := modelToExplain(t, inProcess(), "discriminator.plugin = 'memorize'", train)
	got := must(model.Explain(t.Context(), core.Document{Text: "She fell"}, Focus{}))(t)
	want := []Explanation{{
		Start: 4, End: 8, Text: "fell",
		Trigger: &core.Trigger{Start: 4, End: 8, Text: "fell", Type: "Die", Score: 0.6667},
		Leading: []Choice{{Label: "B-Die", Type: "Die", Score: 0.6667, RawScore: 0.6667}},
		Counts:  []Counts{{Component: "memorize", Types: counts}},
	}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

	// With only counts to go by, the decision is theirs.
	model = modelToExplain(t, inProcess(), `
		extractor = [{plugin = "statistics", features = "direct", training_counts = "all"}]
		discriminator.plugin = "joint"
		training = {epochs = 30, learning_rate = 0.1, dev_share = 0}`, train)
	got = must(model.Explain(t.Context(), core.Document{Text: "She fell. So fell"}, Focus{At: new(16)}))(t)
	if len(got) != 1 {
		t.Fatalf("got %+v", got)
	}
	e := got[0]
	if e.Start != 13 || e.Leading[0].Type != "Die" || e.WithoutStatistics.Label != "O" {
		t.Errorf("got %+v", e)
	}
	if diff := cmp.Diff([]Counts{{Component: "statistics", Types: counts, Weight: new(0.75)}}, e.Counts); diff != "" {
		t.Error(diff)
	}
}
