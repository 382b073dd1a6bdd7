package host

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/pipeline"
	"github.com/evoke-nlp/evoke/internal/wire"
)

func (t *team) learners() []*member {
	return slices.DeleteFunc(slices.Clone(t.members), func(m *member) bool { return !m.learns() })
}

// learn takes one step of joint training at a learning rate, and returns the loss.
func (t *team) learn(ctx context.Context, batch *core.Batch, training pipeline.Training, rate float64) (loss float64, err error) {
	var last core.Report
	parts, seed := max(1, training.Accumulate), batch.Seed
	for some := range slices.Chunk(batch.Sentences, (len(batch.Sentences)+parts-1)/parts) {
		part := &core.Batch{Sentences: some, Training: true, Seed: seed}
		part.Share, seed = float64(part.Words())/float64(batch.Words()), derive(seed)
		if last, err = t.gradients(ctx, part); err != nil {
			return 0, err
		}
		loss += part.Share * last.Loss
	}
	scale := 1.0
	if training.Clip > 0 {
		scale = min(1, training.Clip/(math.Sqrt(last.SquaredNorm)+1e-6))
	}
	return loss, together(ctx, t.learners(), func(ctx context.Context, m *member) error {
		return m.running.(core.Learner).Step(ctx, core.Step{Rate: rate * m.RateFactor, WeightDecay: training.WeightDecay, Scale: scale})
	})
}

// gradients runs a batch forward and backward, and adds up the learners' reports.
func (t *team) gradients(ctx context.Context, batch *core.Batch) (total core.Report, err error) {
	blocks, err := t.extract(ctx, batch)
	defer releaseBlocks(blocks)
	if err != nil {
		return total, err
	}
	reports := make([]core.Report, len(blocks)+1) // the extractors', then the head's
	head, learners := t.discriminator, t.learners()
	var gradients [][]float32
	defer func() {
		for _, g := range gradients {
			wire.Release(g)
		}
	}()
	if reports[len(blocks)], gradients, err = head.running.(core.LearningDiscriminator).Loss(ctx, batch, blocks); err == nil {
		err = head.quoting(checkReport(reports[len(blocks)]))
	}
	if err == nil && !slices.EqualFunc(gradients, blocks, func(g []float32, b *core.Block) bool {
		return b.Form() == core.Sparse || len(g) == len(b.Values)
	}) {
		err = head.quoting(fmt.Errorf("its %d gradient(s) do not have the shapes of the %d block(s)", len(gradients), len(blocks)))
	}
	if err != nil {
		return total, head.blame(err)
	}
	err = together(ctx, learners[:len(learners)-1], func(ctx context.Context, m *member) (err error) {
		i := slices.Index(t.extractors, m)
		if reports[i], err = m.running.(core.LearningExtractor).Backward(ctx, gradients[i]); err != nil {
			return err
		}
		return m.quoting(checkReport(reports[i]))
	})
	for _, r := range reports {
		total.Loss += r.Loss
		total.SquaredNorm += r.SquaredNorm
	}
	return total, err
}

func checkReport(r core.Report) error {
	if sum := r.Loss + r.SquaredNorm; math.IsNaN(sum) || math.IsInf(sum, 0) {
		return fmt.Errorf("its loss is %v and its gradient's norm %v; try a lower training.learning_rate", r.Loss, math.Sqrt(r.SquaredNorm))
	}
	return nil
}

// checkpoint has each learner write its state into a folder of its name under dir.
func (t *team) checkpoint(ctx context.Context, dir string) error {
	return together(ctx, t.learners(), func(ctx context.Context, m *member) error {
		own := filepath.Join(dir, m.Name)
		if err := os.MkdirAll(own, 0o777); err != nil {
			return err
		}
		return m.running.(core.Learner).Checkpoint(ctx, own)
	})
}

func (t *team) restore(ctx context.Context, dir string) error {
	return together(ctx, t.learners(), func(ctx context.Context, m *member) error {
		return m.running.(core.Learner).Restore(ctx, filepath.Join(dir, m.Name))
	})
}
