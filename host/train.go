package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/host/internal/runtime"
	"github.com/evoke-nlp/evoke/host/internal/store"
	"github.com/evoke-nlp/evoke/host/internal/trainer"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

// A Job is a model to train.
type Job struct {
	Pipeline *pipeline.Pipeline
	// Train may be empty if the pipeline can learn from its word list alone.
	Train []core.Document
	// Dev chooses the best epoch. If it is nil, some of Train is held out. It must not be mostly in Train.
	Dev []core.Document
	// Out is the model's folder. Until it is done, Out + ".partial" holds checkpoints.
	Out  string
	Seed uint64
	// From, if set, is a model whose encoder replaces the pipeline's pretrained one.
	From string
	// Conventions, if set, are how the model will split raw text, in place of those of Train.
	Conventions *segment.Conventions
	// Identity, if set, stands for all that decides the result, in telling whether an
	// unfinished run is this job. Otherwise the pipeline, the data and the seed do.
	Identity string
	// Overwrite allows replacing a model at Out. Restart discards an unfinished run.
	Overwrite, Restart bool
	// NoCheckpoints saves the time of writing them, for a run that will never be resumed.
	NoCheckpoints bool
	// OnStep and OnEpoch, if set, are called after each step and each epoch.
	OnStep  func(Progress)
	OnEpoch func(Epoch)
}

type (
	// Progress is where training stands: its Epoch of Epochs, its Step of Steps, and that step's Loss.
	Progress = trainer.Progress
	// An Epoch is the record of one pass over the training set: its Number, Loss and dev scores.
	Epoch = store.Epoch
	// A Result tells how training went: its Epochs, the BestEpoch, and that one's Dev scores and Calibration.
	Result = store.Result
)

// ErrResumable is joined to the error of a run that left a checkpoint.
var ErrResumable = errors.New("the run has a checkpoint: repeat the same command to resume it")

// Train trains a model and saves it. If the same job was stopped before, it resumes,
// and ends with the model that it would have given. If ctx is cancelled, it writes a
// checkpoint before it returns.
func (h *Host) Train(ctx context.Context, job Job) (result *Result, err error) {
	if job.From != "" {
		if job.Pipeline, err = h.withEncoderOf(ctx, job.Pipeline, job.From); err != nil {
			return nil, err
		}
	}
	workspace, err := store.Open(job.Out, job.Overwrite)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, workspace.Close()) }()
	sayWhatIsLeftOut(ctx, job.Pipeline)
	run := &trainer.Run{
		Plan: job.Pipeline, Seed: job.Seed, Workspace: workspace, NoCheckpoints: job.NoCheckpoints,
		OnStep: job.OnStep, OnEpoch: job.OnEpoch,
	}
	if run.Data, err = trainer.Prepare(ctx, job.Pipeline, job.Train, job.Dev); err != nil {
		return nil, err
	}
	if job.Conventions != nil && slices.ContainsFunc(job.Train, func(d core.Document) bool { return d.Words == nil }) {
		return nil, errors.New("a job with conventions of its own needs tokens in every training document")
	}
	run.Data.Conventions = cmp.Or(job.Conventions, run.Data.Conventions)
	if job.Identity == "" {
		if job.Identity, err = trainer.Identify(job.Pipeline, run.Data, job.Seed); err != nil {
			return nil, err
		}
	}
	if run.State, err = workspace.Resume(job.Identity, job.Restart); err != nil {
		return nil, err
	}
	d := run.Data
	setup := runtime.Setup{Types: d.Types, Schema: d.Schema, Conventions: d.Conventions, Rules: d.Rules}
	if run.Pipeline, err = h.start(ctx, job.Pipeline, setup); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, run.Pipeline.Close()) }()
	switch err := run.Train(ctx); {
	case err == nil:
		return &run.Result, nil
	case workspace.Resumable():
		return nil, errors.Join(err, ErrResumable)
	default:
		return nil, err
	}
}

func sayWhatIsLeftOut(ctx context.Context, p *pipeline.Pipeline) {
	if len(p.Unused) > 0 {
		core.Say(ctx, "leaving out %s, whose output nothing in this pipeline reads", strings.Join(p.Unused, " and "))
	}
	treatments := p.Treatments()
	for _, x := range p.Extractors {
		if x.Description.Learns && !x.Frozen && !treatments[x.Name].Backward {
			core.Say(ctx, "no gradient reaches %s, so its weights stay as they start", x.Name)
		}
	}
}

// withEncoderOf returns the pipeline with its encoder taken from a trained model.
func (h *Host) withEncoderOf(ctx context.Context, p *pipeline.Pipeline, model string) (*pipeline.Pipeline, error) {
	p = p.Clone()
	encoder, option := p.Offering(core.TopicEncoder)
	if encoder == nil {
		return nil, fmt.Errorf("--from %s: the pipeline uses no encoder", model)
	}
	m, err := h.locate(ctx, model)
	if err != nil {
		return nil, err
	}
	for _, c := range m.Pipeline.Extractors {
		if c.Plugin == encoder.Plugin {
			encoder.Options[option], err = filepath.Abs(filepath.Join(m.Dir, c.Name))
			core.Say(ctx, "%s starts from the encoder of %s", encoder.Name, model)
			p.Follow()
			return p, err
		}
	}
	return nil, fmt.Errorf("--from %s: that model has no %s encoder", model, encoder.Plugin)
}

// HoldOut sets a share of the documents aside as [Host.Train] does: the same ones whatever the
// seed, with near-duplicates together, and with each type left in training.
func HoldOut(docs []core.Document, share float64) (train, dev []core.Document) {
	return trainer.HoldOut(docs, share)
}
