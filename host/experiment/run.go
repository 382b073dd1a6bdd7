package experiment

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/host"
)

// A Runner makes runs in this process.
type Runner struct {
	Host  *host.Host
	Store Store
	// KeepModels keeps each new run's model. Otherwise only its record stays.
	KeepModels bool
	// OnStep and OnEpoch are as in [host.Job].
	OnStep  func(host.Progress)
	OnEpoch func(host.Epoch)
}

// Make trains and scores a run, unless it is done. It resumes one that was stopped, and
// waits for one that another process is making.
func (r *Runner) Make(ctx context.Context, run *Run) (err error) {
	if err := r.Store.Create(); err != nil || r.Store.Done(run) {
		return err
	}
	lock, err := r.Store.lock(run)
	if err != nil {
		return err
	}
	if r.Store.busy(run) {
		core.Say(ctx, "waiting for another process, which is making run %d", run.Number)
	}
	if _, err := lock.TryLockContext(ctx, 200*time.Millisecond); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	work := r.Store.workPath(run)
	if !r.Store.Done(run) {
		if err := r.make(ctx, run, work); err != nil {
			return err
		}
	}
	// With the record there, nothing needs the lock again.
	return errors.Join(os.RemoveAll(work), os.RemoveAll(lock.Path()))
}

func (r *Runner) make(ctx context.Context, run *Run, work string) error {
	if err := os.MkdirAll(work, 0o777); err != nil {
		return err
	}
	dir, costPath := filepath.Join(work, "model"), filepath.Join(work, "cost.json")
	record := &Record{
		Format:  recordFormat,
		Label:   run.Label,
		Spec:    run.Spec,
		Machine: thisMachine(cmp.Or(r.Host.Device, "auto")),
	}
	if data, err := os.ReadFile(costPath); err == nil { // what earlier attempts took
		if err := json.Unmarshal(data, &record.Cost); err != nil {
			return core.Faultf(costPath, 0,
				"the file is damaged (%v); delete its folder, and the run will start again", err)
		}
	}
	if !exists(dir) {
		if err := r.train(ctx, run, dir, &record.Cost, costPath); err != nil {
			return err
		}
	}
	if err := r.measure(ctx, run, dir, record); err != nil {
		return err
	}
	if kept := r.Store.ModelPath(run); r.KeepModels && !exists(kept) {
		if err := errors.Join(os.MkdirAll(filepath.Dir(kept), 0o777), os.Rename(dir, kept)); err != nil {
			return err
		}
	}
	record.Finished = time.Now().UTC().Truncate(time.Second)
	return replaceJSON(r.Store.recordPath(run), record)
}

// train adds to the cost as it goes, and notes it with each epoch's checkpoint.
func (r *Runner) train(ctx context.Context, run *Run, dir string, cost *Cost, costPath string) error {
	job := host.Job{
		Pipeline: run.pipeline,
		Train:    run.split.Train,
		Dev:      run.split.Dev,
		Out:      dir,
		Seed:     run.Spec.Seed,
		Identity: run.Key,
		OnStep:   r.OnStep,
	}
	if run.Spec.HoldOut {
		job.Train, job.Dev = host.HoldOut(segment.Units(job.Train), run.pipeline.Training.DevShare)
		if job.Dev == nil {
			return errors.New("the training set is too small to hold out a dev set for the grid; " +
				"give the corpus a dev set")
		}
		core.Say(ctx, "no dev set: holding out %d training documents to choose from the grid", len(job.Dev))
	}
	peak, stop := watchMemory()
	defer stop()
	before, start := cost.TrainingSeconds, time.Now()
	note := func() error {
		cost.TrainingSeconds = before + time.Since(start).Seconds()
		cost.MemoryBytes = max(cost.MemoryBytes, peak())
		return replaceJSON(costPath, cost)
	}
	job.OnEpoch = func(e host.Epoch) {
		_ = note() // the last one reports what goes wrong
		if r.OnEpoch != nil {
			r.OnEpoch(e)
		}
	}
	_, err := r.Host.Train(ctx, job)
	if err == nil || errors.Is(err, context.Canceled) {
		err = errors.Join(err, note())
	}
	return err
}

// measure fills in what a trained model gives on the test set.
func (r *Runner) measure(ctx context.Context, run *Run, dir string, record *Record) (err error) {
	model, err := r.Host.Load(ctx, dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, model.Close()) }()
	record.Training, record.Types = model.Training(), model.Types()
	test, words := run.split.Test, 0
	if record.Swaps, err = swap(ctx, model, model.Gold(test...)); err != nil {
		return err
	}
	for _, d := range test {
		words += len(segment.Tokens(d))
	}
	start := time.Now()
	tagged, err := model.Tag(ctx, test...)
	if err != nil {
		return err
	}
	record.Cost.WordsPerSecond = float64(words) / time.Since(start).Seconds()
	record.keep(tagged)
	if record.Schema = model.Schema(); !record.Schema.IsZero() {
		completed, err := model.TagArguments(ctx, model.Gold(test...)...)
		if err != nil {
			return err
		}
		record.Events, record.GoldTriggers = storeEvents(tagged), storeEvents(completed)
	}
	return filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			record.Cost.ModelBytes += info.Size()
		}
		return err
	})
}
