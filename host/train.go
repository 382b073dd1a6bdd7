package host

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

// A Job is a model to train.
type Job struct {
	Pipeline *pipeline.Pipeline
	Train    []core.Document
	// Dev chooses the best epoch. If it is nil, some of Train is held out.
	Dev []core.Document
	// Out is the model's folder. Until it is done, Out + ".partial" holds checkpoints.
	Out  string
	Seed uint64
	// From, if set, is a model whose encoder replaces the pipeline's pretrained one.
	From string
	// Identity, if set, stands for all that decides the result, in telling whether an
	// unfinished run is this job. Otherwise the pipeline, the data and the seed do.
	Identity string
	// Overwrite allows replacing a model at Out. Restart discards an unfinished run.
	Overwrite, Restart bool
	// OnStep and OnEpoch, if set, are called after each step and each epoch.
	OnStep  func(Progress)
	OnEpoch func(Epoch)
}

// Progress is where training stands.
type Progress struct {
	Epoch, Epochs int     // from 1
	Step, Steps   int     // within the epoch, from 1
	Loss          float64 // of this step
}

// An Epoch is the record of one pass over the training set.
type Epoch struct {
	Number int     `json:"epoch"`
	Loss   float64 `json:"loss"` // the mean over its steps
	// Identification and Classification are on the dev set, if there is one.
	Identification score.Counts `json:"identification"`
	Classification score.Counts `json:"classification"`
	// Best says that no earlier epoch was as good.
	Best bool `json:"best"`
	// Seconds is the time that its steps took. A model does not record it, so that the
	// same run gives the same files.
	Seconds float64 `json:"-"`
}

// A Result tells how training went.
type Result struct {
	// Epochs is empty for a pipeline that does not train by gradient.
	Epochs    []Epoch `json:"epochs,omitempty"`
	BestEpoch int     `json:"best_epoch,omitempty"`
	// ChosenEpochs is the most epochs that it could take, if the pipeline left that open.
	ChosenEpochs int `json:"chosen_epochs,omitempty"`
	// Dev is the kept model's score, or nil if there was no dev set.
	Dev *score.Scores `json:"dev,omitempty"`
	// Calibration was fitted on dev. It is nil if that had too few predictions, or there was none.
	Calibration *score.Calibration `json:"calibration,omitempty"`
}

// ErrResumable is joined to the error of a run that left a checkpoint.
var ErrResumable = errors.New("the run has a checkpoint: repeat the same command to resume it")

// Train trains a model and saves it. If the same job was stopped before, it resumes,
// and ends with the model that it would have given. If ctx is cancelled, it writes a
// checkpoint before it returns.
func (h *Host) Train(ctx context.Context, job Job) (result *Result, err error) {
	if job.From != "" {
		if job.Pipeline, err = h.goOnFrom(ctx, job.Pipeline, job.From); err != nil {
			return nil, err
		}
	}
	w, err := openWorkspace(job.Out, job.Overwrite)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, w.close()) }()
	if unused := job.Pipeline.Unused; len(unused) > 0 {
		core.Say(ctx, "leaving out %s, whose output nothing in this pipeline reads", strings.Join(unused, " and "))
	}
	for _, x := range job.Pipeline.Extractors {
		if x.Description.Learns && !x.Frozen && !job.Pipeline.Learns() {
			core.Say(ctx, "%s passes no gradient back, so the weights of %s stay as they start", job.Pipeline.Discriminator.Name, x.Name)
		}
	}
	d, err := prepareData(ctx, &job)
	if err != nil {
		return nil, err
	}
	id, err := identify(&job, d)
	if err != nil {
		return nil, err
	}
	s, err := w.resume(id, job.Restart)
	if err != nil {
		return nil, err
	}
	t, err := h.start(ctx, job.Pipeline, d.types)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, t.close()) }()
	t.conventions = segment.Learn(job.Train)

	r := &run{job: &job, data: d, team: t, workspace: w, state: s}
	if err = r.train(ctx); err == nil {
		err = w.publish(s.Best, &manifest{Format: formatVersion, Types: d.types, Pipeline: job.Pipeline, Seed: job.Seed, Result: &s.Result, Conventions: t.conventions})
	}
	if err != nil && w.resumable() {
		return nil, errors.Join(err, ErrResumable)
	} else if err != nil {
		return nil, err
	}
	return &s.Result, nil
}

// goOnFrom returns the pipeline with its encoder taken from a trained model.
func (h *Host) goOnFrom(ctx context.Context, p *pipeline.Pipeline, model string) (*pipeline.Pipeline, error) {
	p = p.Clone()
	encoder, option := p.Offering(core.TopicEncoder)
	if encoder == nil {
		return nil, fmt.Errorf("--from %s: the pipeline uses no encoder", model)
	}
	m, err := readManifest(model)
	if err != nil {
		return nil, err
	}
	for _, c := range m.Pipeline.Extractors {
		if c.Plugin == encoder.Plugin {
			encoder.Options[option], err = filepath.Abs(filepath.Join(model, c.Name))
			core.Say(ctx, "%s starts from the encoder of %s", encoder.Name, model)
			p.Follow()
			return p, err
		}
	}
	return nil, fmt.Errorf("--from %s: that model has no %s encoder", model, encoder.Plugin)
}

// identify hashes all that decides a run's result. Files that options name count by
// their size and time.
func identify(job *Job, d *data) (string, error) {
	if job.Identity != "" {
		return job.Identity, nil
	}
	hash := sha256.New()
	encoder := json.NewEncoder(hash)
	err := encoder.Encode([]any{formatVersion, job.Pipeline, job.Seed, d.types})
	for _, s := range slices.Concat(d.sentences, d.unlabelled, d.extra) {
		err = errors.Join(err, encoder.Encode(s))
	}
	for _, doc := range d.dev {
		err = errors.Join(err, encoder.Encode([]any{doc.Text, doc.Words, doc.Triggers}))
	}
	for _, c := range job.Pipeline.Components() {
		for _, o := range c.Description.Options {
			if path, _ := c.Options[o.Name].(string); o.Path == core.PathFile && path != "" {
				info, statErr := os.Stat(path)
				if statErr != nil {
					return "", statErr
				}
				err = errors.Join(err, encoder.Encode([]int64{info.Size(), info.ModTime().Unix()}))
			}
		}
	}
	return hex.EncodeToString(hash.Sum(nil)), err
}
