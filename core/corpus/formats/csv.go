package formats

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// table is CSV or TSV with a header. Each row is a text to tag or, as in csv_triggers.go, a trigger.
var table = &Format{
	Name:       "csv",
	Extensions: []string{".csv", ".tsv"},
	Read:       readTable,
	evidence:   tableEvidence,
	write:      writeTable,
	finish:     finishTable,
	keeps:      keepsIDs | keepsScores | keepsExtra | keepsArguments | keepsAttributes,
}

// headerLines returns how far down a header may be. In a file that may be prose, it must come first.
func (in *Source) headerLines() int {
	if extension := scan.Extension(in.Path); extension == ".csv" || extension == ".tsv" || in.options.Format != "" {
		return scan.TitleRows
	}
	return 1
}

func (in *Source) textColumn() string { return cmp.Or(in.options.Column, "text") }

func (in *Source) isTextTable(t *scan.Table) bool { return t.Column(in.textColumn()) >= 0 }

// findTable returns the table under a header of texts or of triggers, or nil.
func (in *Source) findTable() *scan.Table {
	return in.FindTable(in.headerLines(), func(t *scan.Table) bool {
		return in.isTextTable(t) || triggerColumnsOf(in, t) != nil
	})
}

func tableEvidence(in *Source) Evidence {
	if in.HasRecords() {
		return NoEvidence
	}
	t := in.findTable()
	switch {
	case t == nil:
		return when(isNumber(in.options.Column) && (in.headerLines() > 1 || in.looksLikeTable()), Texts)
	case in.headerLines() > 1 || in.options.Column != "":
		return Texts
	}
	isProse := len(t.Headings) == 1 || slices.ContainsFunc(t.Headings, isSentence)
	return when(!isProse, Texts)
}

var sentenceEnd = regexp.MustCompile(`[.!?:。！？]\pP*$`)

// isSentence reports whether a cell is too much like a text to be a heading.
func isSentence(cell string) bool {
	const mostWords = 3
	return len(strings.Fields(cell)) > mostWords || sentenceEnd.MatchString(strings.TrimSpace(cell))
}

// likelyTable returns the table that has the first line as its header, with the likeliest separator.
func (in *Source) likelyTable() *scan.Table {
	first := append(in.Head(1), scan.Line{})[0]
	for _, separator := range in.Separators() {
		if t := in.TableUnder(first, separator); len(t.Headings) > 1 {
			return t
		}
	}
	return in.TableUnder(first, in.Separators()[0])
}

// looksLikeTable reports whether a file that may be prose has a header, and rows that fit it.
func (in *Source) looksLikeTable() bool {
	t := in.likelyTable()
	spaced := t.Separator != '\t' && strings.Contains(in.FirstLine(), string(t.Separator)+" ")
	isOnePhrase := len(t.Headings) < 2 || len(t.Headings) == 2 && scan.IsBlank(t.Headings[1]) // "Dear Sir,"
	if isOnePhrase || spaced || scan.IsBlank(t.Headings[0]) && t.Separator == '\t' {
		return false
	}
	if slices.ContainsFunc(t.Headings, isSentence) && !isNumber(in.options.Column) {
		return false
	}
	lines := in.Head(3)
	return len(lines) > 1 && !slices.ContainsFunc(lines, func(line scan.Line) bool {
		return len(scan.Cells(line.Text, t.Separator)) != len(t.Headings)
	})
}

// unknownTable returns the fault of a table in which no column of texts was found.
func (in *Source) unknownTable() error {
	t := in.likelyTable()
	words := make([]int, len(t.Headings))
	for _, line := range in.Head(sampleLines) {
		for i, cell := range scan.Cells(line.Text, t.Separator) {
			if i < len(words) {
				words[i] += len(cell) + 10*strings.Count(cell, " ")
			}
		}
	}
	wordiest := slices.Index(words, slices.Max(words))
	name := strings.TrimSpace(t.Headings[wordiest])
	if name == "" || isSentence(name) {
		name = strconv.Itoa(wordiest + 1)
	}
	return in.Faultf(t.HeaderLine, "no column is headed %q, in a table that starts %.100q; name the column of "+
		"the texts, such as %s; or use --format columns for a word a line, or --format text for raw text",
		in.textColumn(), in.FirstLine(), flag("--column", name))
}

