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

// Copy copies the named files from one folder to another.
func Copy(names []string, from, to string) (err error) {
	for _, name := range names {
		write := func(w io.Writer) error { return copyInto(w, os.DirFS(from), name) }
		err = errors.Join(err, writeFile(filepath.Join(to, name), write))
	}
	return err
}

// writeFile makes a file, and any folder that it needs.
func writeFile(path string, write func(io.Writer) error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(write(f), f.Close())
}
