// Package trainer trains a running pipeline: it prepares the data, takes the epochs and their
// steps, keeps checkpoints and the best model so far, and calibrates its scores.
package trainer

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/host/internal/runtime"
	"github.com/evoke-nlp/evoke/host/internal/store"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

const (
	// checkpointEvery is the longest time between checkpoints. Each epoch also ends with one.
	checkpointEvery = 5 * time.Minute
	// wordsPerSentence times the batch size is the most words in a training batch, so
	// that very long sentences do not exhaust the memory.
	wordsPerSentence = 128
)

// Progress is where training stands.
type Progress struct {
	Epoch, Epochs int     // from 1
	Step, Steps   int     // within the epoch, from 1
	Loss          float64 // of this step
}

// A Run is the training of one model.
type Run struct {
	Plan      *pipeline.Pipeline
	Pipeline  *runtime.Pipeline
	Data      *Data
	Seed      uint64
	Workspace *store.Workspace
	// NoCheckpoints makes a run that cannot be resumed.
	NoCheckpoints bool
	// State is new, or is where an earlier attempt stopped.
	*store.State
	// OnStep and OnEpoch may be nil.
	OnStep  func(Progress)
	OnEpoch func(store.Epoch)
}

// Train fits the pipeline, trains it, and publishes the best model.
func (r *Run) Train(ctx context.Context) error {
	if err := r.Pipeline.Fit(ctx, r.Data.Data, r.Seed); err != nil {
		return err
	}
	r.Result.Overlap = r.Data.overlap
	r.Result.Data = r.Data.sizes()
	train := r.keepFitted
	if r.Plan.Learns() {
		train = r.descend
	}
	if err := train(ctx); err != nil {
		return err
	}
	if err := r.checkLearnt(ctx); err != nil {
		return err
	}
	plan, err := r.settlePrecision(ctx)
	if err != nil {
		return err
	}
	return r.Workspace.Publish(r.Best, store.Manifest{
		Types: r.Data.Types, Schema: r.Data.Schema, Conventions: r.Data.Conventions, Rules: r.Data.Rules,
		Pipeline: plan, Seed: r.Seed, Result: &r.Result,
	})
}

// keepFitted ends a training that has no epochs.
func (r *Run) keepFitted(ctx context.Context) error {
	tagged, scores, err := r.scoreDev(ctx)
	if err != nil {
		return err
	}
	return r.keep(ctx, 0, tagged, scores)
}

// descend trains by gradient.
func (r *Run) descend(ctx context.Context) error {
	if r.Plan.Training.Epochs == 0 {
		r.Result.ChosenEpochs = epochsFor(len(r.Data.Sentences))
	}
	training := r.Result.Settled(r.Plan.Training)
	if err := r.Pipeline.CacheFeatures(ctx, r.Workspace.Dir(), r.Data.Sentences); err != nil {
		return err
	}
	if r.Checkpoint.Folder != "" {
		core.Say(ctx, "resuming after %d epoch(s) and %d step(s)", len(r.Result.Epochs), r.Step)
		if err := r.Pipeline.Restore(ctx, r.Workspace.Path(r.Checkpoint)); err != nil {
			return err
		}
	}
	for done := false; !done; {
		epoch, err := r.epoch(ctx, training)
		if errors.Is(err, context.Canceled) && r.Step > 0 {
			return errors.Join(err, r.checkpoint(ctx))
		}
		if err != nil {
			return err
		}
		stale := training.Patience > 0 && epoch.Number-r.Result.BestEpoch >= training.Patience
		done = stale || epoch.Number == training.Epochs
		if !done {
			if err := r.checkpoint(ctx); err != nil {
				return err
			}
		}
		if r.OnEpoch != nil {
			r.OnEpoch(epoch)
		}
	}
	if len(r.Result.Epochs) < training.Epochs {
		core.Say(ctx, "stopping early: no better dev F1 for %d epoch(s)", training.Patience)
	}
	return nil
}

// shuffledBatches returns the batches of an epoch, counted from 0. The boundaries between
// runs of sentences differ from one epoch to the next.
func (r *Run) shuffledBatches(epoch, batchSize int) [][]runtime.Run {
	seed := runtime.DeriveSeed(r.Seed, "order", epoch)
	runs := r.Pipeline.Runs(r.Data.Sentences, int(seed%runtime.RunWords))
	random := rand.New(rand.NewPCG(r.Seed, seed))
	random.Shuffle(len(runs), func(i, j int) { runs[i], runs[j] = runs[j], runs[i] })
	return slices.Collect(runtime.Batches(runs, batchSize, wordsPerSentence*max(batchSize, 16)))
}

