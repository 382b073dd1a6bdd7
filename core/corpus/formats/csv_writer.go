package formats

import (
	"encoding/csv"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
)

// A cell that a spreadsheet would run as a formula gets an apostrophe before it, and so
// does one that starts with its own apostrophe or with space.
var (
	unsafeCell = regexp.MustCompile(`^[-=+@'\s＝＋－＠]`)
	guarded    = regexp.MustCompile(`^'([-=+@'\s＝＋－＠])`)
	negative   = regexp.MustCompile(`^-\d+([.,]\d+)?$`)
)

// Cell returns a text as a cell of a CSV file that no spreadsheet runs as a formula.
func Cell(text string) string { return unsafeCell.ReplaceAllString(text, "'$0") }

// contextWords is how much of a very long sentence stands on each side of a trigger.
const contextWords = 50

var tableHeadings = []string{"id", "start", "end", "text", "type", "score", "sentence"}

// writeTable writes a row for each trigger. The first document's fields are further columns.
func writeTable(out *Output, d core.Document) error {
	var rows [][]string
	keys := furtherKeys(d)
	if out.Written == 0 {
		out.fields = keys
		rows = append(rows, tableHeader(keys))
	}
	isNew := func(key string) bool { return !slices.Contains(out.fields, key) }
	out.loseIf(!slices.Equal(keys, out.fields) && slices.ContainsFunc(keys, isNew),
		"the fields of documents that the first document does not have")
	further := make([]string, len(out.fields))
	for i, key := range out.fields {
		further[i] = fieldCell(gjson.ParseBytes(d.Extra[key]))
	}
	around := segment.Contexts(d, contextWords)
	for _, t := range d.Triggers {
		score := ""
		if t.Score != 0 {
			score = strconv.FormatFloat(t.Score, 'f', -1, 64)
		}
		before, after := around(t.Start, t.End)
		row := []string{
			Cell(d.ID), strconv.Itoa(t.Start), strconv.Itoa(t.End), Cell(t.Text), Cell(t.Type), score,
			Cell(before + t.Text + after),
		}
		rows = append(rows, append(row, further...))
	}
	return csv.NewWriter(out.text).WriteAll(rows)
}

// tableHeader puts "input_" before a field's name if a column already has that name.
func tableHeader(fields []string) []string {
	header := slices.Clone(tableHeadings)
	taken := map[string]bool{}
	for _, name := range header {
		taken[name] = true
	}
	for _, name := range fields {
		for taken[strings.ToLower(name)] {
			name = "input_" + name
		}
		taken[strings.ToLower(name)] = true
		header = append(header, Cell(name))
	}
	return header
}

// fieldCell returns a string as its text, a null as nothing, and anything else as JSON.
func fieldCell(value gjson.Result) string {
	text := value.Str
	if value.Type != gjson.String && value.Type != gjson.Null {
		text = value.Get("@ugly").Raw
	}
	if negative.MatchString(text) {
		return text
	}
	return Cell(text)
}

func finishTable(out *Output) error {
	if out.Written > 0 {
		return nil
	}
	return csv.NewWriter(out.text).WriteAll([][]string{tableHeadings})
}
