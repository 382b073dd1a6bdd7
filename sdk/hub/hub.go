// Package hub fetches the files of a model on huggingface.co into the cache that the
// Python libraries also use. It honours HF_HOME, HF_HUB_CACHE, HF_ENDPOINT, HF_TOKEN,
// HF_HUB_OFFLINE and HF_HUB_DOWNLOAD_TIMEOUT.
package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/evoke-nlp/evoke/core"
)

var (
	namePattern   = regexp.MustCompile(`^\w[\w.-]*(/\w[\w.-]*)?$`)
	commitPattern = regexp.MustCompile(`^[0-9a-f]{40}$`)
)

// A repository is a model's folder in the cache.
type repository struct {
	name, dir string
}

func home() string {
	user, _ := os.UserHomeDir() // without one, the cache is under the working folder
	return cmp.Or(os.Getenv("HF_HOME"), filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(user, ".cache")), "huggingface"))
}

func offline() bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(os.Getenv("HF_HUB_OFFLINE")))
}

// File returns the path of one file of a model, which it downloads unless the cache
// has it whole. All of a model's files come from the commit that was fetched first.
// If the model has no such file, the error is an [fs.ErrNotExist].
func File(ctx context.Context, model, file string) (path string, err error) {
	if !namePattern.MatchString(model) {
		return "", fmt.Errorf("%q is neither a folder nor a name such as google-bert/bert-base-cased", model)
	}
	root := cmp.Or(os.Getenv("HF_HUB_CACHE"), filepath.Join(home(), "hub"))
	r := repository{model, filepath.Join(root, "models--"+strings.ReplaceAll(model, "/", "--"))}
	if path, err = r.cached(file); path != "" && err == nil || errors.Is(err, fs.ErrNotExist) {
		return path, err
	}
	if offline() {
		return "", cmp.Or(err, error(&absent{fmt.Sprintf("%s of %s is not in %s, and HF_HUB_OFFLINE forbids fetching it", file, model, root)}))
	}

	lock := flock.New(filepath.Join(root, ".locks", filepath.Base(r.dir), "evoke.lock"))
	if err := os.MkdirAll(filepath.Dir(lock.Path()), 0o777); err != nil {
		return "", fmt.Errorf("%w; name a folder that you can write to in HF_HOME", err)
	}
	if _, err := lock.TryLockContext(ctx, 50*time.Millisecond); err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	switch path, err = r.cached(file); { // another process may have fetched it meanwhile
	case path != "" && err == nil || errors.Is(err, fs.ErrNotExist):
		return path, err
	case err != nil:
		core.Say(ctx, "%v; fetching it again", err)
		if blob, err := filepath.EvalSymlinks(path); err == nil {
			_ = os.Remove(blob) // the download replaces it in any case
		}
	}
	return r.fetch(ctx, file)
}

// absent is an [fs.ErrNotExist] with a message of its own.
type absent struct{ message string }

func (a *absent) Error() string        { return a.message }
func (a *absent) Is(target error) bool { return target == fs.ErrNotExist }

func (r repository) lacks(file string) error {
	return &absent{fmt.Sprintf("the model %s has no %s", r.name, file)}
}

// commit returns the commit in the cache, or "".
func (r repository) commit() string {
	ref, _ := os.ReadFile(filepath.Join(r.dir, "refs", "main")) // absent at first
	return commitPattern.FindString(strings.TrimSpace(string(ref)))
}

// cached returns a file's path, with an error if it is damaged, or "" if it is not there.
func (r repository) cached(file string) (string, error) {
	commit := r.commit()
	if commit == "" {
		return "", nil
	}
	path := filepath.Join(r.dir, "snapshots", commit, file)
	blob, err := filepath.EvalSymlinks(path)
	if err == nil {
		return path, verify(blob, filepath.Base(blob), path)
	}
	if _, err := os.Stat(filepath.Join(r.dir, ".no_exist", commit, file)); err == nil {
		return "", r.lacks(file)
	}
	return "", nil
}

// link enters a blob in a commit's snapshot.
func (r repository) link(commit, file, blob string) (string, error) {
	path := filepath.Join(r.dir, "snapshots", commit, file)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.MkdirAll(filepath.Join(r.dir, "refs"), 0o777)); err != nil {
		return "", err
	}
	if err := renameio.Symlink(filepath.Join("..", "..", "blobs", blob), path); err != nil {
		return "", err
	}
	return path, renameio.WriteFile(filepath.Join(r.dir, "refs", "main"), []byte(commit), 0o666)
}

// noteAbsent records that the cached commit has no such file, to save asking again.
func (r repository) noteAbsent(file string) {
	if dir := filepath.Join(r.dir, ".no_exist", r.commit()); r.commit() != "" && os.MkdirAll(dir, 0o777) == nil {
		_ = os.WriteFile(filepath.Join(dir, file), nil, 0o666) // only a saving
	}
}
