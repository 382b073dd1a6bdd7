package experiment

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/evoke-nlp/evoke/core"
)

// A Store is an experiment's folder. Several processes may use it at once.
//
//	runs/KEY.json   a finished run
//	work/KEY/       an unfinished one, with its checkpoints
//	models/KEY/     a run's model, if it was to be kept
type Store struct {
	Dir string
}

// marker shows that a folder is a store, so that its reports may be replaced.
const marker = "runs/.evoke-experiment"

// Check refuses a folder that holds something else.
func (s Store) Check() error {
	entries, err := os.ReadDir(s.Dir)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 || exists(filepath.Join(s.Dir, marker)) {
		return nil
	}
	runs, _ := os.ReadDir(filepath.Join(s.Dir, "runs"))
	if len(entries) == 1 && entries[0].Name() == "runs" && len(runs) <= 1 {
		return nil // another process is making it
	}
	return core.Faultf(s.Dir, 0,
		"this exists and is not an experiment's folder, so the reports could replace your files; choose another --out")
}

// Create makes the folder, unless it is there.
func (s Store) Create() error {
	if err := s.Check(); err != nil || exists(filepath.Join(s.Dir, marker)) {
		return err
	}
	if err := os.MkdirAll(filepath.Join(s.Dir, "runs"), 0o777); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.Dir, marker), nil, 0o666)
}

func (s Store) recordPath(run *Run) string { return filepath.Join(s.Dir, "runs", run.Key+".json") }
func (s Store) workPath(run *Run) string   { return filepath.Join(s.Dir, "work", run.Key) }

// ModelPath returns where a run's model is, if it was kept.
func (s Store) ModelPath(run *Run) string { return filepath.Join(s.Dir, "models", run.Key) }

// Done reports whether a run has finished.
func (s Store) Done(run *Run) bool { return exists(s.recordPath(run)) }

// Record returns a run's record, or nil if it has not finished.
func (s Store) Record(run *Run) (*Record, error) {
	const fix = "delete it, and the run will be made again"
	path := s.recordPath(run)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var r Record
	switch err := json.Unmarshal(data, &r); {
	case r.Format > recordFormat:
		return nil, core.Faultf(path, 0,
			"the run has format %d, but this Evoke reads up to %d; update Evoke", r.Format, recordFormat)
	case err != nil:
		return nil, core.Faultf(path, 0, "the file is damaged (%v); %s", err, fix)
	case r.Spec.Data != run.Spec.Data || r.Spec.Seed != run.Spec.Seed || !r.fits(run.split.Test):
		return nil, core.Faultf(path, 0, "the file is not the record of %s; %s", run.Label, fix)
	}
	return &r, nil
}

// Write replaces a file of the store, whole or not at all.
func (s Store) Write(name string, data []byte) error {
	return replace(filepath.Join(s.Dir, name), data)
}

func replace(path string, data []byte) error {
	return renameio.WriteFile(path, data, 0o666, renameio.WithTempDir(filepath.Dir(path)))
}

func replaceJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return replace(path, append(data, '\n'))
}

// lock returns the lock that a process holds while it makes the run.
func (s Store) lock(run *Run) (*flock.Flock, error) {
	return flock.New(s.workPath(run) + ".lock"), os.MkdirAll(filepath.Dir(s.workPath(run)), 0o777)
}

// busy reports whether another process is making the run.
func (s Store) busy(run *Run) bool {
	if !exists(s.workPath(run)) {
		return false
	}
	lock, _ := s.lock(run) // a failure shows when the run is made
	free, err := lock.TryLock()
	return errors.Join(err, lock.Unlock()) == nil && !free
}
