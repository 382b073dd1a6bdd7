package corpus

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
)

// aspects are the parts of a document, beside its triggers, that a format may hold.
type aspects int

const (
	keepsIDs     aspects = 1 << iota
	keepsEmpty           // documents with no words or, if it has no text, with no triggers
	keepsText            // the words, at least
	keepsSpacing         // and all between them
	keepsWords           // where words and sentences begin and end
	keepsScores
	keepsExtra
)

func writable() []*Format {
	return slices.DeleteFunc(slices.Clone(builtin), func(f *Format) bool { return f.write == nil })
}

// WritableFormats returns the names of the formats that a [Writer] can write.
func WritableFormats() []string { return namesOf(writable()) }

// A Writer writes documents in one format, and counts what the format cannot hold.
type Writer struct {
	format *Format
	out    io.Writer // or nil for a folder
	file   *os.File  // if out is the writer's own
	packer *gzip.Writer
	dir    string
	buffer bytes.Buffer // of one document
	lost   map[string]int
	lastID string
	// written counts the documents.
	written int
}

// NewWriter writes to a new file at path or, if path is empty, to out. brat needs a
// path, of a folder that is new or empty. With no format named, the path's extension
// chooses one, or else it is jsonl.
func NewWriter(format, path string, out io.Writer) (*Writer, error) {
	if format == "" {
		format = cmp.Or(map[string]string{".csv": "csv", ".tbf": "tbf", ".tsv": "columns", ".conll": "columns"}[extension(path)], "jsonl")
	}
	f, err := named(format, writable())
	if err != nil {
		return nil, err
	}
	w := &Writer{format: f, out: out, lost: map[string]int{}}
	switch {
	case f == standoff && path == "":
		return nil, errors.New("brat has two files for each document; name a folder for them with --out")
	case f == standoff && len(namesIn(path)) > 0:
		return nil, core.Faultf(path, 0, "the folder is not empty; choose another --out")
	case f == standoff:
		w.out, w.dir = nil, path
		return w, os.MkdirAll(path, 0o777)
	case path != "":
		if w.file, err = createNew(path); errors.Is(err, fs.ErrExist) {
			return nil, core.Faultf(path, 0, "this exists; remove it, or choose another --out")
		} else if err != nil {
			return nil, err
		}
		if w.out = w.file; strings.EqualFold(filepath.Ext(path), ".gz") {
			w.packer = gzip.NewWriter(w.file)
			w.out = w.packer
		}
	}
	if f == table {
		w.buffer.WriteString(tableHead)
	}
	return w, nil
}

func createNew(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

// Write writes a document, whose triggers must be tidy.
func (w *Writer) Write(d core.Document) error {
	if d.Unlabelled && len(d.Triggers) == 0 && w.format != jsonLines {
		return fmt.Errorf("document %.60q is unlabelled, and %s would say that it has no events; use --to jsonl", d.ID, w.format.Name)
	}
	w.written++
	w.countLosses(d)
	if err := w.format.write(w, d); err != nil {
		return err
	}
	return w.flush()
}

func (w *Writer) flush() (err error) {
	if w.out != nil {
		_, err = w.buffer.WriteTo(w.out)
	}
	return err
}

// Close tells with [core.Say] what the format could not hold.
func (w *Writer) Close(ctx context.Context) error {
	for _, what := range slices.Sorted(maps.Keys(w.lost)) {
		core.Say(ctx, "%s cannot hold %s: %d", w.format.Name, what, w.lost[what])
	}
	err := w.flush()
	if w.packer != nil {
		err = errors.Join(err, w.packer.Close())
	}
	if w.file != nil {
		err = errors.Join(err, w.file.Close())
	}
	return err
}

// Abandon is Close after a failure. It removes its file or folder if no document has
// been written, and otherwise says that it is incomplete.
func (w *Writer) Abandon(ctx context.Context) error {
	w.buffer.Reset()
	err, path := w.Close(ctx), w.dir
	if w.file != nil {
		path = w.file.Name()
	}
	if path != "" && w.written == 0 {
		return errors.Join(err, os.Remove(path))
	} else if path != "" {
		core.Say(ctx, "%s is incomplete: it has the first %d document(s)", path, w.written)
	}
	return err
}

func (w *Writer) lose(n int, what string) {
	if n > 0 {
		w.lost[what] += n
	}
}

func (w *Writer) countLosses(d core.Document) {
	lacks := func(a aspects) bool { return w.format.keeps&a == 0 }
	loseIf := func(lost bool, what string) {
		if lost {
			w.lose(1, what)
		}
	}
	loseIf(lacks(keepsIDs), "documents' ids")
	loseIf(lacks(keepsExtra) && len(d.Extra) > 0, "the further fields of documents")
	loseIf(lacks(keepsWords) && d.Words != nil, "the words and sentences that documents were split into")
	if lacks(keepsText) {
		w.lose(1, "documents' texts")
		loseIf(lacks(keepsEmpty) && len(d.Triggers) == 0, "documents with no triggers")
	} else if lacks(keepsSpacing) {
		var j joiner
		for _, s := range segment.Sentences(d) {
			j.sentence(wordsOf(s))
		}
		loseIf(j.length == 0, "documents with no words")
		loseIf(j.length > 0 && j.text.String() != d.Text, "the spacing of documents, and so their offsets")
	}
	for _, t := range d.Triggers {
		loseIf(lacks(keepsScores) && t.Score != 0, "triggers' scores")
	}
}

func wordsOf(s core.Sentence) []string {
	words := make([]string, len(s.Tokens))
	for i, t := range s.Tokens {
		words[i] = t.Text
	}
	return words
}

// oneWord returns a name with underscores for its white space.
func (w *Writer) oneWord(name, what string) string {
	word := cmp.Or(strings.Join(strings.Fields(name), "_"), "_")
	if word != name {
		w.lose(1, "white space in "+what+", which became underscores")
	}
	return word
}

func (w *Writer) encoder() *json.Encoder {
	encoder := json.NewEncoder(&w.buffer)
	encoder.SetEscapeHTML(false)
	return encoder
}

var unsafeInName = regexp.MustCompile(`^[.-]|[\x00-\x1f/\\:*?"<>|]`)

// files writes a document's files, by extension, under a name that no other has.
func (w *Writer) files(id string, texts map[string]string) error {
	const longest = 200 // bytes
	name := unsafeInName.ReplaceAllString(cmp.Or(id, "_"), "_")
	name = strings.ToValidUTF8(name[:min(len(name), longest)], "")
	for ext := range texts {
		for _, err := os.Lstat(filepath.Join(w.dir, name+ext)); err == nil; _, err = os.Lstat(filepath.Join(w.dir, name+ext)) {
			name += fmt.Sprintf("-%d", w.written)
		}
	}
	if name != id {
		w.lose(1, "ids that are repeated or are no file's name, which were changed")
	}
	for ext, text := range texts {
		f, err := createNew(filepath.Join(w.dir, name+ext))
		if err != nil {
			return err
		}
		_, err = f.WriteString(text)
		if err := errors.Join(err, f.Close()); err != nil {
			return err
		}
	}
	return nil
}
