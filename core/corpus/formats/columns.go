package formats

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// columns has a word a line with its label, and a blank line after each sentence. A
// -DOCSTART- line begins a document. In a spreadsheet, columns of ids may do either job.
var columns = &Format{
	Name:       "columns",
	Extensions: append([]string{".tsv", ".txt", ".csv"}, columnExtensions...),
	Read:       readColumns,
	evidence:   columnsEvidence,
	write:      writeColumns,
	keeps:      keepsText | keepsWords,
}

// columnExtensions are those that only column files go by.
var columnExtensions = []string{".conll", ".bio", ".iob", ".iob2", ".bmes"}

const documentMark = "-DOCSTART-"

var documentComment = regexp.MustCompile(`^# ?newdoc(?:[ _]+id\s*=\s*(.*))?$`)

// A columnFile is one that is being read. A document is emitted once the next has begun
// and the labels so far have shown their scheme.
type columnFile struct {
	*Source
	*columnLayout
	tags *scheme

	waiting []*columnDocument
	size    int // of the waiting documents, in bytes
	emitted int

	startsDocument bool
	nextID         string
	tokens, labels []string // of the sentence being read
	sentenceID     string
	documentID     string
	usesO          bool
}

type columnDocument struct {
	joiner
	id     string
	spans  [][]core.Span
	labels [][]string
}

func readColumns(in *Source) error {
	layout := in.columnLayout()
	if err := layout.chooseColumns(in); err != nil {
		return err
	}
	if layout.label < 0 && len(layout.rows) > 0 {
		err := in.Unlabelled("a list of words", "put each word's label after it, with a tab or a space between them")
		if err != nil {
			return err
		}
	}
	f := &columnFile{Source: in, columnLayout: layout, startsDocument: true}
	f.tags = &scheme{in: in, names: in.options.Labels}
	f.usesO = layout.hasLabel(isTag)
	if err := in.Lines(f.line); err != nil {
		return err
	}
	f.endSentence()
	return f.flush(true)
}

func (f *columnFile) line(number int, line string) error {
	if number <= f.headerLine {
		return nil
	}
	cells := f.split(line)
	switch {
	case len(cells) == 0 && f.sentence >= 0: // only the ids part the sentences
	case len(cells) == 0:
		f.endSentence()
	case strings.EqualFold(cells[0], documentMark):
		f.endDocument("")
	case len(f.tokens) == 0 && f.isComment(line, cells):
		if m := documentComment.FindStringSubmatch(strings.TrimSpace(line)); m != nil {
			f.endDocument(m[1])
		}
	default:
		f.size += len(line)
		if f.size > scan.MaxBytes {
			return f.Faultf(number, "the document is longer than %d MiB; part it with lines %s",
				scan.MaxBytes>>20, documentMark)
		}
		return f.row(number, f.withWholeLabel(line, cells))
	}
	return nil
}

func (f *columnFile) row(number int, cells []string) error {
	if err := f.checkWidth(number, cells); err != nil {
		return err
	}
	cell := func(column int) string {
		if column < 0 || column >= len(cells) {
			return ""
		}
		return strings.Trim(cells[column], " ")
	}
	// An id may be written only on the first row that it applies to.
	if id := cell(f.document); id != "" && id != f.documentID {
		f.documentID = id
		f.endDocument(id)
	}
	if id := cell(f.sentence); id != "" && id != f.sentenceID {
		f.sentenceID = id
		f.endSentence()
	}
	if f.startsDocument {
		if err := f.flush(false); err != nil {
			return err
		}
		f.waiting = append(f.waiting, &columnDocument{id: f.nextID})
		f.startsDocument = false
	}
	f.tokens = append(f.tokens, cell(f.word))
	if f.label < 0 {
		return nil
	}
	label := cell(f.label)
	if f.headerLine > 0 { // in a spreadsheet, an empty cell is no label
		label = cmp.Or(label, "O")
	}
	f.usesO = f.usesO || label == "O"
	if !f.usesO && strings.Count(label, " ") > 1 {
		return f.Faultf(number, "%.60q looks like a text, not a label; for a table of texts, "+
			"use --format csv and name their column with --column", label)
	}
	label, err := f.tags.observe(number, label)
	if err == nil && !isOutside(label) && scan.IsBlank(cell(f.word)) {
		return f.Faultf(number, "the line has a label but no word in column %d", f.word+1)
	}
	f.labels = append(f.labels, label)
	return err
}

func (f *columnFile) checkWidth(number int, cells []string) error {
	if len(cells) == f.width || f.headerLine > 0 && len(cells) < f.width && f.separator != ' ' {
		return nil
	}
	fault := f.Faultf(number, "the line has %d column(s), but line %d has %d; give every word the same columns, "+
		"with its label last, and remove any other text", len(cells), f.modelLine, f.width)
	if scan.Extension(f.Path) == ".txt" {
		return errors.Join(fault, errors.New("  for raw text, use --format text"))
	}
	return fault
}

func (f *columnFile) endSentence() {
	if len(f.tokens) == 0 {
		return
	}
	d := f.waiting[len(f.waiting)-1]
	spans := d.sentences(f.tokens).spans
	if slices.ContainsFunc(f.labels, func(label string) bool { return !isOutside(label) }) {
		d.spans = append(d.spans, spans)
		d.labels = append(d.labels, f.labels)
	}
	f.tokens, f.labels = f.tokens[:0], nil
}

func (f *columnFile) endDocument(nextID string) {
	f.endSentence()
	f.startsDocument, f.nextID = true, nextID
}

// flush emits the waiting documents, unless their labels could still be read in two ways.
func (f *columnFile) flush(last bool) error {
	if !last && f.tags.undecided() {
		return nil
	}
	for _, d := range f.waiting {
		for i := range d.spans {
			f.tags.addTriggers(&d.joiner, d.spans[i], d.labels[i])
		}
		f.emitted++
		id := f.numberedID(f.emitted)
		if last && f.emitted == 1 && len(f.waiting) == 1 {
			id = f.ID()
		}
		if err := f.Emit(d.document(cmp.Or(d.id, id))); err != nil {
			return err
		}
	}
	f.waiting, f.size = nil, 0
	return nil
}

// writeColumns writes a word and its B-I-O label a line. Unlabelled documents have only their words.
func writeColumns(out *Output, d core.Document) error {
	if out.Written == 0 {
		out.unlabelled = d.Unlabelled
	} else if out.unlabelled != d.Unlabelled {
		return errors.New("a column file cannot hold both labelled and unlabelled documents, such as " +
			scan.String(d.ID).Raw + "; convert them apart, or use --to jsonl")
	}
	row := func(word, label string) {
		if d.Unlabelled {
			out.print(word, "\n")
		} else {
			out.print(word, "\t", label, "\n")
		}
	}
	d.Triggers = slices.Clone(d.Triggers)
	for i := range d.Triggers {
		d.Triggers[i].Type = out.oneWord(d.Triggers[i].Type, "types")
	}
	sentences, types := out.taggedSentences(d)
	if len(sentences) > 0 {
		row(documentMark, "O")
		out.print("\n")
	}
	for _, s := range sentences {
		for i, word := range wordsOf(s) {
			if strings.EqualFold(word, documentMark) {
				word = strings.ReplaceAll(word, "-", "_")
				out.Lose(1, "words spelt "+documentMark+", which got underscores")
			} else if strings.ContainsAny(word, "\t\r\n") || d.Unlabelled {
				word = out.oneWord(word, "words")
			}
			row(word, types.Name(s.Labels[i]))
		}
		out.print("\n")
	}
	return nil
}