func readTable(in *Source) error {
	if in.IsEmpty() {
		return nil
	}
	t := in.findTable()
	if number, err := strconv.Atoi(in.options.Column); err == nil {
		// A row may well have that number in a cell, so only a row of names counts as a header.
		if t == nil || t.HeaderLine > in.Head(1)[0].Number || slices.ContainsFunc(t.Headings, isProse) {
			return in.readHeaderless(number - 1)
		}
	}
	if t == nil {
		return cmp.Or(in.Err(), in.unknownTable())
	}
	if c := triggerColumnsOf(in, t); c != nil && (!in.options.ToTag || in.options.Column == "") {
		return in.readTriggerRows(t, c)
	}
	return in.readTextRows(t, t.Column(in.textColumn()))
}

// readHeaderless reads a table whose text column the user gave by number.
func (in *Source) readHeaderless(column int) error {
	t := in.likelyTable()
	if column < 0 || column >= len(t.Headings) {
		return in.Faultf(t.HeaderLine, "--column is %d, but the row has %d cell(s)", column+1, len(t.Headings))
	}
	if first := t.Headings[column]; !isSentence(first) {
		return in.Faultf(t.HeaderLine, "--column with a number is for a table with no header, but %.60q may be "+
			"a heading; if so, use %s, and if not, add a header", first, flag("--column", first))
	}
	t.HeaderLine = 0
	for i := range t.Headings {
		t.Headings[i] = fmt.Sprintf("column_%d", i+1)
	}
	return in.readTextRows(t, column)
}

// columnNames returns a distinct name for each column. One that is empty, repeated or reserved gets its number.
func columnNames(t *scan.Table, reserved func(string) bool) []string {
	names := make([]string, len(t.Headings))
	taken := map[string]bool{}
	for i, heading := range t.Headings {
		name := strings.TrimSpace(heading)
		for name == "" || taken[name] || reserved(name) {
			name = fmt.Sprintf("%s_%d", cmp.Or(name, "column"), i+1)
		}
		names[i], taken[name] = name, true
	}
	return names
}

// idColumn returns the column of the documents' ids, or -1.
func (in *Source) idColumn(t *scan.Table, usual ...string) (int, error) {
	named := in.options.IDColumn
	if named == "" {
		return t.Column(usual...), nil
	}
	column := t.Column(named, "column_"+named)
	if column < 0 {
		return -1, in.Faultf(t.HeaderLine, "--id-column is %q, but the columns are %.40q", named, t.Headings)
	}
	return column, nil
}

var spansInCell = regexp.MustCompile(
	`^\[\s*([\[(]\s*\d+\s*,\s*\d+\s*,\s*["']|\{.*["'](start|start_offset)["']\s*:|["']O["']\s*,)`)

// readTextRows keeps a row's other cells as the document's Extra.
func (in *Source) readTextRows(t *scan.Table, text int) error {
	if err := in.Unlabelled("a table of texts", "give triggers in one of the formats that hold them"); err != nil {
		return err
	}
	id, err := in.idColumn(t, "id")
	if err != nil {
		return err
	}
	names := columnNames(t, isReserved)
	isFurther := func(column int) bool {
		return column != text && (column != id || !isReserved(t.Headings[column]))
	}
	var order []string
	for i, name := range names {
		if isFurther(i) {
			order = append(order, name)
		}
	}
	count := 0
	return t.Rows(func(line int, cells []string) error {
		count++
		d := core.Document{ID: in.numberedID(count), Text: cells[text], Columns: order}
		if id >= 0 {
			d.ID = cmp.Or(strings.TrimSpace(cells[id]), d.ID)
		}
		for i, cell := range cells {
			if !isFurther(i) || cell == "" && scan.IsBlank(t.Headings[i]) {
				continue
			}
			if !in.options.passesLabelsThrough() && spansInCell.MatchString(cell) {
				return in.Faultf(line, "the column %.60q looks like labels, but they would not be read; export them "+
					"as JSON, give a row to each trigger, or use --format csv to take the texts as unlabelled",
					names[i])
			}
			setExtra(&d, names[i], scan.String(cell))
		}
		return in.Emit(d)
	})
}
