//go:build peers

package host

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/examples/news"
	"github.com/evoke-nlp/evoke/internal/peer"
)

func TestStepsEqualPyTorch(t *testing.T) {
	dir := t.TempDir()
	peer.Run(t, nil, nil, "tiny.py", dir)
	stepsEqualPyTorch(t, dir)
}

func TestPresetsThatRunSpacy(t *testing.T) {
	for _, preset := range []string{"step", "sim-evita"} {
		h := withProcesses(t)
		job := tinyJob(t, h)
		job.Pipeline = must(h.Pipeline(t.Context(), preset, "training.raw_text=../examples/news/test.jsonl"))(t)
		ctx, said := listen(t)
		result := must(h.Train(ctx, job))(t)
		got := must(load(t, h, job.Out).Evaluate(t.Context(), job.Dev...))(t)
		if got.Classification != result.Dev.Classification || got.Identification.F1() < 0.5 {
			t.Errorf("%s: the loaded model scores %+v, and the trained one %+v", preset, got, result.Dev)
		}
		if !strings.Contains(said(), "spacy annotates 312 sentences") { // 45 of them raw
			t.Errorf("said: %s", said())
		}
	}
}

func TestThePythonEncoderHasTheLossesOfTheBuiltInOne(t *testing.T) {
	installPython(t, "../examples/plugins/evoke-plugin-encoder/evoke_plugin_encoder.py", "encoder")
	h := withProcesses(t)
	losses := func(overrides ...string) (losses []float64) {
		overrides = append(overrides, "statistics.dropout=0", "training.epochs=1", "training.batch_size=6",
			"training.dev_share=0", "training.weight_decay=0.1")
		must(h.Train(t.Context(), Job{
			Pipeline: must(h.Pipeline(t.Context(), "../bench/fused.toml", overrides...))(t),
			Train:    must(news.Read(t.Context()))(t).Train[:10],
			Out:      filepath.Join(t.TempDir(), "model"),
			OnStep:   func(p Progress) { losses = append(losses, p.Loss) },
		}))(t)
		return losses
	}
	const model = "model=sentence-transformers/all-MiniLM-L6-v2"
	want := losses("dmbert."+model, "dmbert.pooling=none", "dmbert.dropout=0", "dmbert.precision=float32")
	got := losses("dmbert.plugin=encoder", "encoder."+model, "encoder.dropout=false")
	t.Log(want, got)
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-4, 0)); diff != "" || len(want) != 5 {
		t.Errorf("over %d steps: %s", len(want), diff)
	}
}

func TestEveryPairingWithAnEncoderLearnsWithDefaultSettings(t *testing.T) {
	checkPairings(t, "sentence-transformers/all-MiniLM-L6-v2", "dmbert")
}

// Each baseline has the prior beside it, as three more lines of its file. Only the sizes of the runs are changed.
func TestTheBaselinesOfThePaperLearn(t *testing.T) {
	const (
		encoder = "dmbert.model=sentence-transformers/all-MiniLM-L6-v2"
		prior   = "\n[[extractor]]\nplugin = 'statistics'\nfeatures = 'prior'\n"
	)
	for preset, overrides := range map[string][]string{
		"m-full":  {encoder, "dmbert.layer=2", "training.epochs=3"},
		"g-gcn":   {encoder, "training.epochs=6"},
		"gcn-ed":  {"training.epochs=8", "rnn.hidden=64", "rnn.layers=1", "graph.hidden=64"},
		"fbrnn":   {"training.epochs=6"},
		"ee-gcn":  {"training.epochs=6"},
		"tac-top": nil,
	} {
		t.Run(preset, func(t *testing.T) {
			h := inProcess()
			text := must(h.Preset(preset))(t) + prior
			job := newsJob(t, must(pipelineOf(t, text, append(overrides, "training.batch_size=4")...))(t))
			result := must(h.Train(t.Context(), job))(t)
			got := must(load(t, h, job.Out).Evaluate(t.Context(), job.Dev...))(t)
			if got.Classification != result.Dev.Classification || got.Classification.F1() < 0.5 {
				t.Errorf("the loaded model scores %+v, and the trained one %+v", got.Classification, result.Dev)
			}
			t.Log(got.Classification.F1())
			if first, last := result.Epochs[0].Loss, result.Epochs[len(result.Epochs)-1].Loss; last > first/2 {
				t.Errorf("the loss goes from %g to %g", first, last)
			}
		})
	}
}

func TestEvitaFollowsItsRules(t *testing.T) {
	train := []core.Document{marked("They [ran|OCCURRENCE]. She [said|REPORTING] so. He is [able|I_STATE]. " +
		"It is [cold|STATE]. The [fire|OCCURRENCE] [spread|OCCURRENCE]. The [fire|OCCURRENCE] [died|OCCURRENCE].")}
	m := modelFrom(t, must(inProcess().Preset("evita"))(t), train)
	for text, want := range map[string]string{
		"The minister has denied the invasion.": "denied|REPORTING invasion|OCCURRENCE",
		"We have to leave the house on Monday.": "leave|OCCURRENCE",
		"She was afraid, and the road was wet.": "afraid|I_STATE wet|STATE",
		"The table is in the kitchen.":          "",
	} {
		if got := found(t, m, text); got != want {
			t.Errorf("%s: got %q", text, got)
		}
	}
}
