package host

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/tiny"
)

// extractorTables holds the rows of the table in docs/pipelines.md. ENCODER stands for the encoder's name.
var extractorTables = map[string]string{
	"dmbert":     "{plugin = 'dmbert', model = ENCODER}",
	"statistics": "{plugin = 'statistics', model = ENCODER}",
	"prior":      "{plugin = 'statistics', name = 'prior', features = 'prior'}",
	"lexical":    "{plugin = 'lexical'}",
	"rnn":        "{plugin = 'rnn', input = ['statistics']}",
}

// checkPairings trains each of the extractors, joined by "+", under each discriminator. Nothing is
// set but the encoder. Each must reach an F1 on dev, and give the same scores once saved and loaded.
func checkPairings(t *testing.T, encoder string, rows ...string) {
	for _, row := range rows {
		var tables []string
		for name := range strings.SplitSeq(row, "+") {
			tables = append(tables, strings.ReplaceAll(extractorTables[name], "ENCODER", strconv.Quote(encoder)))
		}
		for discriminator, leastF1 := range map[string]float64{"joint": 0.55, "crf": 0.55, "spans": 0.55, "svm": 0.4} {
			if discriminator == "svm" && strings.Contains(row, "rnn") { // no gradient would reach the network
				continue
			}
			t.Run(row+" "+discriminator, func(t *testing.T) {
				t.Parallel() // an SVM or a plugin process can run while another pairing has libtorch
				text := fmt.Sprintf("extractor = [%s]\n[discriminator]\nplugin = %q",
					strings.Join(tables, ", "), discriminator)
				job := newsJob(t, must(pipelineOf(t, text))(t))
				result := must(inProcess().Train(t.Context(), job))(t)
				loaded := must(load(t, withProcesses(t), job.Out).Evaluate(t.Context(), job.Dev...))(t)
				if !reflect.DeepEqual(loaded, result.Dev) {
					t.Errorf("the loaded model scores %+v, not %+v", loaded, result.Dev)
				}
				if result.Dev.Classification.F1() < leastF1 {
					t.Errorf("on dev it scores %+v", result.Dev.Classification)
				}
			})
		}
	}
}

// The tiny encoder is random, so the rows with an encoder alone are tested with a pretrained one, under the tag peers.
func TestEveryPairingLearnsWithDefaultSettings(t *testing.T) {
	checkPairings(t, tiny.Path("bert"),
		"statistics", "prior", "lexical", "lexical+prior", "statistics+rnn", "dmbert+statistics+lexical")
}

func TestAPriorLeavesTheSparseCRFToLBFGS(t *testing.T) {
	train := func(text string, overrides ...string) (*Result, Job) {
		job := newsJob(t, must(pipelineOf(t, text+"\n[discriminator]\nplugin = 'crf'", overrides...))(t))
		return must(inProcess().Train(t.Context(), job))(t), job
	}
	both := "extractor = [" + extractorTables["lexical"] + "," + extractorTables["prior"] + "]"
	plain, _ := train("extractor = [" + extractorTables["lexical"] + "]")
	muted, _ := train(both, "prior.prior_weight=0")
	if !reflect.DeepEqual(muted, plain) {
		t.Errorf("with a prior of no weight it gives %+v, not %+v", muted, plain)
	}
	_, job := train(both)
	e := must(load(t, inProcess(), job.Out).Explain(t.Context(), core.Document{Text: "the"}, Focus{All: true}))(t)[0]
	if prior := e.Margin.Sources[1]; prior.Name != "prior" || prior.Value < 1 {
		t.Errorf(`the prior does not speak for no event on "the": %+v`, e.Margin)
	}
}

func TestPairingsWithNoMeaningAreRefused(t *testing.T) {
	_, err := pipelineOf(t, "[discriminator]\nplugin = 'svm'")
	wantError(t, err, "needs at least one [[extractor]]")
	_, err = pipelineOf(t, `[[extractor]]
plugin = 'spacy'
[[extractor]]
plugin = 'lexical'
temporal = true
[discriminator]
plugin = 'crf'`)
	wantError(t, err, `"spacy" is among the annotators, not the extractors`,
		`p.toml:5:1: extractor[1].temporal: this reads layers that no annotator adds `+
			`(tag, lemma, head, dependency, time); write [[annotator]], and plugin = "spacy"`)
}

func TestAnAnnotatorThatNothingReadsIsLeftOut(t *testing.T) {
	p := must(inProcess().Pipeline(t.Context(), "step", "discriminator.plugin=memorize"))(t)
	if len(p.Components()) != 1 {
		t.Errorf("got %+v", p)
	}
}

func TestTypesAreRenamedInTrainingAndInScoring(t *testing.T) {
	h := inProcess()
	job := tinyJob(t, h)
	renames := []string{"types.*=Other", "types.Die=Harm", "types.Injure=Harm", "types.Meet=", "types.Atack=X"}
	job.Pipeline = must(h.Pipeline(t.Context(), "crf", renames...))(t)
	ctx, said := listen(t)
	must(h.Train(ctx, job))(t)
	m := load(t, h, job.Out)
	scores := must(m.Evaluate(t.Context(), job.Train...))(t)
	renamed := reflect.DeepEqual(m.Types(), core.Types{"Harm", "Other"}) && len(scores.Types) == 2
	if !renamed || scores.Classification.F1() < 0.95 {
		t.Errorf("types %v, scores %+v", m.Types(), scores)
	}
	if !strings.Contains(said(), `did you mean "Attack"?`) {
		t.Errorf("said: %s", said())
	}
}