// epoch takes the rest of the current epoch's steps, then scores and records it. A
// step is never left half done, so that a checkpoint can follow any cancellation.
func (r *Run) epoch(ctx context.Context, training pipeline.Training) (store.Epoch, error) {
	finished := len(r.Result.Epochs)
	batches := r.shuffledBatches(finished, training.BatchSize)
	saved := time.Now()
	for r.Step < len(batches) {
		if err := ctx.Err(); err != nil {
			return store.Epoch{}, err
		}
		start := time.Now()
		seed := runtime.DeriveSeed(r.Seed, "step", finished, r.Step)
		progress := (float64(finished) + (float64(r.Step)+0.5)/float64(len(batches))) / float64(training.Epochs)
		loss, err := Step(context.WithoutCancel(ctx), r.Pipeline, training, batches[r.Step], seed, progress)
		if err != nil {
			return store.Epoch{}, fmt.Errorf("epoch %d, step %d: %w", finished+1, r.Step+1, err)
		}
		r.Step++
		r.Loss += loss
		r.Seconds += time.Since(start).Seconds()
		if r.OnStep != nil {
			r.OnStep(Progress{
				Epoch: finished + 1, Epochs: training.Epochs,
				Step: r.Step, Steps: len(batches),
				Loss: loss,
			})
		}
		if time.Since(saved) > checkpointEvery {
			if err := r.checkpoint(ctx); err != nil {
				return store.Epoch{}, err
			}
			saved = time.Now()
		}
	}
	return r.endEpoch(ctx, finished+1 == training.Epochs)
}

func (r *Run) endEpoch(ctx context.Context, isLast bool) (store.Epoch, error) {
	e := store.Epoch{Number: len(r.Result.Epochs) + 1, Loss: r.Loss / float64(r.Step), Seconds: r.Seconds, Best: true}
	tagged, scores, err := r.scoreDev(ctx)
	if err != nil {
		return e, err
	}
	if scores != nil {
		e.Identification = scores.Identification
		e.Classification = scores.Classification
		e.Events = scores.Headline()
	}
	if best := r.Result.Dev; best != nil && best.Classification.Correct > 0 { // until then, later is better
		e.Best = scores.Overall() > best.Overall()
	}
	if scores == nil && !isLast { // the next epoch will replace it
		r.Result.BestEpoch = e.Number
	} else if e.Best {
		if err := r.keep(ctx, e.Number, tagged, scores); err != nil {
			return e, err
		}
	}
	r.Result.Epochs = append(r.Result.Epochs, e)
	r.Step = 0
	r.Loss = 0
	r.Seconds = 0
	return e, nil
}

// scoreDev tags the dev set, and returns nils if there is none.
func (r *Run) scoreDev(ctx context.Context) ([]core.Document, *score.Scores, error) {
	if len(r.Data.dev) == 0 {
		return nil, nil, nil
	}
	tagged, err := r.Pipeline.Tag(ctx, r.Data.dev)
	if err != nil {
		return nil, nil, err
	}
	return tagged, score.System(r.Data.dev, tagged, r.Data.Schema), nil
}

// keep saves the pipeline as it is now as the best so far.
func (r *Run) keep(ctx context.Context, epoch int, tagged []core.Document, scores *score.Scores) (err error) {
	r.Result.BestEpoch = epoch
	r.Result.Dev = scores
	r.Result.Calibration = score.Calibrate(r.Data.dev, tagged)
	r.Best, err = r.Workspace.Snapshot(fmt.Sprintf("best-%d", epoch), func(dir string) error {
		return runtime.Save(context.WithoutCancel(ctx), r.Pipeline.Stages, dir)
	})
	return err
}

func (r *Run) checkpoint(ctx context.Context) (err error) {
	folder := fmt.Sprintf("checkpoint-%d-%d", len(r.Result.Epochs), r.Step)
	if folder == r.Checkpoint.Folder || r.NoCheckpoints {
		return nil
	}
	r.Checkpoint, err = r.Workspace.Snapshot(folder, func(dir string) error {
		return r.Pipeline.Checkpoint(context.WithoutCancel(ctx), dir)
	})
	if err != nil {
		return err
	}
	return r.Workspace.Commit(r.State)
}
