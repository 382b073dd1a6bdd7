package hub

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/google/renameio/v2"
)

// A repository is one revision of a model in the cache. The model's folder holds:
//
//	refs/REVISION            the commit of a branch or tag
//	snapshots/COMMIT/FILE    a link to a blob or, where links cannot be made, the file itself
//	blobs/ETAG               a file's content, or a link into a store that all models share
//	.no_exist/COMMIT/FILE    empty; it records that the commit has no such file
type repository struct {
	name, revision string
	root           string // of the cache
	dir            string
}

var (
	namePattern   = regexp.MustCompile(`^\w[\w.-]*(/\w[\w.-]*)?$`)
	commitPattern = regexp.MustCompile(`^[0-9a-f]{40}$`)

	errNotCached = errors.New("not in the cache")
)

func openRepository(model string) (repository, error) {
	name, revision, pinned := strings.Cut(model, "@")
	if !pinned {
		revision = "main"
	}
	if !namePattern.MatchString(name) {
		return repository{}, fmt.Errorf("%q is neither a folder nor a name such as google-bert/bert-base-cased", model)
	}
	if !fs.ValidPath(revision) || revision == "." {
		return repository{}, fmt.Errorf("%q has no branch, tag or commit after its @", model)
	}
	root := cacheRoot()
	dir := filepath.Join(root, "models--"+strings.ReplaceAll(name, "/", "--"))
	return repository{name: name, revision: revision, root: root, dir: dir}, nil
}

func (r repository) lockPath() string {
	return filepath.Join(r.root, ".locks", filepath.Base(r.dir), "evoke.lock")
}

func (r repository) refPath() string { return filepath.Join(r.dir, "refs", r.revision) }

func (r repository) blobPath(etag string) string { return filepath.Join(r.dir, "blobs", etag) }

func (r repository) snapshotPath(commit, file string) string {
	return filepath.Join(r.dir, "snapshots", commit, file)
}

func (r repository) absencePath(commit, file string) string {
	return filepath.Join(r.dir, ".no_exist", commit, file)
}

// commit returns the revision's commit, or "" if the cache does not know it.
func (r repository) commit() string {
	if commitPattern.MatchString(r.revision) {
		return r.revision
	}
	ref, _ := os.ReadFile(r.refPath()) // absent at first
	return commitPattern.FindString(strings.TrimSpace(string(ref)))
}

// hasSnapshot reports whether any file of the revision has been fetched.
func (r repository) hasSnapshot() bool {
	commit := r.commit()
	_, err := os.Stat(r.snapshotPath(commit, ""))
	return commit != "" && err == nil
}

// cached returns a file's path. Its error is errNotCached, an absentError, or says what is damaged.
func (r repository) cached(file string) (string, error) {
	commit := r.commit()
	if commit == "" {
		return "", errNotCached
	}
	path := r.snapshotPath(commit, file)
	if _, err := os.Stat(path); err != nil {
		if _, err := os.Stat(r.absencePath(commit, file)); err == nil {
			return "", r.lacks(file)
		}
		return "", errNotCached
	}
	// Only the first link's target is named for the content. The shared store names files otherwise.
	blob, _ := os.Readlink(path) // "" if it is no link
	if filepath.Base(filepath.Dir(blob)) == "blobs" {
		if err := verify(path, filepath.Base(blob)); err != nil {
			return "", fmt.Errorf("%s: %w", path, err)
		}
	}
	return path, nil
}

func (r repository) lacks(file string) error { return absent("the model %s has no %s", r.name, file) }

// link enters a blob in a commit's snapshot, and returns its path there.
func (r repository) link(commit, file, etag string) (string, error) {
	path := r.snapshotPath(commit, file)
	target, err := filepath.Rel(filepath.Dir(path), r.blobPath(etag))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", err
	}
	if err := renameio.Symlink(target, path); err != nil {
		return "", err
	}
	return path, r.recordCommit(commit)
}

// recordCommit notes the revision's commit, unless one is known.
func (r repository) recordCommit(commit string) error {
	if r.commit() != "" {
		return nil
	}
	return writeFile(r.refPath(), commit)
}

// recordAbsence notes that a commit has no such file, to save asking again.
func (r repository) recordAbsence(commit, file string) error {
	return errors.Join(writeFile(r.absencePath(commit, file), ""), r.recordCommit(commit))
}

func writeFile(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(text), 0o666)
}

// verify checks a file against its ETag, if that is a hash: SHA-256 for a large file,
// and Git's own for a small one.
func verify(path, etag string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	var digest hash.Hash
	want, err := hex.DecodeString(etag)
	switch {
	case err == nil && len(want) == sha256.Size:
		digest = sha256.New()
	case err == nil && len(want) == sha1.Size:
		digest = sha1.New()
		digest.Write(fmt.Appendf(nil, "blob %d\x00", info.Size()))
	default:
		return nil
	}
	if _, err := io.Copy(digest, f); err != nil {
		return err
	}
	if string(digest.Sum(nil)) != string(want) {
		return errors.New("the file is cut short or damaged: it does not have the hash that the hub gave")
	}
	return nil
}
