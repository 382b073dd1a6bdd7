package corpus

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
)

// columns has a word a line, its label in the last column or in the one where O is common,
// and a blank line after each sentence. A -DOCSTART- line begins a document.
var columns = &Format{
	Name:       "columns",
	Extensions: []string{".tsv", ".conll", ".bio", ".iob", ".iob2", ".txt", ".csv"},
	Matches:    looksLikeColumns,
	Read:       readColumns,
	write:      writeColumns,
	keeps:      keepsText | keepsWords,
}

const documentMark = "-DOCSTART-"

// A columnFile is one being read. A document is emitted once the next has begun and
// the labels so far have shown their scheme.
type columnFile struct {
	*Source
	scheme
	word, label int // columns; -1 until known
	model       row // the first row, whose columns all must have
	waiting     [][][]row
	outside     bool // the label O is in use
	emitted     int
	size        int // of the waiting documents, in bytes
}

func readColumns(in *Source) error {
	f, d := &columnFile{Source: in, word: -1, label: -1, outside: looksLikeColumns(in)}, dialectOf(in)
	if column := in.options.Column; column != "" {
		n, err := strconv.Atoi(column)
		if f.label = n - 1; err != nil || n < 1 {
			return core.Faultf(in.Path, 0, "for a column file, --column is the number of the labels' column, from 1; not %q", column)
		}
	} else if found := labelColumns(in, d); len(found) > 1 {
		return core.Faultf(in.Path, 0, "both column %d and column %d look like labels, and the last does not; choose with --column", found[0]+1, found[1]+1)
	} else if len(found) == 1 {
		f.label = found[0]
		core.Say(in.ctx, "%s: the labels are taken from column %d", filepath.Dir(in.Path), f.label+1)
	}
	newDocument, newSentence := true, true
	err := in.Lines(func(number int, line string) error {
		fields := d.split(line)
		switch {
		case len(fields) == 0:
			newSentence = true
			return nil
		case strings.EqualFold(fields[0], documentMark):
			newDocument, newSentence = true, true
			return nil
		case newSentence && comment.MatchString(line):
			return nil
		case f.model.fields == nil && f.word < 0 && headedWord(fields) >= 0:
			f.word = headedWord(fields)
			return nil
		}
		if newDocument {
			if err := f.flush(false); err != nil {
				return err
			}
			f.waiting = append(f.waiting, nil)
		}
		doc := &f.waiting[len(f.waiting)-1]
		if newSentence {
			*doc = append(*doc, nil)
		}
		newDocument, newSentence = false, false
		(*doc)[len(*doc)-1] = append((*doc)[len(*doc)-1], row{number, fields})
		if f.size += len(line); f.size > MaxBytes {
			return core.Faultf(in.Path, number, "the document is longer than %d MiB; part it with lines %s", MaxBytes>>20, documentMark)
		}
		return f.check(row{number, fields})
	})
	if err != nil {
		return err
	}
	return f.flush(true)
}

func (f *columnFile) check(r row) error {
	if f.model.fields == nil {
		if f.model = r; f.label < 0 {
			f.label = len(r.fields) - 1
		} else if f.label >= len(r.fields) {
			return core.Faultf(f.Path, r.line, "--column is %d, but the line has %d columns", f.label+1, len(r.fields))
		}
	}
	switch n := len(r.fields); {
	case n != len(f.model.fields):
		return core.Faultf(f.Path, r.line, "the line has %d column(s), but line %d has %d; give every word the same columns, with its label last, and remove any other text%s",
			n, f.model.line, len(f.model.fields), map[string]string{".txt": "; for raw text, use --format text"}[extension(f.Path)])
	case n == 1:
		return nil
	}
	label := strings.TrimSpace(r.fields[f.label])
	if f.outside = f.outside || label == "O"; !f.outside && strings.Count(label, " ") > 1 && !strings.HasPrefix(label, "B-") {
		return core.Faultf(f.Path, r.line, "%.60q looks like a text, not a label; for a table of texts, head their column \"text\", or name it with --column", label)
	}
	return f.observe(f.Path, r.line, label)
}

// flush emits the waiting documents, unless their labels could still be read in two ways.
func (f *columnFile) flush(last bool) error {
	if len(f.waiting) == 0 || !last && f.undecided() {
		return nil
	}
	labelled := len(f.model.fields) > 1
	if !labelled {
		if err := f.Unlabelled("a list of words", "put each word's label after it, with a tab or a space between them"); err != nil {
			return err
		}
	}
	if f.word < 0 {
		f.word = wordColumn(f.waiting[0], f.label)
	}
	if f.word >= len(f.model.fields) || labelled && f.word == f.label {
		return core.Faultf(f.Path, f.model.line, "the header has the words in column %d, which here is missing or holds the labels", f.word+1)
	}
	for _, doc := range f.waiting {
		var j joiner
		for _, rows := range doc {
			tokens, tags := make([]string, len(rows)), make([]tag, len(rows))
			for i, row := range rows {
				if tokens[i] = strings.Trim(row.fields[f.word], " "); labelled {
					tags[i] = f.decode(strings.TrimSpace(row.fields[f.label]))
				}
				if tags[i].eventType != "" && strings.TrimSpace(tokens[i]) == "" {
					return core.Faultf(f.Path, row.line, "the line has a label but no word in column %d", f.word+1)
				}
			}
			addTagged(&j, tokens, tags)
		}
		id := f.ID()
		if f.emitted++; !last || f.emitted > 1 || len(f.waiting) > 1 {
			id = fmt.Sprintf("%s-%d", id, f.emitted)
		}
		if err := f.Emit(j.document(id)); err != nil {
			return err
		}
	}
	f.waiting, f.size = nil, 0
	return nil
}

// wordColumn returns the first column, other than the labels', that is not a number or
// the same all through a document: those count sentences and words, or name the document.
func wordColumn(sentences [][]row, label int) (column int) {
	rows := slices.Concat(sentences...)
	for c := range rows[0].fields {
		if c == label {
			continue
		}
		column = c
		numbers := !slices.ContainsFunc(rows, func(r row) bool { _, err := strconv.Atoi(r.fields[c]); return err != nil })
		constant := len(rows) > 2 && !slices.ContainsFunc(rows, func(r row) bool { return r.fields[c] != rows[0].fields[c] })
		if !numbers && !constant {
			break
		}
	}
	return column
}

// writeColumns writes a word and its B-I-O label a line.
func writeColumns(w *Writer, d core.Document) error {
	sentences := segment.Sentences(d)
	d.Triggers = slices.Clone(d.Triggers)
	for i := range d.Triggers {
		d.Triggers[i].Type = w.oneWord(d.Triggers[i].Type, "types")
	}
	types := core.TypesOf([]core.Document{d})
	w.lose(len(types.Encode(sentences, d.Triggers)), "triggers that overlap another, or do not start and end with words of one sentence")
	if len(sentences) > 0 {
		w.buffer.WriteString(documentMark + "\tO\n\n")
	}
	for _, s := range sentences {
		for i, token := range s.Tokens {
			word := token.Text
			if strings.EqualFold(word, documentMark) {
				word = strings.ReplaceAll(word, "-", "_")
				w.lose(1, "words spelt "+documentMark+", which got underscores")
			} else if strings.ContainsAny(word, "\t\r\n") {
				word = w.oneWord(word, "words")
			}
			fmt.Fprintf(&w.buffer, "%s\t%s\n", word, types.Name(s.Labels[i]))
		}
		w.buffer.WriteByte('\n')
	}
	return nil
}
