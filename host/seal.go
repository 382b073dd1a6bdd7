package host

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

// A seal lists the files of a folder, by their paths within it, so that any later
// change to them shows.
type seal map[string]checksum

type checksum struct {
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

func sum(f *os.File) (checksum, error) {
	h := sha256.New()
	size, err := io.Copy(h, f)
	return checksum{size, hex.EncodeToString(h.Sum(nil))}, err
}

// sealFolder flushes everything under dir to the disk, and returns its seal.
func sealFolder(dir string) (seal, error) {
	s := seal{}
	return s, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		f, err := os.Open(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		if !entry.IsDir() {
			s[name], err = sum(f)
		}
		return errors.Join(err, f.Sync(), f.Close())
	})
}

// verify names the first file that is not as it was sealed, and adds fix to the message.
func (s seal) verify(dir, fix string) error {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if !filepath.IsLocal(name) {
			return core.Faultf(dir, 0, "it lists %q, which is outside the folder; %s", name, fix)
		}
		path, want := filepath.Join(dir, name), s[name]
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			return core.Faultf(path, 0, "the file is missing; %s", fix)
		} else if info.Size() != want.Size {
			return core.Faultf(path, 0, "the file has %d bytes, but was saved with %d; %s", info.Size(), want.Size, fix)
		}
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		got, err := sum(f)
		if err := errors.Join(err, f.Close()); err != nil {
			return err
		} else if got != want {
			return core.Faultf(path, 0, "the file has changed since it was saved; %s", fix)
		}
	}
	return nil
}
