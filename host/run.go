package host

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/score"
)

const (
	// checkpointEvery is the longest time between checkpoints. Each epoch also ends with one.
	checkpointEvery = 5 * time.Minute
	// wordsPerSentence times the batch size is the most words in a training batch, so
	// that very long sentences do not exhaust the memory.
	wordsPerSentence = 128
)

// A run is the training of one model.
type run struct {
	job       *Job
	data      *data
	team      *team
	workspace *workspace
	*state
}

// train fits the team and trains it, leaving the model's files in r.Best.
func (r *run) train(ctx context.Context) error {
	if err := r.team.fit(ctx, r.data, r.job.Seed); err != nil {
		return err
	}
	if !r.job.Pipeline.Learns() {
		tagged, scores, err := r.score(ctx)
		if err != nil {
			return err
		}
		return r.keep(ctx, 0, tagged, scores)
	}
	if r.job.Pipeline.Training.Epochs == 0 {
		r.Result.ChosenEpochs = epochsFor(len(r.data.sentences))
	}
	if err := r.team.freeze(ctx, r.workspace.dir, r.data.sentences); err != nil {
		return err
	}
	if r.Checkpoint.Folder != "" {
		core.Say(ctx, "resuming after %d epoch(s) and %d step(s)", len(r.Result.Epochs), r.Step)
		if err := r.team.restore(ctx, r.workspace.path(r.Checkpoint)); err != nil {
			return err
		}
	}
	for {
		err := r.epoch(ctx)
		if errors.Is(err, context.Canceled) && r.Step > 0 {
			return errors.Join(err, r.checkpoint(ctx))
		} else if err != nil {
			return err
		}
		epochs, training := r.Result.Epochs, r.Result.Settled(r.job.Pipeline.Training)
		stale := training.Patience > 0 && len(epochs)-r.Result.BestEpoch >= training.Patience
		done := stale || len(epochs) == training.Epochs
		if !done {
			if err := r.checkpoint(ctx); err != nil {
				return err
			}
		}
		if r.job.OnEpoch != nil {
			r.job.OnEpoch(epochs[len(epochs)-1])
		}
		if done {
			if len(epochs) < training.Epochs {
				core.Say(ctx, "stopping early: no better dev F1 for %d epoch(s)", training.Patience)
			}
			return nil
		}
	}
}

// epoch takes the rest of the current epoch's steps, then scores and records it. A
// step is never left half done, so that a checkpoint can follow any cancellation.
func (r *run) epoch(ctx context.Context) error {
	training, before := r.Result.Settled(r.job.Pipeline.Training), len(r.Result.Epochs)
	shuffled := slices.Clone(r.data.sentences)
	rand.New(rand.NewPCG(r.job.Seed, derive(r.job.Seed, "order", before))).Shuffle(len(shuffled), func(i, j int) {
		shuffled[i], shuffled[j] = shuffled[j], shuffled[i]
	})
	steps := slices.Collect(batches(shuffled, training.BatchSize, wordsPerSentence*max(training.BatchSize, 16)))
	for saved := time.Now(); r.Step < len(steps); {
		if err := ctx.Err(); err != nil {
			return err
		}
		start := time.Now()
		batch := &core.Batch{Sentences: steps[r.Step], Training: true, Seed: derive(r.job.Seed, "step", before, r.Step)}
		progress := (float64(before) + (float64(r.Step)+0.5)/float64(len(steps))) / float64(training.Epochs)
		loss, err := r.team.learn(context.WithoutCancel(ctx), batch, training, rate(training, progress))
		if err != nil {
			return fmt.Errorf("epoch %d, step %d: %w", before+1, r.Step+1, err)
		}
		r.Step, r.Loss, r.Seconds = r.Step+1, r.Loss+loss, r.Seconds+time.Since(start).Seconds()
		if r.job.OnStep != nil {
			r.job.OnStep(Progress{Epoch: before + 1, Epochs: training.Epochs, Step: r.Step, Steps: len(steps), Loss: loss})
		}
		if time.Since(saved) > checkpointEvery {
			if err := r.checkpoint(ctx); err != nil {
				return err
			}
			saved = time.Now()
		}
	}

	tagged, scores, err := r.score(ctx)
	if err != nil {
		return err
	}
	e := Epoch{Number: before + 1, Loss: r.Loss / float64(len(steps)), Seconds: r.Seconds, Best: true}
	if scores != nil {
		e.Identification, e.Classification = scores.Identification, scores.Classification
	}
	if best := r.Result.Dev; best != nil && best.Classification.Correct > 0 { // until then, later is better
		e.Best = e.Classification.F1() > best.Classification.F1()
	}
	if e.Best {
		if err := r.keep(ctx, e.Number, tagged, scores); err != nil {
			return err
		}
	}
	r.Result.Epochs, r.Step, r.Loss, r.Seconds = append(r.Result.Epochs, e), 0, 0, 0
	return nil
}

// score tags the dev set, and returns nils if there is none.
func (r *run) score(ctx context.Context) ([]core.Document, *score.Scores, error) {
	if len(r.data.dev) == 0 {
		return nil, nil, nil
	}
	tagged, err := r.team.tag(ctx, r.data.dev)
	if err != nil {
		return nil, nil, err
	}
	return tagged, score.Documents(r.data.dev, tagged), nil
}

// keep saves the team as it is now as the best so far.
func (r *run) keep(ctx context.Context, epoch int, tagged []core.Document, scores *score.Scores) (err error) {
	r.Result.BestEpoch, r.Result.Dev, r.Result.Calibration = epoch, scores, score.Calibrate(r.data.dev, tagged)
	r.Best, err = r.workspace.take(fmt.Sprintf("best-%d", epoch), func(dir string) error {
		return save(context.WithoutCancel(ctx), r.team.members, dir)
	})
	return err
}

func (r *run) checkpoint(ctx context.Context) (err error) {
	folder := fmt.Sprintf("checkpoint-%d-%d", len(r.Result.Epochs), r.Step)
	if folder == r.Checkpoint.Folder {
		return nil
	}
	r.Checkpoint, err = r.workspace.take(folder, func(dir string) error {
		return r.team.checkpoint(context.WithoutCancel(ctx), dir)
	})
	if err != nil {
		return err
	}
	return r.workspace.commit(r.state)
}
