package host

import (
	"context"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/extractors/dmbert"
	"github.com/evoke-nlp/evoke/internal/tiny"
)

// counting is the plugin dmbert, with a count of the words that it has read.
type counting struct {
	core.Plugin
	core.LearningExtractor
	words *atomic.Int64
}

func (c counting) New(options map[string]any) (core.Component, error) {
	x, err := c.Plugin.New(options)
	c.LearningExtractor = x.(core.LearningExtractor)
	return c, err
}

func (c counting) Extract(ctx context.Context, batch *core.Batch) (*core.Block, error) {
	c.words.Add(int64(batch.Words()))
	return c.LearningExtractor.Extract(ctx, batch)
}

func TestAFrozenExtractorReadsEachSentenceOnce(t *testing.T) {
	run := func(overrides ...string) (words int64, losses []float64, job Job) {
		var read atomic.Int64
		h := inProcess()
		h.Plugins = slices.Insert(h.Plugins, 0, core.Plugin(counting{Plugin: dmbert.Plugin, words: &read}))
		// With context, only an encoder that is run in each epoch would see the edges of its passages move.
		job = tinyJob(t, h, append(overrides, "training.patience=0", "training.clip=0", "dmbert.context=false")...)
		for _, e := range must(h.Train(t.Context(), job))(t).Epochs {
			losses = append(losses, e.Loss)
		}
		return read.Load(), losses, job
	}
	once, _, _ := run("dmbert.frozen=true", "training.epochs=1")
	words, losses, job := run("dmbert.frozen=true")
	again, want, _ := run("dmbert.learning_rate_factor=0", "dmbert.dropout=0")
	if words != once || again < 2*once {
		t.Errorf("it read %d words in one epoch and %d in three; unfrozen, %d", once, words, again)
	}
	if diff := cmp.Diff(want, losses, cmpopts.EquateApprox(1e-3, 0)); diff != "" {
		t.Errorf("the losses are not those of an encoder that stands still: %s", diff)
	}
	const name = "encoder.layer.0.output.dense.weight"
	saved := readTensors(t, filepath.Join(job.Out, "dmbert", "model.safetensors"))
	first := readTensors(t, tiny.Path("bert/model.safetensors"))
	if len(saved[name]) == 0 || !slices.Equal(saved[name], first[name]) {
		t.Error("its weights have changed")
	}
}
