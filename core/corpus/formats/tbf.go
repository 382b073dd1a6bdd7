package formats

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// tbf is TAC KBP's event nugget format. Between #BeginOfDocument and #EndOfDocument each line
// has a system, a document, an id, offsets into the source, the text, the type and the realis.
var tbf = &Format{
	Name:       "tbf",
	Extensions: []string{".tbf"},
	Read:       readTBF,
	evidence:   func(in *Source) Evidence { return when(tbfBegin.MatchString(in.FirstLine()), Signature) },
	texts:      tbfIDs,
	write:      writeTBF,
	keeps:      keepsIDs | keepsEmpty | keepsAttributes,
}

var (
	tbfBegin = regexp.MustCompile(`(?i)^#BeginOfDocument\s+(.*\S)`)
	// tbfSpaced is a line whose tabs have become spaces. The realis is one of three words.
	tbfSpaced = regexp.MustCompile(`^(\S+) +(\S+) +(\S+) +(\S+) +(.*?\S) +(\S+) +((?i:actual|generic|other))\b`)
)

// tbfIDs returns the ids of a file's documents. Any error comes again when it is read.
func tbfIDs(path string) (ids []string) {
	file, err := scan.Open(path, "")
	if err != nil {
		return nil
	}
	defer file.Close()
	_ = file.Lines(func(_ int, line string) error {
		if m := tbfBegin.FindStringSubmatch(strings.TrimSpace(line)); m != nil {
			ids = append(ids, m[1])
		}
		return nil
	})
	return ids
}

func readTBF(in *Source) error {
	var marks []mark
	id, began := "", 0
	err := in.Lines(func(number int, line string) error {
		line = strings.TrimSpace(line)
		begin := tbfBegin.FindStringSubmatch(line)
		switch {
		case line == "":
		case line[0] == '@': // coreference and other relations
			in.drop(1, droppedAnnotations)
		case begin != nil && began == 0:
			id, began = begin[1], number
			marks = nil
		case began > 0 && strings.EqualFold(line, "#EndOfDocument"):
			text, err := in.sourceText(began, id)
			if err != nil {
				return err
			}
			began = 0
			return in.emitMarkedUp(id, text, marks)
		case began == 0 || begin != nil:
			return in.Faultf(number, "want each document between a line #BeginOfDocument ID and a line "+
				"#EndOfDocument, not %.60q here", line)
		default:
			m, err := in.nugget(number, line)
			marks = append(marks, m)
			return err
		}
		return nil
	})
	if err == nil && began > 0 {
		return in.Faultf(began, "this document has no #EndOfDocument; is the file cut short?")
	}
	return err
}

func (in *Source) nugget(number int, line string) (mark, error) {
	fields := strings.Split(line, "\t")
	if spaced := tbfSpaced.FindStringSubmatch(line); len(fields) == 1 && spaced != nil {
		fields = spaced[1:]
	}
	if len(fields) < 6 || parseFragments(fields[3]) == nil || scan.IsBlank(fields[5]) {
		return mark{}, in.Faultf(number, "want a system, a document, an id, character offsets such as 4,8, "+
			"the text and the type, with tabs between them, not %.60q", line)
	}
	m := mark{line: number, eventType: fields[5], fragments: parseFragments(fields[3]), text: fields[4]}
	if len(fields) > 6 {
		m.attributes.Set(realis, fields[6])
	}
	return m, nil
}

// writeTBF gives a trigger with no realis the realis Actual, since the format needs one.
func writeTBF(out *Output, d core.Document) error {
	if d.Unlabelled {
		out.Lose(1, "unlabelled documents, which are left out")
		return nil
	}
	id := out.oneWord(d.ID, "ids")
	out.print("#BeginOfDocument ", id, "\n")
	for i, t := range d.Triggers {
		value := "Actual"
		for name, held := range t.Attributes.Held() {
			if strings.EqualFold(name, realis) {
				value = squash(held)
			} else {
				out.Lose(1, "attributes other than the realis")
			}
		}
		out.print(strings.Join([]string{
			"evoke", id, fmt.Sprintf("E%d", i+1), fmt.Sprintf("%d,%d", t.Start, t.End),
			strings.Join(strings.Fields(t.Text), " "), out.oneWord(t.Type, "types"), value,
		}, "\t"), "\n")
	}
	out.print("#EndOfDocument\n")
	return nil
}
