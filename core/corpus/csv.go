package corpus

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
)

// table is CSV with a header. Each row is a text to tag or, if the header has id, start,
// end and type, a trigger in a text that is kept elsewhere. It is written as the latter.
var table = &Format{
	Name:       "csv",
	Extensions: []string{".csv", ".tsv"},
	Matches: func(in *Source) bool {
		if in.isJSON() || looksLikeColumns(in) {
			return false
		}
		h := in.tableHeader(1)
		return h != nil && (len(h.names) > 1 || extension(in.Path) == ".tsv") || extension(in.Path) == ".tsv" && in.tableHeader(titleRows) != nil
	},
	Read:  readTable,
	write: writeTable,
	keeps: keepsIDs | keepsScores,
}

// titleRows is how far down the header is looked for.
const titleRows = 10

type tableHeader struct {
	line      string
	separator rune
	names     []string
}

func (h *tableHeader) column(name string) int {
	return slices.IndexFunc(h.names, func(n string) bool { return strings.EqualFold(strings.TrimSpace(n), name) })
}

func (h *tableHeader) hasTriggers() bool {
	return min(h.column("id"), h.column("start"), h.column("end"), h.column("type")) >= 0
}

func (in *Source) textColumn() string { return cmp.Or(in.options.Column, "text") }

func csvReader(r io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
	return reader
}

// tableHeader returns the first of so many lines that names the text column, or nil.
func (in *Source) tableHeader(lines int) *tableHeader {
	const longest = 1 << 20
	for _, line := range slices.DeleteFunc(in.Peek(lines), func(line string) bool { return len(line) > longest }) {
		for _, separator := range cmp.Or(map[string]string{".tsv": "\t"}[extension(in.Path)], ",") + ",;\t|" {
			h := &tableHeader{line: line, separator: separator}
			if h.names, _ = csvReader(strings.NewReader(line), separator).Read(); h.column(in.textColumn()) >= 0 || h.hasTriggers() { // a title may be no CSV
				return h
			}
		}
	}
	return nil
}

func readTable(in *Source) error {
	h := in.tableHeader(titleRows)
	if first := in.Peek(1); len(first) == 0 {
		return in.Lines(func(int, string) error { return nil })
	} else if h == nil {
		return core.Faultf(in.Path, 1, "no column is headed %q, in a file that starts %.100q; add a header, or name the text's column with --column", in.textColumn(), first[0])
	}
	rows, err := in.tableRows(h)
	if err != nil {
		return err
	}
	if h.hasTriggers() && in.options.Column == "" {
		return in.readTriggerRows(h, rows)
	}
	return in.readTextRows(h, rows)
}

// tableRows reads up to the header. Each row after it then has a cell for each column.
func (in *Source) tableRows(h *tableHeader) (eachRow, error) {
	s := &stream{in: in}
	for {
		line, err := in.next(s.lines + 1)
		if err != nil {
			return nil, core.Faultf(in.Path, 1, "the lines end in lone carriage returns, or are not UTF-8; save the file as CSV in UTF-8")
		}
		if s.lines++; strings.TrimSpace(line) == h.line {
			h.names, _ = csvReader(strings.NewReader(line), h.separator).Read() // again, with any empty columns at its ends
			break
		}
	}
	above, reader := s.lines, csvReader(s, h.separator)
	return func(visit func(line int, row []string) error) error {
		for {
			s.since = 0
			row, err := reader.Read()
			if errors.Is(err, io.EOF) {
				return nil
			} else if syntax, ok := errors.AsType[*csv.ParseError](err); ok {
				return core.Faultf(in.Path, above+syntax.StartLine, `%v; put a cell that has a quote in quotes, and double each one in it ("")`, syntax.Err)
			} else if err != nil {
				return err
			}
			line, _ := reader.FieldPos(0)
			if line += above; strings.TrimSpace(strings.Join(row, "")) == "" {
				continue
			} else if len(row) > len(h.names) && strings.TrimSpace(strings.Join(row[len(h.names):], "")) != "" {
				return core.Faultf(in.Path, line, "the row has %d cells, but the header has %d; put a cell that has %q in quotes", len(row), len(h.names), h.separator)
			}
			if err := visit(line, append(row, make([]string, max(0, len(h.names)-len(row)))...)); err != nil {
				return err
			}
		}
	}, nil
}

