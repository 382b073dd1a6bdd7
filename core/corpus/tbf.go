package corpus

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// tbf is TAC KBP's event nugget format. Between #BeginOfDocument and #EndOfDocument each
// line has a system, a document, an id, offsets into the source, the text and the type.
var tbf = &Format{
	Name:       "tbf",
	Extensions: []string{".tbf"},
	Matches: func(in *Source) bool {
		first := in.Peek(1)
		return len(first) == 1 && tbfBegin.MatchString(first[0])
	},
	Read:  readTBF,
	texts: tbfIDs,
	write: writeTBF,
	keeps: keepsIDs | keepsEmpty,
}

var (
	tbfBegin = regexp.MustCompile(`(?i)^#BeginOfDocument\s+(.*\S)`)
	// tbfSpaced is a line whose tabs have become spaces. The realis is one of three words.
	tbfSpaced = regexp.MustCompile(`^(\S+) +(\S+) +(\S+) +(\S+) +(.*?\S) +(\S+) +(?i:actual|generic|other)\b`)
)

func tbfIDs(path string) (ids []string) {
	if extension(path) != ".tbf" {
		return nil
	}
	if in, err := open(path); err == nil { // any error comes again when it is read
		defer in.close()
		_ = in.Lines(func(_ int, line string) error {
			if m := tbfBegin.FindStringSubmatch(strings.TrimSpace(line)); m != nil {
				ids = append(ids, m[1])
			}
			return nil
		})
	}
	return ids
}

func readTBF(in *Source) error {
	var marks []mark
	id, began := "", 0
	err := in.Lines(func(number int, line string) error {
		line = strings.TrimSpace(line)
		m, fields := tbfBegin.FindStringSubmatch(line), strings.Split(line, "\t")
		if len(fields) == 1 {
			if spaced := tbfSpaced.FindStringSubmatch(line); spaced != nil {
				fields = spaced[1:]
			}
		}
		switch {
		case line == "" || line[0] == '@': // coreference and other relations
		case m != nil && began == 0:
			id, began, marks = m[1], number, nil
		case began > 0 && strings.EqualFold(line, "#EndOfDocument"):
			text, err := in.sourceText(began, id)
			if began = 0; err != nil {
				return err
			}
			return in.emitMarked(markedUp(id, text), marks)
		case began == 0 || m != nil:
			return core.Faultf(in.Path, number, "want each document between a line #BeginOfDocument ID and a line #EndOfDocument, not %.60q here", line)
		case len(fields) < 6 || parseFragments(fields[3]) == nil || strings.TrimSpace(fields[5]) == "":
			return core.Faultf(in.Path, number, "want a system, a document, an id, character offsets such as 4,8, the text and the type, with tabs between them, not %.60q", line)
		default:
			marks = append(marks, mark{number, strings.TrimSpace(fields[5]), parseFragments(fields[3]), fields[4]})
		}
		return nil
	})
	if err == nil && began > 0 {
		return core.Faultf(in.Path, began, "this document has no #EndOfDocument; is the file cut short?")
	}
	return err
}

// writeTBF gives every trigger the realis Actual, since the format needs one.
func writeTBF(w *Writer, d core.Document) error {
	id := w.oneWord(d.ID, "ids")
	fmt.Fprintf(&w.buffer, "#BeginOfDocument %s\n", id)
	for i, t := range d.Triggers {
		fmt.Fprintf(&w.buffer, "evoke\t%s\tE%d\t%d,%d\t%s\t%s\tActual\n", id, i+1, t.Start, t.End, strings.Join(strings.Fields(t.Text), " "), w.oneWord(t.Type, "types"))
	}
	w.buffer.WriteString("#EndOfDocument\n")
	return nil
}
