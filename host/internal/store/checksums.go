package store

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// Checksums lists the files of a folder, by their paths within it, so that any later change to them shows.
type Checksums map[string]Checksum

// A Checksum is that of one file.
type Checksum struct {
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

func checksum(f *os.File) (Checksum, error) {
	h := sha256.New()
	size, err := io.Copy(h, f)
	return Checksum{size, hex.EncodeToString(h.Sum(nil))}, err
}

// syncFolder flushes everything under dir to the disk, and returns its checksums.
func syncFolder(dir string) (Checksums, error) {
	sums := Checksums{}
	return sums, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		f, err := os.Open(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		if !entry.IsDir() {
			sums[name], err = checksum(f)
		}
		return errors.Join(err, f.Sync(), f.Close())
	})
}

// verify names the first file that is not as it was saved, and adds fix to the message.
func (sums Checksums) verify(dir, fix string) error {
	for _, name := range slices.Sorted(maps.Keys(sums)) {
		if !filepath.IsLocal(name) {
			return core.Faultf(dir, 0, "it lists %q, which is outside the folder; %s", name, fix)
		}
		if err := sums[name].verify(filepath.Join(dir, name), fix); err != nil {
			return err
		}
	}
	return nil
}

func (want Checksum) verify(path, fix string) error {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return core.Faultf(path, 0, "the file is missing; %s", fix)
	}
	if info.Size() != want.Size {
		return core.Faultf(path, 0, "the file has %d bytes, but was saved with %d; %s", info.Size(), want.Size, fix)
	}
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	got, err := checksum(f)
	if err == nil && got != want {
		return core.Faultf(path, 0, "the file has changed since it was saved; %s", fix)
	}
	return err
}

// unlisted returns the path of the first file under a subfolder of dir that has no checksum and is not allowed, or "".
func (sums Checksums) unlisted(dir, subfolder string, allowed func(name string) bool) (path string) {
	_ = fs.WalkDir(os.DirFS(dir), subfolder, func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) { // a stage with no state has no folder
			return fs.SkipAll
		}
		if _, listed := sums[name]; err != nil || !listed && !entry.IsDir() && !allowed(name) {
			path = filepath.Join(dir, name)
			return fs.SkipAll
		}
		return nil
	})
	return path
}
