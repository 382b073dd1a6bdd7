package host

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/evoke-nlp/evoke/core"
)

// openCopy opens the workspace of a model that is made from another.
func openCopy(out string, overwrite bool) (*workspace, error) {
	w, err := openWorkspace(out, overwrite)
	if err != nil {
		return nil, err
	}
	if w.resumable() {
		return nil, errors.Join(core.Faultf(w.dir, 0, "a model is being trained under this name; choose another --out"), w.close())
	}
	if err := w.keepOnly(); err != nil { // what a copy that was killed has left
		return nil, errors.Join(err, w.close())
	}
	return w, nil
}

// copyFiles copies those that a seal lists, from one folder to another.
func copyFiles(files seal, from, to string) (err error) {
	for name := range files {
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
