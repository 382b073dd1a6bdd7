package host

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/internal/store"
)

func filesOf(t *testing.T, h *Host, job Job) store.Checksums {
	t.Helper()
	must(h.Train(t.Context(), job))(t)
	return must(store.Read(job.Out))(t).Files
}

func TestTheSameSeedGivesTheSameModelInOneProcessOrThree(t *testing.T) {
	h := inProcess()
	first := filesOf(t, h, tinyJob(t, h))
	if !maps.Equal(first, filesOf(t, withProcesses(t), tinyJob(t, h))) {
		t.Error("the models differ")
	}
	other := tinyJob(t, h)
	other.Seed = 2
	if maps.Equal(first, filesOf(t, h, other)) {
		t.Error("another seed gave the same model")
	}
}

func TestAStoppedRunResumesToTheSameModel(t *testing.T) {
	h := inProcess()
	job := tinyJob(t, h)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	job.OnStep = func(p Progress) {
		if p.Epoch == 2 && p.Step == 5 {
			cancel()
		}
	}
	if _, err := h.Train(ctx, job); !errors.Is(err, ErrResumable) || exists(job.Out) {
		t.Fatalf("got %v", err)
	}
	changed := job
	changed.Seed++
	_, err := h.Train(t.Context(), changed)
	wantError(t, err, "--restart")

	var steps []Progress
	job.OnStep = func(p Progress) { steps = append(steps, p) }
	if !maps.Equal(filesOf(t, h, job), filesOf(t, h, tinyJob(t, h))) {
		t.Error("the models differ")
	}
	if steps[0].Epoch != 2 || steps[0].Step != 6 || exists(job.Out+store.WorkspaceSuffix) {
		t.Errorf("it went on from %+v, or left its checkpoints", steps[0])
	}
}

func TestTheBestEpochIsKept(t *testing.T) {
	h := inProcess()
	job := tinyJob(t, h, asFeatures("training.epochs=40", "training.patience=2", "training.warmup=0")...)
	result := must(h.Train(t.Context(), job))(t)
	if n := len(result.Epochs); n == 40 || n != result.BestEpoch+2 || result.Dev.Classification.F1() < 0.5 {
		t.Errorf("epoch %d of %d is best, with %+v", result.BestEpoch, n, result.Dev.Classification)
	}
	if got := must(load(t, h, job.Out).Evaluate(t.Context(), job.Dev...))(t); !reflect.DeepEqual(got, result.Dev) {
		t.Errorf("the saved model scores %+v, not %+v", got, result.Dev)
	}
}

func TestNothingIsOverwrittenUnasked(t *testing.T) {
	h := inProcess()
	job := tinyJob(t, h, "discriminator.plugin=memorize")
	filesOf(t, h, job)
	_, err := h.Train(t.Context(), job)
	wantError(t, err, "--overwrite")
	job.Overwrite = true
	filesOf(t, h, job)

	notes := filepath.Join(job.Out, "notes.txt")
	check(t, os.WriteFile(notes, nil, 0o666))
	_, err = h.Train(t.Context(), job)
	wantError(t, err, notes)
	job.Out = filepath.Dir(job.Out)
	_, err = h.Train(t.Context(), job)
	wantError(t, err, "is not a model")
}

func TestFromGoesOnFromTheEncoder(t *testing.T) {
	h := inProcess()
	first := tinyJob(t, h)
	second := tinyJob(t, h, "dmbert.learning_rate_factor=0", "training.epochs=1")
	const encoder = "dmbert/model.safetensors"
	want := filesOf(t, h, first)[encoder]
	second.From = first.Out
	if filesOf(t, h, second)[encoder] != want {
		t.Error("the frozen encoder is not the first model's")
	}
	check(t, os.RemoveAll(first.Out))
	load(t, h, second.Out)
}

func TestOneDocumentStillHasADevSetHeldOut(t *testing.T) {
	h := inProcess()
	job := tinyJob(t, h, "training.epochs=1")
	var whole core.Document
	for _, d := range job.Train {
		shift := len(whole.Text) // the text is ASCII
		for _, trigger := range d.Triggers {
			moved := core.Trigger{Start: trigger.Start + shift, End: trigger.End + shift, Type: trigger.Type}
			whole.Triggers = append(whole.Triggers, moved)
		}
		whole.Text += d.Text + "\n"
	}
	job.Train = []core.Document{whole}
	job.Dev = nil
	ctx, said := listen(t)
	result := must(h.Train(ctx, job))(t)
	if result.Dev.Classification.Gold == 0 || !strings.Contains(said(), "holding out 5 of the 54 training blocks") {
		t.Errorf("dev %+v; said: %s", result.Dev, said())
	}
}

func TestATypeOnlyInDevIsAMiss(t *testing.T) {
	h := inProcess()
	job := tinyJob(t, h, "training.epochs=1")
	job.Dev[0].Triggers[0].Type = "New"
	if got := must(h.Train(t.Context(), job))(t).Dev.Types["New"]; got.Gold != 1 || got.Predicted != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestTrainingWithNoTriggersIsRefused(t *testing.T) {
	job := tinyJob(t, inProcess())
	job.Train = []core.Document{{Text: "Nothing happened."}}
	_, err := inProcess().Train(t.Context(), job)
	wantError(t, err, "has no triggers")
}
