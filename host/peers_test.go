//go:build peers

package host

import (
	"strings"
	"testing"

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
