package host

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/tiny"
)

// TestEveryPairing runs each cell of the table in docs/pipelines.md: it must learn, and
// give the same scores once saved and loaded.
func TestEveryPairing(t *testing.T) {
	model := fmt.Sprintf("model = %q\n", tiny.Path("bert"))
	tables := map[string]string{"dmbert": model + "pooling = 'none'\n", "statistics": model + "width = 4\nfeatures = 'direct'\n", "lexical": ""}
	for _, extractors := range []string{"dmbert", "statistics", "lexical", "dmbert+statistics+lexical"} {
		for _, discriminator := range []string{"joint", "crf", "svm", "memorize"} {
			t.Run(extractors+" "+discriminator, func(t *testing.T) {
				text := fmt.Sprintf("[training]\nepochs = 15\npatience = 0\nbatch_size = 8\nlearning_rate = 0.015\n[discriminator]\nplugin = %q\n", discriminator)
				for name := range strings.SplitSeq(extractors, "+") {
					text += fmt.Sprintf("[[extractor]]\nplugin = %q\n%s", name, tables[name])
				}
				h := inProcess()
				job := tinyJob(t, h)
				job.Pipeline, job.Dev = must(pipelineOf(t, text))(t), job.Train
				result := must(h.Train(t.Context(), job))(t)
				if got := must(load(t, withProcesses(t), job.Out).Evaluate(t.Context(), job.Dev...))(t); !reflect.DeepEqual(got, result.Dev) {
					t.Errorf("the loaded model scores %+v, not %+v", got, result.Dev)
				}
				// The encoder alone, tiny and random, can learn only a little.
				if f1 := result.Dev.Classification.F1(); f1 == 0 || f1 < 0.5 && extractors != "dmbert" {
					t.Errorf("on its own training set it scores %+v", result.Dev.Classification)
				}
				byGradient := discriminator == "joint" || discriminator == "crf" && extractors != "lexical"
				if (len(result.Epochs) > 0) != byGradient {
					t.Errorf("it took %d epochs", len(result.Epochs))
				}
			})
		}
	}
}

func TestPairingsWithNoMeaningAreRefused(t *testing.T) {
	_, err := pipelineOf(t, "[discriminator]\nplugin = 'svm'")
	wantError(t, err, "needs at least one [[extractor]]")
	_, err = pipelineOf(t, "[[extractor]]\nplugin = 'spacy'\n[[extractor]]\nplugin = 'lexical'\ntemporal = true\n[discriminator]\nplugin = 'crf'")
	wantError(t, err, `"spacy" is among the annotators, not the extractors`,
		`p.toml:5:1: extractor[1].temporal: this reads layers that no annotator adds (tag, lemma, head, dependency, time); write [[annotator]], and plugin = "spacy"`)
}

func TestAnAnnotatorThatNothingReadsIsLeftOut(t *testing.T) {
	if p := must(inProcess().Pipeline(t.Context(), "step", "discriminator.plugin=memorize"))(t); len(p.Components()) != 1 {
		t.Errorf("got %+v", p)
	}
}

func TestTypesAreRenamedInTrainingAndInScoring(t *testing.T) {
	h := inProcess()
	job := tinyJob(t, h)
	job.Pipeline = must(h.Pipeline(t.Context(), "crf", "types.*=Other", "types.Die=Harm", "types.Injure=Harm", "types.Meet=", "types.Atack=X"))(t)
	ctx, said := listen(t)
	must(h.Train(ctx, job))(t)
	m := load(t, h, job.Out)
	scores := must(m.Evaluate(t.Context(), job.Train...))(t)
	if !reflect.DeepEqual(m.Types(), core.Types{"Harm", "Other"}) || len(scores.Types) != 2 || scores.Classification.F1() < 0.95 {
		t.Errorf("types %v, scores %+v", m.Types(), scores)
	}
	if !strings.Contains(said(), `did you mean "Attack"?`) {
		t.Errorf("said: %s", said())
	}
}
