package store

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/evoke-nlp/evoke/core"
)

const (
	// WorkspaceSuffix follows the name of a model in that of its workspace.
	WorkspaceSuffix = ".partial"
	lockFile        = "evoke.lock"
	stateFile       = "state.json"
)

// A Workspace is the folder beside a model where its training keeps checkpoints.
// The model's own folder appears only at the end, by one rename.
type Workspace struct {
	dir, out  string
	overwrite bool
	lock      *flock.Flock
}

// A Snapshot is a finished folder in a workspace.
type Snapshot struct {
	Folder string    `json:"folder"`
	Files  Checksums `json:"files"`
}

// A State is all that is needed to go on with a run, beside its checkpoint.
type State struct {
	// Run is a hash of everything that decides the result.
	Run string `json:"run"`
	// Step counts the steps taken in the epoch after those in Result. Loss is the sum
	// of their losses, and Seconds the time that they took.
	Step       int      `json:"step"`
	Loss       float64  `json:"loss"`
	Seconds    float64  `json:"seconds"`
	Result     Result   `json:"result"`
	Checkpoint Snapshot `json:"checkpoint"`
	Best       Snapshot `json:"best"`
}

// Open locks the workspace of the model at out. Close it when done.
func Open(out string, overwrite bool) (*Workspace, error) {
	if out == "" {
		return nil, errors.New("name the folder for the model")
	}
	out, err := filepath.Abs(out)
	if err != nil {
		return nil, err
	}
	if target, err := filepath.EvalSymlinks(out); err == nil {
		out = target
	}
	w := &Workspace{dir: out + WorkspaceSuffix, out: out, overwrite: overwrite}
	if err := w.checkOut(); err != nil {
		return nil, err
	}
	lock := filepath.Join(w.dir, lockFile)
	if entries, _ := os.ReadDir(w.dir); len(entries) > 0 && !exists(lock) {
		return nil, core.Faultf(w.dir, 0,
			"training keeps its checkpoints under this name, but the folder holds something else; "+
				"move it, or choose another --out")
	}
	if err := os.MkdirAll(w.dir, 0o777); err != nil {
		return nil, err
	}
	w.lock = flock.New(lock)
	if locked, err := w.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, core.Faultf(out, 0, "another run is training this model; wait for it, or choose another --out")
	}
	return w, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// checkOut refuses to replace anything but an empty folder or, if asked, a model.
func (w *Workspace) checkOut() error {
	entries, err := os.ReadDir(w.out)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		return nil
	}
	m, err := parse(w.out)
	if err != nil {
		return core.Faultf(w.out, 0, "this exists and is not a model; choose another --out")
	}
	if !w.overwrite {
		return core.Faultf(w.out, 0,
			"there is already a model here; choose another --out, or replace it with --overwrite")
	}
	allowed := func(name string) bool {
		return name == ManifestFile || name == CardFile && m.hasPlainCard() || filepath.Base(name) == ".DS_Store"
	}
	if stray := m.Files.unlisted(w.out, ".", allowed); stray != "" {
		return core.Faultf(stray, 0,
			"this file is not as training left it, and replacing the model would delete it; move it first")
	}
	return nil
}

// Resume returns the state that a run left, or a new one.
func (w *Workspace) Resume(run string, restart bool) (*State, error) {
	const fix = "start again with --restart"
	data, err := os.ReadFile(filepath.Join(w.dir, stateFile))
	if errors.Is(err, fs.ErrNotExist) || restart {
		return &State{Run: run}, w.keepOnly()
	} else if err != nil {
		return nil, err
	}
	var s State
	if err := json.Unmarshal(data, &s); err != nil {
		return nil, core.Faultf(filepath.Join(w.dir, stateFile), 0, "the file is damaged (%v); %s", err, fix)
	}
	if s.Run != run {
		return nil, core.Faultf(w.dir, 0,
			"this unfinished run had another pipeline, data or seed; "+
				"repeat its command to resume it, or discard it and %s", fix)
	}
	for _, snap := range []Snapshot{s.Checkpoint, s.Best} {
		if err := snap.Files.verify(w.Path(snap), fix); err != nil {
			return nil, err
		}
	}
	return &s, w.keepOnly(stateFile, s.Checkpoint.Folder, s.Best.Folder)
}

// Dir returns the workspace's folder, for files that need not outlast the run.
func (w *Workspace) Dir() string { return w.dir }

// Path returns a snapshot's folder.
func (w *Workspace) Path(s Snapshot) string { return filepath.Join(w.dir, s.Folder) }

// Snapshot has write fill a new folder, and takes its checksums.
func (w *Workspace) Snapshot(folder string, write func(dir string) error) (s Snapshot, err error) {
	s.Folder = folder
	if err = write(w.Path(s)); err == nil {
		s.Files, err = syncFolder(w.Path(s))
	}
	return s, err
}

// Commit makes a state the one to resume from, and removes what it does not need.
func (w *Workspace) Commit(s *State) error {
	if err := writeJSON(filepath.Join(w.dir, stateFile), s); err != nil {
		return err
	}
	return w.keepOnly(stateFile, s.Checkpoint.Folder, s.Best.Folder)
}

func (w *Workspace) keepOnly(names ...string) error {
	if !slices.Contains(names, stateFile) { // first, so that it never names what is gone
		if err := os.RemoveAll(filepath.Join(w.dir, stateFile)); err != nil {
			return err
		}
	}
	entries, err := os.ReadDir(w.dir)
	for _, e := range entries {
		if e.Name() != lockFile && !slices.Contains(names, e.Name()) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(w.dir, e.Name())))
		}
	}
	return err
}

// Publish turns a snapshot into the model. The pipeline must have its descriptions.
func (w *Workspace) Publish(s Snapshot, m Manifest) error {
	m.Format = Format
	m.Files = s.Files
	m.Pipeline = m.Pipeline.WithPaths(func(path string) string { return portable(path, w.out) })
	card := []byte(m.Card())
	m.CardSHA256 = hashOf(card)
	if err := os.WriteFile(filepath.Join(w.Path(s), CardFile), card, 0o666); err != nil {
		return err
	}
	if err := writeJSON(filepath.Join(w.Path(s), ManifestFile), m); err != nil {
		return err
	}
	if err := w.checkOut(); err != nil { // again, since training took a while
		return err
	}
	replaced := filepath.Join(w.dir, "replaced")
	if err := os.Rename(w.out, replaced); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(w.Path(s), w.out); err != nil {
		if exists(replaced) {
			err = errors.Join(err, os.Rename(replaced, w.out))
		}
		return err
	}
	return w.keepOnly()
}

// Resumable reports whether the workspace holds a checkpoint.
func (w *Workspace) Resumable() bool { return exists(filepath.Join(w.dir, stateFile)) }

// Close unlocks the workspace, and removes it unless there is something to resume.
func (w *Workspace) Close() error {
	if w.Resumable() {
		return w.lock.Unlock()
	}
	return errors.Join(os.RemoveAll(w.dir), w.lock.Unlock())
}
