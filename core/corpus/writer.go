package corpus

import (
	"cmp"
	"compress/gzip"
	"context"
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
	"github.com/evoke-nlp/evoke/core/corpus/formats"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

var writable = slices.DeleteFunc(slices.Clone(formats.Builtin), func(f *Format) bool { return !f.Writable() })

// WritableFormats returns the names of the formats that a [Writer] can write.
func WritableFormats() []string { return formatNames(writable) }

// Cell returns a text as a cell of a CSV file that no spreadsheet runs as a formula.
func Cell(text string) string { return formats.Cell(text) }

// A Writer writes documents in one format, and counts what the format cannot hold.
type Writer struct {
	format *Format
	output *formats.Output
	path   string   // "" unless the writer has made a file or a folder
	file   *os.File // or nil
	packer *gzip.Writer
}

var formatByExtension = map[string]string{".csv": "csv", ".tbf": "tbf", ".tsv": "columns", ".conll": "columns"}

// NewWriter writes to a new file at path or, if path is empty, to out. brat needs a
// path, of a folder that is new or empty. With no format named, the path's extension
// chooses one, or else it is jsonl.
func NewWriter(format, path string, out io.Writer) (*Writer, error) {
	f, err := formatNamed(cmp.Or(format, formatByExtension[scan.Extension(path)], "jsonl"), writable)
	if err != nil {
		return nil, err
	}
	w := &Writer{format: f, path: path}
	switch {
	case scan.Extension(path) == ".parquet":
		return nil, core.Faultf(path, 0, "Evoke reads Parquet, but does not write it; name a .jsonl file with --out")
	case f == formats.Brat && path == "":
		return nil, errors.New("brat has two files for each document; name a folder for them with --out")
	case f == formats.Brat && len(scan.NamesIn(path)) > 0:
		return nil, core.Faultf(path, 0, "the folder is not empty; choose another --out")
	case f == formats.Brat:
		err = os.MkdirAll(path, 0o777)
	case path != "":
		out, err = w.create()
	}
	if err != nil {
		return nil, err
	}
	w.output = formats.NewOutput(f, out)
	w.output.Files = w.writeFiles
	return w, nil
}

func (w *Writer) create() (out io.Writer, err error) {
	if w.file, err = createNew(w.path); errors.Is(err, fs.ErrExist) {
		return nil, core.Faultf(w.path, 0, "this exists; remove it, or choose another --out")
	} else if err != nil {
		return nil, err
	}
	if !strings.EqualFold(filepath.Ext(w.path), ".gz") {
		return w.file, nil
	}
	w.packer = gzip.NewWriter(w.file)
	return w.packer, nil
}

func createNew(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
}

// ReadTypeIDs reads the numbers of the event types, which a MAVEN submission needs. The file
// is MAVEN's training set, or one JSON object such as {"Attack": 3}.
func (w *Writer) ReadTypeIDs(path string) (err error) {
	w.output.TypeIDs, err = formats.ReadTypeIDs(path)
	return err
}

// Expect says which roles and attributes the triggers can have. CSV, whose header names
// them, is then written as the documents come, and not at the end.
func (w *Writer) Expect(schema core.Schema) { w.output.Schema = &schema }

// Write writes a document, whose triggers must be tidy.
func (w *Writer) Write(d core.Document) error { return w.output.Write(d) }

// Close ends the output, and tells with [core.Say] what the format could not hold.
func (w *Writer) Close(ctx context.Context) error {
	return errors.Join(w.output.Finish(), w.close(ctx))
}

func (w *Writer) close(ctx context.Context) (err error) {
	for _, what := range slices.Sorted(maps.Keys(w.output.Lost)) {
		core.Say(ctx, "%s cannot hold %s: %d", w.format.Name, what, w.output.Lost[what])
	}
	if w.packer != nil {
		err = w.packer.Close()
	}
	if w.file != nil {
		err = errors.Join(err, w.file.Close())
	}
	return err
}

// Abandon is Close after a failure. It removes its file or folder if no document has
// been written, and otherwise says that it is incomplete.
func (w *Writer) Abandon(ctx context.Context) error {
	var err error
	if w.output.Written > 0 {
		err = w.output.Finish()
	}
	err = errors.Join(err, w.close(ctx))
	if w.path != "" && w.output.Written == 0 {
		return errors.Join(err, os.Remove(w.path))
	} else if w.path != "" {
		core.Say(ctx, "%s is incomplete: it has the first %d document(s)", w.path, w.output.Written)
	}
	return err
}

var unsafeInName = regexp.MustCompile(`^[.-]|[\x00-\x1f/\\:*?"<>|]`)

// writeFiles writes a document's files, by extension, under a name that no other has.
func (w *Writer) writeFiles(id string, texts map[string]string) error {
	const longest = 200 // bytes
	name := unsafeInName.ReplaceAllString(cmp.Or(id, "_"), "_")
	name = strings.ToValidUTF8(name[:min(len(name), longest)], "")
	for extension := range texts {
		for exists(filepath.Join(w.path, name+extension)) {
			name += fmt.Sprintf("-%d", w.output.Written+1)
		}
	}
	if name != id {
		w.output.Lose(1, "ids that are repeated or are no file's name, which were changed")
	}
	for extension, text := range texts {
		f, err := createNew(filepath.Join(w.path, name+extension))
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

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
