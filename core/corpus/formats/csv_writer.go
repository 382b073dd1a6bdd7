package formats

import (
	"encoding/csv"
	"encoding/gob"
	"errors"
	"io"
	"os"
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

// An eventRow is a row whose roles and attributes have no columns yet.
type eventRow struct {
	First, Further    []string
	Roles, Attributes map[string]string
}

// An eventTable is the state of a table that is being written. Its header needs all the roles and
// attributes. Unless those are known beforehand, the rows wait in a temporary file.
type eventTable struct {
	schema            core.Schema
	fields            []string // the first document's
	roles, attributes []string
	begun             bool // the header is written
	spool             *os.File
	spooler           *gob.Encoder
}

// writeTable writes a row for each trigger.
func writeTable(out *Output, d core.Document) error {
	t := &out.table
	keys := furtherKeys(d)
	if out.Written == 0 {
		t.fields = keys
	}
	isNew := func(key string) bool { return !slices.Contains(t.fields, key) }
	out.loseIf(!slices.Equal(keys, t.fields) && slices.ContainsFunc(keys, isNew),
		"the fields of documents that the first document does not have")
	out.Lose(tally(d.Triggers).arguments, "the offsets of arguments")
	if out.Schema != nil {
		return t.write(out, *out.Schema, t.rowsOf(d))
	}
	t.schema.Add(d.Triggers)
	return t.hold(t.rowsOf(d))
}

func (t *eventTable) rowsOf(d core.Document) (rows []eventRow) {
	further := make([]string, len(t.fields))
	for i, key := range t.fields {
		further[i] = fieldCell(gjson.ParseBytes(d.Extra[key]))
	}
	around := segment.Contexts(d, contextWords)
	for _, trigger := range d.Triggers {
		score := ""
		if trigger.Score != 0 {
			score = strconv.FormatFloat(trigger.Score, 'f', -1, 64)
		}
		before, after := around(trigger.Start, trigger.End)
		row := eventRow{Further: further, Attributes: trigger.Attributes, Roles: map[string]string{}}
		row.First = []string{
			Cell(d.ID), strconv.Itoa(trigger.Start), strconv.Itoa(trigger.End),
			Cell(trigger.Text), Cell(trigger.Type), score, Cell(before + trigger.Text + after),
		}
		for _, a := range trigger.Arguments {
			if row.Roles[a.Role] != "" {
				row.Roles[a.Role] += "; "
			}
			row.Roles[a.Role] += a.Text
		}
		rows = append(rows, row)
	}
	return rows
}

// write writes rows, after the header if they are the first.
func (t *eventTable) write(out *Output, schema core.Schema, rows []eventRow) error {
	var lines [][]string
	if !t.begun {
		t.begun = true
		t.roles, t.attributes = schema.RoleNames(), schema.AttributeNames()
		lines = append(lines, t.header())
	}
	for _, row := range rows {
		line := row.First
		for _, role := range t.roles {
			line = append(line, Cell(row.Roles[role]))
		}
		for _, name := range t.attributes {
			line = append(line, Cell(row.Attributes[name]))
		}
		lines = append(lines, append(line, row.Further...))
	}
	return csv.NewWriter(out.text).WriteAll(lines)
}

// header puts a prefix before a name that an earlier column has.
func (t *eventTable) header() (header []string) {
	taken := map[string]bool{}
	add := func(prefix string, names []string) {
		for _, name := range names {
			for taken[strings.ToLower(name)] {
				name = prefix + name
			}
			taken[strings.ToLower(name)] = true
			header = append(header, Cell(name))
		}
	}
	add("", tableHeadings)
	add("role_", t.roles)
	add("attribute_", t.attributes)
	add("input_", t.fields)
	return header
}

func (t *eventTable) hold(rows []eventRow) (err error) {
	if t.spool == nil {
		if t.spool, err = os.CreateTemp("", "evoke-rows"); err != nil {
			return err
		}
		if err := os.Remove(t.spool.Name()); err != nil {
			return err
		}
		t.spooler = gob.NewEncoder(t.spool)
	}
	return t.spooler.Encode(rows)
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
	t := &out.table
	if out.Schema != nil {
		t.schema = *out.Schema
	}
	if err := t.write(out, t.schema, nil); err != nil || t.spool == nil {
		return err
	}
	defer t.spool.Close()
	if _, err := t.spool.Seek(0, io.SeekStart); err != nil {
		return err
	}
	for decoder := gob.NewDecoder(t.spool); ; {
		var rows []eventRow
		if err := decoder.Decode(&rows); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := t.write(out, t.schema, rows); err != nil {
			return err
		}
	}
}
