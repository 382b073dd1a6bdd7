package host

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/examples/news"
	"github.com/evoke-nlp/evoke/internal/property"
	"github.com/evoke-nlp/evoke/internal/tiny"
)

func modelOf(t *testing.T, h *Host, text string) *Model {
	dir := t.TempDir()
	text = strings.NewReplacer("DENSE", "{plugin = 'dmbert', model = '"+tiny.Path("bert")+"'}, {plugin = 'statistics', width = 8}", "SPARSE", "{plugin = 'lexical'}").Replace(text)
	check(t, os.WriteFile(filepath.Join(dir, "p.toml"), []byte(text+"\ntraining = {epochs = 1, learning_rate = 0.01}"), 0o666))
	job := Job{Pipeline: must(h.Pipeline(t.Context(), filepath.Join(dir, "p.toml")))(t), Train: must(news.Read(t.Context()))(t).Train[:40], Out: filepath.Join(dir, "model")}
	must(h.Train(t.Context(), job))(t)
	return load(t, h, job.Out)
}

func TestThePartsOfAnExplanationAddUpToTheModelsMargin(t *testing.T) {
	words := append(strings.Fields(strings.Join(news.Unseen, " ")), "opened", "fire", "🔥", "שלום")
	for name, text := range map[string]string{
		"joint":           "extractor = [DENSE]\ndiscriminator.plugin = 'joint'",
		"joint on both":   "extractor = [SPARSE, DENSE]\ndiscriminator = {plugin = 'joint', pieces = 'first'}",
		"a CRF on both":   "extractor = [DENSE, SPARSE]\ndiscriminator.plugin = 'crf'",
		"a sparse CRF":    "extractor = [SPARSE, {plugin = 'lexical', name = 'cased', lowercase = false}]\ndiscriminator.plugin = 'crf'",
		"a quadratic SVM": "extractor = [SPARSE, {plugin = 'statistics', features = 'direct'}]\ndiscriminator.plugin = 'svm'",
	} {
		t.Run(name, func(t *testing.T) {
			h := inProcess()
			if name == "joint on both" {
				h = withProcesses(t)
			}
			model, odds := modelOf(t, h, text), 0
			property.Check(t, func(r *rapid.T) {
				doc := core.Document{Text: strings.Join(rapid.SliceOfN(rapid.SampledFrom(words), 1, 8).Draw(r, "words"), " ")}
				var tokens []core.Token
				var predictions []core.Prediction
				for _, e := range must(model.Explain(t.Context(), doc, Focus{All: true}))(t) {
					number := slices.IndexFunc(model.team.types, func(name string) bool { return name == e.Leading[0].Type }) + 1
					label := map[byte]core.Label{'B': core.Begin(number), 'I': core.Inside(number)}[e.Leading[0].Label[0]]
					tokens, predictions = append(tokens, core.Token{Span: core.Span{Start: e.Start, End: e.End}}), append(predictions, core.Prediction{Label: label})
					if len(e.Leading) == 1 {
						continue
					}
					low, high := e.Margin.Value, e.Margin.Value
					for _, m := range append(e.Pieces, *e.Margin) {
						sum := 0.0
						for _, source := range m.Sources {
							sum += source.Value
						}
						if low, high = min(low, m.Value), max(high, m.Value); math.Abs(sum-m.Value) > 1e-4*max(1, math.Abs(m.Value)) {
							r.Fatalf("%q: the parts add up to %v: %+v", e.Text, sum, m)
						}
					}
					// The odds of a softmax are the exponential of the margin. Those of a mean over pieces lie between theirs.
					ratio := math.Log(e.Leading[0].Score / e.Leading[1].Score)
					if strings.Contains(name, "SVM") {
						ratio /= 2
					}
					if e.Leading[1].Score > 0.005 && !strings.Contains(name, "CRF") {
						if odds++; ratio < low-0.02 || ratio > high+0.02 {
							r.Fatalf("%q: the scores %+v do not fit margins from %v to %v", e.Text, e.Leading, low, high)
						}
					} else if strings.Contains(name, "CRF") { // no change of one label betters the best path
						if odds++; e.Margin.Value < -1e-4 {
							r.Fatalf("%q has the margin %v", e.Text, e.Margin.Value)
						}
					}
				}
				starts := func(triggers []core.Trigger) (all []any) {
					for _, each := range triggers {
						all = append(all, each.Start, each.Type)
					}
					return all
				}
				tagged := must(model.Tag(t.Context(), doc))(t)[0].Triggers
				if got := model.team.types.Decode(tokens, predictions); !strings.Contains(doc.Text, ". ") && !cmp.Equal(starts(got), starts(tagged)) {
					r.Fatalf("it explains %v, but predicts %v", got, tagged)
				}
			})
			if odds < 20 {
				t.Errorf("only %d margins were checked against the model", odds)
			}
		})
	}
}

func TestCountsInAnExplanation(t *testing.T) {
	h, dir := inProcess(), t.TempDir()
	die := core.Document{Text: "He fell", Triggers: []core.Trigger{{Start: 3, End: 7, Type: "Die"}}}
	train := slices.Concat(slices.Repeat([]core.Document{die}, 2), []core.Document{{Text: "Rain fell"}})
	counts := []Count{{"Die", 2}, {"", 1}}

	must(h.Train(t.Context(), Job{Pipeline: must(h.Pipeline(t.Context(), "memorize"))(t), Train: train, Out: filepath.Join(dir, "m")}))(t)
	got := must(load(t, h, filepath.Join(dir, "m")).Explain(t.Context(), core.Document{Text: "She fell"}, Focus{}))(t)
	if diff := cmp.Diff([]Explanation{{Start: 4, End: 8, Text: "fell", Leading: []Choice{{"B-Die", "Die", 0.6667}}, Counts: []Counts{{"memorize", counts, nil}}}}, got); diff != "" {
		t.Error(diff)
	}

	// With only counts to go by, the decision is theirs.
	file := filepath.Join(dir, "p.toml")
	check(t, os.WriteFile(file, []byte(`extractor = [{plugin = "statistics", features = "direct", training_counts = "all"}]
		discriminator.plugin = "joint"
		training = {epochs = 30, learning_rate = 0.1, dev_share = 0}`), 0o666))
	must(h.Train(t.Context(), Job{Pipeline: must(h.Pipeline(t.Context(), file))(t), Train: train, Out: filepath.Join(dir, "s")}))(t)
	e := must(load(t, h, filepath.Join(dir, "s")).Explain(t.Context(), core.Document{Text: "She fell. So fell"}, Focus{At: new(16)}))(t)
	if len(e) != 1 || e[0].Start != 13 || e[0].Leading[0].Type != "Die" || e[0].WithoutStatistics.Label != "O" || !cmp.Equal(e[0].Counts, []Counts{{"statistics", counts, new(0.75)}}) {
		t.Errorf("got %+v", e)
	}
}
