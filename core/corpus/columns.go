package corpus

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// columns has a word a line, its label in the last column, and a blank line after
// each sentence. A -DOCSTART- line begins a document.
var columns = &format{
	name:       "columns",
	extensions: []string{".tsv", ".conll", ".bio", ".iob", ".iob2", ".txt"},
	matches: func(in *source) bool {
		lines, outside := in.peek(40), 0
		for _, line := range lines {
			if fields := splitRow(line); len(fields) > 1 && fields[len(fields)-1] == "O" {
				outside++
			}
		}
		return outside > 1 && 3*outside >= len(lines)
	},
	read: readColumns,
}

// A row is a line with a word on it.
type row struct {
	line   int
	fields []string
}

func (r row) label() string { return strings.TrimSpace(r.fields[len(r.fields)-1]) }

// splitRow splits at tabs if there are any, since a word may then hold spaces.
func splitRow(line string) []string {
	if strings.Contains(line, "\t") {
		return strings.Split(strings.TrimRight(line, "\t "), "\t")
	}
	return strings.FieldsFunc(line, func(r rune) bool { return r == ' ' })
}

var (
	comment = regexp.MustCompile(`^# ?[\w.]+ ?=|^# new(doc|par)`)
	header  = regexp.MustCompile(`(?i)^(.*[\t ])?(words?|tokens?|form|text)[\t ](.*[\t ])?\w*(labels?|tags?|type|class|ner|bio|event|trigger)[\t ]*$`)
)

func readColumns(r *reading, in *source) error {
	docs, err := readRows(in)
	if err != nil {
		return err
	}
	sentences := slices.Concat(docs...)
	decode, err := labelScheme(in.path, slices.Concat(sentences...))
	if err != nil {
		return err
	}
	word := wordColumn(sentences)
	for d, doc := range docs {
		var j joiner
		for _, rows := range doc {
			tokens, tags := make([]string, len(rows)), make([]tag, len(rows))
			for i, row := range rows {
				tokens[i], tags[i] = row.fields[word], decode(row.label())
			}
			addTagged(&j, tokens, tags)
		}
		id := stem(in.path)
		if len(docs) > 1 {
			id = fmt.Sprintf("%s-%d", id, d+1)
		}
		if err := r.emit(j.document(id)); err != nil {
			return err
		}
	}
	return nil
}

// readRows returns the rows of each sentence of each document.
func readRows(in *source) (docs [][][]row, err error) {
	var first *row
	newDocument, newSentence := true, true
	err = in.lines(func(number int, line string) error {
		fields := splitRow(line)
		switch {
		case strings.TrimSpace(line) == "":
			newSentence = true
			return nil
		case strings.EqualFold(fields[0], "-DOCSTART-"):
			newDocument, newSentence = true, true
			return nil
		case newSentence && comment.MatchString(line), first == nil && header.MatchString(line) && fields[len(fields)-1] != untyped:
			return nil
		case len(fields) < 2:
			return core.Faultf(in.path, number, "want a word and a label with a tab or a space between them, not %.60q", line)
		case first == nil:
			first = &row{number, fields}
		case len(fields) != len(first.fields):
			return core.Faultf(in.path, number, "the line has %d columns, but line %d has %d; give every word the same columns, with its label last, and remove any other text",
				len(fields), first.line, len(first.fields))
		}
		if newDocument {
			docs = append(docs, nil)
		}
		doc := &docs[len(docs)-1]
		if newSentence {
			*doc = append(*doc, nil)
		}
		sentence := &(*doc)[len(*doc)-1]
		*sentence = append(*sentence, row{number, fields})
		newDocument, newSentence = false, false
		return nil
	})
	return docs, err
}

// wordColumn returns 1 if the first of three or more columns numbers the words, else 0.
func wordColumn(sentences [][]row) int {
	for _, rows := range sentences {
		for _, row := range rows {
			if _, err := strconv.Atoi(row.fields[0]); err != nil || len(row.fields) < 3 {
				return 0
			}
		}
	}
	return 1
}
