package label

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
)

// The files of a session's folder. The first three hold the answers, and are all that it must not lose.
const (
	trainFile   = "train.jsonl"
	devFile     = "dev.jsonl"
	skippedFile = "skipped.jsonl"
	unreadFile  = "unread.jsonl"
	addedFile   = "added-words.csv"
	wordsFile   = "all-words.csv"
	curveFile   = ".curve"
	lockFile    = ".label.lock"
	// ModelFolder holds the latest model.
	ModelFolder = "model"
)

// numberField holds the place of a record among all answers, by which they are undone.
const numberField = "answer"

// An answer is a sentence that has been labelled or skipped.
type answer struct {
	core.Document
	file   string
	number int
	line   []byte // as it is stored
}

// A folder keeps the answers on the disk. Each change replaces one file whole, so a kill leaves the old or the new.
type folder struct {
	dir     string
	lock    *flock.Flock
	answers []answer // the latest last
}

func openFolder(ctx context.Context, dir string) (*folder, error) {
	f := &folder{dir: dir}
	entries, _ := os.ReadDir(dir) // it may be new
	if _, missing := os.Stat(f.path(lockFile)); missing != nil && len(entries) > 0 {
		return nil, core.Faultf(dir, 0, "this holds files that are not from evoke label; choose a new folder for --out")
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	f.lock = flock.New(f.path(lockFile))
	if locked, err := f.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, core.Faultf(dir, 0, "another evoke label is using this folder; stop it, or choose another --out")
	}
	for _, name := range []string{trainFile, devFile, skippedFile} {
		if err := f.read(ctx, name); err != nil {
			return nil, errors.Join(err, f.lock.Unlock())
		}
	}
	slices.SortStableFunc(f.answers, func(a, b answer) int { return a.number - b.number })
	return f, nil
}

func (f *folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f *folder) read(ctx context.Context, name string) error {
	data, err := os.ReadFile(f.path(name))
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(data)) == 0 {
		return nil
	}
	docs, err := corpus.Read(ctx, corpus.Options{Format: "jsonl", Labelled: name != skippedFile}, f.path(name))
	if err != nil {
		return err
	}
	for _, d := range docs {
		a := answer{Document: d, file: name}
		a.number, _ = strconv.Atoi(string(d.Extra[numberField])) // a record that was added by hand has none
		if a.line, err = corpus.Encode("jsonl", d); err != nil {
			return err
		}
		f.answers = append(f.answers, a)
	}
	return nil
}

// add returns once the answer is on the disk.
func (f *folder) add(d core.Document, file string) (err error) {
	a := answer{Document: d, file: file, number: 1}
	if len(f.answers) > 0 {
		a.number = f.answers[len(f.answers)-1].number + 1
	}
	a.Extra[numberField] = json.RawMessage(strconv.Itoa(a.number))
	if a.line, err = corpus.Encode("jsonl", a.Document); err != nil {
		return err
	}
	return f.change(file, append(f.answers, a))
}

func (f *folder) removeLast() error {
	last := len(f.answers) - 1
	return f.change(f.answers[last].file, f.answers[:last])
}

// change takes the answers, which differ from the present ones only in that file, if it can write that.
func (f *folder) change(file string, answers []answer) error {
	var lines []byte
	for _, a := range answers {
		if a.file == file {
			lines = append(lines, a.line...)
		}
	}
	if err := f.write(file, lines); err != nil {
		return fmt.Errorf("the answer could not be saved: %w", err)
	}
	f.answers = answers
	return nil
}

// write replaces a file, or removes it if there is nothing to write.
func (f *folder) write(name string, data []byte) error {
	if len(data) == 0 {
		return os.RemoveAll(f.path(name))
	}
	if err := renameio.WriteFile(f.path(name), data, 0o666, renameio.WithTempDir(f.dir)); err != nil {
		return err
	}
	dir, err := os.Open(f.dir)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close()) // so that the renaming also outlasts a power cut
}

func (f *folder) documents(file string) (docs []core.Document) {
	for _, a := range f.answers {
		if a.file == file {
			docs = append(docs, a.Document)
		}
	}
	return docs
}