type eachRow func(visit func(line int, row []string) error) error

// readTextRows keeps a row's other cells as the document's Extra.
func (in *Source) readTextRows(h *tableHeader, rows eachRow) error {
	text, id, count := h.column(in.textColumn()), h.column("id"), 0
	if text < 0 {
		return core.Faultf(in.Path, 1, "no column is headed %q; the columns are %.40q", in.textColumn(), h.names)
	}
	if err := in.Unlabelled("a table of texts", "give triggers in one of the formats that hold them"); err != nil {
		return err
	}
	return rows(func(_ int, row []string) error {
		count++
		d := core.Document{ID: fmt.Sprintf("%s-%d", in.ID(), count), Text: row[text], Extra: record{}}
		for i, name := range h.names {
			switch name = strings.TrimSpace(name); {
			case i == id:
				d.ID = cmp.Or(strings.TrimSpace(row[i]), d.ID)
			case i != text && name+row[i] != "":
				if name == "" || d.Extra[name] != nil || slices.Contains([]string{"id", "text", "triggers", wordsKey}, strings.ToLower(name)) {
					name = fmt.Sprintf("%s_%d", cmp.Or(name, "column"), i+1)
				}
				d.Extra[name], _ = json.Marshal(row[i]) // a string always has a JSON form
			}
		}
		return in.Emit(d)
	})
}

func (in *Source) readTriggerRows(h *tableHeader, rows eachRow) error {
	var ids []string
	marks := map[string][]mark{} // a spreadsheet may have been sorted in any way
	err := rows(func(line int, row []string) error {
		cell := func(name string) string {
			if at := h.column(name); at >= 0 {
				return guarded.ReplaceAllString(row[at], "$1")
			}
			return ""
		}
		id, m := cell("id"), mark{line, cell("type"), parseFragments(cell("start") + " " + cell("end")), cell("text")}
		if m.fragments == nil || strings.TrimSpace(m.eventType) == "" {
			return core.Faultf(in.Path, line, "a trigger needs a type, and whole numbers for its start and end")
		}
		if marks[id] == nil {
			ids = append(ids, id)
		}
		marks[id] = append(marks[id], m)
		return nil
	})
	for _, id := range ids {
		var text string
		if err == nil {
			text, err = in.sourceText(marks[id][0].line, id)
		}
		if err == nil {
			err = in.emitMarked(core.Document{ID: id, Text: text}, marks[id])
		}
	}
	return err
}

// A cell that a spreadsheet would run as a formula gets an apostrophe before it, and so
// does one that starts with its own apostrophe or with space.
var (
	unsafeCell = regexp.MustCompile(`^[-=+@'\s＝＋－＠]`)
	guarded    = regexp.MustCompile(`^'([-=+@'\s＝＋－＠])`)
)

// Cell returns a text as a cell of a CSV file that no spreadsheet runs as a formula.
func Cell(text string) string { return unsafeCell.ReplaceAllString(text, "'$0") }

// contextWords is how much of a very long sentence stands on each side of a trigger.
const contextWords = 50

func writeTable(w *Writer, d core.Document) error {
	out := csv.NewWriter(&w.buffer)
	var rows [][]string
	around := segment.Contexts(d, contextWords)
	for _, t := range d.Triggers {
		score := ""
		if t.Score != 0 {
			score = strconv.FormatFloat(t.Score, 'f', -1, 64)
		}
		before, after := around(t.Start, t.End)
		rows = append(rows, []string{Cell(d.ID), strconv.Itoa(t.Start), strconv.Itoa(t.End), Cell(t.Text), Cell(t.Type), score, Cell(before + t.Text + after)})
	}
	return out.WriteAll(rows)
}

const tableHead = "id,start,end,text,type,score,sentence\n"
