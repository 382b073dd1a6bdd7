package store

import (
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// OpenCopy opens the workspace of a model that is made from another.
func OpenCopy(out string, overwrite bool) (*Workspace, error) {
	w, err := Open(out, overwrite)
	if err != nil {
		return nil, err
	}
	if w.Resumable() {
		err := core.Faultf(w.dir, 0, "a model is being trained under this name; choose another --out")
		return nil, errors.Join(err, w.Close())
	}
	if err := w.keepOnly(); err != nil { // what a copy that was killed has left
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// Without returns the checksums of the files that are not in a subfolder.
func (sums Checksums) Without(subfolder string) Checksums {
	rest := maps.Clone(sums)
	maps.DeleteFunc(rest, func(name string, _ Checksum) bool { return strings.HasPrefix(name, subfolder+"/") })
	return rest
}

// Copy copies the listed files from one folder to another.
func (sums Checksums) Copy(from, to string) (err error) {
	for name := range sums {
		err = errors.Join(err, copyFile(filepath.Join(from, name), filepath.Join(to, name)))
	}
	return err
}

func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, target.Close())
}
