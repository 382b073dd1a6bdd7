package host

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
	workSuffix = ".partial"
	lockFile   = "evoke.lock"
	stateFile  = "state.json"
)

// A workspace is the folder beside a model where its training keeps checkpoints.
// The model's own folder appears only at the end, by one rename.
type workspace struct {
	dir, out  string
	overwrite bool
	lock      *flock.Flock
}

// A snapshot is a sealed folder in a workspace.
type snapshot struct {
	Folder string `json:"folder"`
	Files  seal   `json:"files"`
}

// A state is all that is needed to go on with a run, beside its checkpoint.
type state struct {
	// Run is a hash of everything that decides the result.
	Run string `json:"run"`
	// Step counts the steps taken in the epoch after those in Result. Loss is the sum
	// of their losses, and Seconds the time that they took.
	Step       int      `json:"step"`
	Loss       float64  `json:"loss"`
	Seconds    float64  `json:"seconds"`
	Result     Result   `json:"result"`
	Checkpoint snapshot `json:"checkpoint"`
	Best       snapshot `json:"best"`
}

func openWorkspace(out string, overwrite bool) (*workspace, error) {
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
	w := &workspace{dir: out + workSuffix, out: out, overwrite: overwrite}
	if err := w.checkOut(); err != nil {
		return nil, err
	}
	lock := filepath.Join(w.dir, lockFile)
	if entries, _ := os.ReadDir(w.dir); len(entries) > 0 && !exists(lock) {
		return nil, core.Faultf(w.dir, 0, "training keeps its checkpoints under this name, but the folder holds something else; move it, or choose another --out")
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
func (w *workspace) checkOut() error {
	entries, err := os.ReadDir(w.out)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		return nil
	}
	m, err := parseManifest(w.out)
	if err != nil {
		return core.Faultf(w.out, 0, "this exists and is not a model; choose another --out")
	}
	if !w.overwrite {
		return core.Faultf(w.out, 0, "there is already a model here; choose another --out, or replace it with --overwrite")
	}
	return fs.WalkDir(os.DirFS(w.out), ".", func(name string, entry fs.DirEntry, err error) error {
		if _, own := m.Files[name]; err == nil && !own && !entry.IsDir() && name != manifestFile && entry.Name() != ".DS_Store" {
			return core.Faultf(filepath.Join(w.out, name), 0, "this file is not part of the model, and replacing the model would delete it; move it first")
		}
		return err
	})
}

// resume returns the state that a run left, or a new one.
func (w *workspace) resume(run string, restart bool) (*state, error) {
	const fix = "start again with --restart"
	data, err := os.ReadFile(filepath.Join(w.dir, stateFile))
	if errors.Is(err, fs.ErrNotExist) || restart {
		return &state{Run: run}, w.keepOnly()
	} else if err != nil {
		return nil, err
	}
	var s state
	if err := json.Unmarshal(data, &s); err != nil {
		return nil, core.Faultf(filepath.Join(w.dir, stateFile), 0, "the file is damaged (%v); %s", err, fix)
	}
	if s.Run != run {
		return nil, core.Faultf(w.dir, 0, "this unfinished run had another pipeline, data or seed; repeat its command to resume it, or discard it and %s", fix)
	}
	for _, snap := range []snapshot{s.Checkpoint, s.Best} {
		if err := snap.Files.verify(w.path(snap), fix); err != nil {
			return nil, err
		}
	}
	return &s, w.keepOnly(stateFile, s.Checkpoint.Folder, s.Best.Folder)
}

func (w *workspace) path(s snapshot) string { return filepath.Join(w.dir, s.Folder) }

// take has write fill a new folder, and seals it.
func (w *workspace) take(folder string, write func(dir string) error) (s snapshot, err error) {
	s.Folder = folder
	if err = write(w.path(s)); err == nil {
		s.Files, err = sealFolder(w.path(s))
	}
	return s, err
}

// commit makes a state the one to resume from, and removes what it does not need.
func (w *workspace) commit(s *state) error {
	if err := writeJSON(filepath.Join(w.dir, stateFile), s); err != nil {
		return err
	}
	return w.keepOnly(stateFile, s.Checkpoint.Folder, s.Best.Folder)
}

func (w *workspace) keepOnly(names ...string) error {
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

// publish turns a snapshot into the model.
func (w *workspace) publish(s snapshot, m *manifest) error {
	m.Files = s.Files
	if err := writeJSON(filepath.Join(w.path(s), manifestFile), m); err != nil {
		return err
	}
	if err := w.checkOut(); err != nil { // again, since training took a while
		return err
	}
	replaced := filepath.Join(w.dir, "replaced")
	if err := os.Rename(w.out, replaced); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(w.path(s), w.out); err != nil {
		if exists(replaced) {
			err = errors.Join(err, os.Rename(replaced, w.out))
		}
		return err
	}
	return w.keepOnly()
}

// resumable reports whether the workspace holds a checkpoint.
func (w *workspace) resumable() bool { return exists(filepath.Join(w.dir, stateFile)) }

// close unlocks the workspace, and removes it unless there is something to resume.
func (w *workspace) close() error {
	if w.resumable() {
		return w.lock.Unlock()
	}
	return errors.Join(os.RemoveAll(w.dir), w.lock.Unlock())
}
