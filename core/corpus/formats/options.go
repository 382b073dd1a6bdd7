package formats

import (
	"fmt"
	"io"

	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// Options say how to read. The zero value reads anything that it recognises.
type Options struct {
	// Format names the format of every file. If empty, each file's is recognised.
	Format string
	// Formats are the program's own, beside the built-in ones.
	Formats []*Format
	// Encoding is that of files with no byte-order mark, such as "windows-1252". If empty,
	// it is the one in the XML declaration, or else UTF-8.
	Encoding string

	// Column names the column or field of the texts; if empty, it is "text". A number, from 1,
	// is the labels' column in a column file, or the texts' in a table with no header.
	Column string
	// IDColumn names the column or field of the documents' ids. If empty, it is "id".
	IDColumn string
	// LabelColumn names the column, field or layer of the labels, where there are several.
	LabelColumn string
	// Labels are the names of tags that a file gives as numbers, from 0.
	Labels []string
	// Offsets is what the offsets of triggers count. If empty, the format and the triggers'
	// stored text decide.
	Offsets Unit
	// SentencePerLine takes each line of raw text as a sentence.
	SentencePerLine bool

	// Labelled refuses unlabelled documents, so that a text whose annotations are missing
	// is not taken for a text with no events.
	Labelled bool
	// NeedsArguments refuses an argument that cannot be read. Otherwise it is left out with a notice.
	NeedsArguments bool
	// ToTag says that a model will replace the triggers. The labels of a record then also
	// stay among its fields, and those that no format reads are no error.
	ToTag bool
	// ReportDropped counts, in notices, what the files hold and the documents do not, such
	// as the types of entities.
	ReportDropped bool
	// SkipMismatches leaves out, with a notice each, the triggers whose offsets do not
	// select their stored text. Otherwise the first is an error.
	SkipMismatches bool
	// Predictions picks the predicted triggers of a file that has a place for them beside the gold ones.
	Predictions bool

	// Sources is a folder with the texts of annotations that do not lie beside them.
	Sources string
	// Texts gives texts by id, for annotations whose text is in no file.
	Texts map[string]string
	// Stdin is read for the path "-". If nil, it is os.Stdin.
	Stdin io.Reader
}

// A Unit is what offsets count.
type Unit string

// The units.
const (
	CodePoints Unit = "code-points"
	UTF16      Unit = "utf-16"
)

func (o *Options) check() error {
	if o.Offsets != "" && o.Offsets != CodePoints && o.Offsets != UTF16 {
		return fmt.Errorf("--offsets is %s or %s, not %.40q", CodePoints, UTF16, o.Offsets)
	}
	if o.Encoding != "" {
		return scan.CheckEncoding(o.Encoding)
	}
	return nil
}

// passesLabelsThrough reports whether what looks like labels may stay an ordinary field.
// It may if no labels are wanted, or if the user has said how to read the file.
func (o *Options) passesLabelsThrough() bool { return o.ToTag || o.Format != "" || o.Column != "" }
