package formats

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// triggerColumns are those of a table with a row for each trigger. A missing one is -1.
// The text that a trigger is in is in its row, or else in a file named for the row's id.
type triggerColumns struct {
	id, text, trigger, start, end, eventType, score int
}

// triggerColumnsOf returns nil unless the header is that of a table of triggers.
func triggerColumnsOf(in *Source, t *scan.Table) *triggerColumns {
	c := &triggerColumns{
		id:        t.Column(cmp.Or(in.options.IDColumn, "id"), "doc_id", "document_id"),
		text:      t.Column("text", "sentence", "content", "document"),
		trigger:   t.Column("trigger", "trigger_word", "trigger_text", "event_trigger", "anchor"),
		start:     t.Column("start", "begin", "start_offset", "start_char", "char_start", "trigger_start"),
		end:       t.Column("end", "end_offset", "end_char", "char_end", "trigger_end"),
		eventType: t.Column("event_type", "type", "label", "event", "class"),
		score:     t.Column("score"),
	}
	if in.options.Column != "" {
		c.text = t.Column(in.options.Column)
		if text := t.Column("text"); c.trigger < 0 && text != c.text {
			c.trigger = text
		}
		if c.text < 0 || c.trigger == t.Column("text") && !c.hasOffsets() {
			return nil
		}
	}
	if c.hasOffsets() && c.eventType >= 0 && max(c.text, c.id) >= 0 || c.trigger >= 0 && c.text >= 0 {
		return c
	}
	return nil
}

func (c *triggerColumns) hasOffsets() bool { return c.start >= 0 && c.end >= 0 }

type triggerRow struct {
	line  int
	cells []string
}

func (r triggerRow) cell(column int) string {
	if column < 0 {
		return ""
	}
	return guarded.ReplaceAllString(r.cells[column], "$1")
}

// readTriggerRows holds the whole table, since a spreadsheet may have been sorted in any way.
func (in *Source) readTriggerRows(t *scan.Table, c *triggerColumns) error {
	if _, err := in.idColumn(t); err != nil {
		return err
	}
	var rows []triggerRow
	err := t.Rows(func(line int, cells []string) error {
		rows = append(rows, triggerRow{line, cells})
		return nil
	})
	if err != nil {
		return err
	}
	used := []int{c.id, c.text, c.trigger, c.start, c.end, c.eventType}
	if c.trigger < 0 && c.text >= 0 && !c.holdsWholeTexts(t, rows) {
		c.trigger, c.text = c.text, -1
		used = append(used, t.Column("sentence"), c.score)
	} else {
		c.score = -1
	}
	if c.text < 0 && c.id < 0 {
		return in.Faultf(t.HeaderLine, `the rows hold neither the texts that their offsets point into, nor an "id"`)
	}
	groups := c.group(rows)
	further := furtherColumns(t, used, groups)
	usedIDs := map[string]bool{}
	for i, group := range groups {
		d, err := in.tableDocument(c, group, further)
		if err != nil {
			return err
		}
		d.ID = unused(cmp.Or(group[0].cell(c.id), in.numberedID(i+1)), usedIDs, i+1)
		if err := in.Emit(d); err != nil {
			return err
		}
	}
	return nil
}

// holdsWholeTexts tells a column of the texts that offsets point into from one of what they select.
func (c *triggerColumns) holdsWholeTexts(t *scan.Table, rows []triggerRow) bool {
	if len(t.Headings) >= len(tableHeadings) && slices.Equal(t.Headings[:len(tableHeadings)], tableHeadings) {
		return false
	}
	votes := 0
	for _, row := range rows {
		span := parseFragments(row.cell(c.start) + " " + row.cell(c.end))
		if length := utf8.RuneCountInString(row.cell(c.text)); len(span) != 1 || length == 0 {
			continue
		} else if length == span[0].End-span[0].Start && span[0].Start > 0 {
			votes--
		} else if length > span[0].End-span[0].Start {
			votes++
		}
	}
	return votes > 0 || votes == 0 && c.id < 0
}

// group gathers the rows of each document. A row with no text, as under a merged cell, goes with the one above.
func (c *triggerColumns) group(rows []triggerRow) (groups [][]triggerRow) {
	indexOf := map[string]int{}
	key := ""
	for _, row := range rows {
		if c.text < 0 {
			key = row.cell(c.id)
		} else {
			key = cmp.Or(row.cells[c.text], key)
		}
		if _, known := indexOf[key]; !known {
			indexOf[key] = len(groups)
			groups = append(groups, nil)
		}
		groups[indexOf[key]] = append(groups[indexOf[key]], row)
	}
	return groups
}

// A furtherColumn is one that means nothing to Evoke. It belongs to the documents
// if the rows of each agree in it, and otherwise to the triggers.
type furtherColumn struct {
	index     int
	name      string
	ofTrigger bool
}

func furtherColumns(t *scan.Table, used []int, groups [][]triggerRow) (further []furtherColumn) {
	for i, name := range columnNames(t, isReserved) {
		if slices.Contains(used, i) {
			continue
		}
		varies := slices.ContainsFunc(groups, func(group []triggerRow) bool {
			return slices.ContainsFunc(group, func(row triggerRow) bool { return row.cells[i] != group[0].cells[i] })
		})
		further = append(further, furtherColumn{i, name, varies})
	}
	return further
}

func (in *Source) tableDocument(c *triggerColumns, rows []triggerRow, further []furtherColumn) (core.Document, error) {
	var d core.Document
	var err error
	if c.text >= 0 {
		d.Text = rows[0].cells[c.text]
	} else if d.Text, err = in.sourceText(rows[0].line, rows[0].cell(c.id)); err != nil {
		return d, err
	}
	var marks []mark
	for _, row := range rows {
		own := scan.Record{Fields: map[string]gjson.Result{}}
		for _, column := range further {
			if cell := row.cell(column.index); column.ofTrigger {
				own.Fields[column.name] = scan.String(cell)
			} else if d.Extra[column.name] == nil && (cell != "" || !strings.HasPrefix(column.name, "column_")) {
				setExtra(&d, column.name, scan.String(cell))
				d.Columns = append(d.Columns, column.name)
			}
		}
		m := mark{line: row.line, eventType: untyped, text: row.cell(c.trigger), extra: objectOf(own)}
		if c.eventType >= 0 {
			m.eventType = row.cell(c.eventType)
		}
		m.score, _ = strconv.ParseFloat(row.cell(c.score), 64) // a gold trigger has none
		offsets := row.cell(c.start) + " " + row.cell(c.end)
		m.fragments = parseFragments(offsets)
		switch {
		case scan.IsBlank(m.text+offsets) && (c.eventType < 0 || noEvent.MatchString(m.eventType)):
			continue // the row of a text with no events
		case scan.IsBlank(m.eventType) || m.fragments == nil && (!scan.IsBlank(offsets) || scan.IsBlank(m.text)):
			return d, in.Faultf(row.line, "a trigger needs a type, and its words or whole numbers for its start and "+
				"end; to tag the rows as texts, name their column with --column")
		}
		marks = append(marks, m)
	}
	if marks, err = in.findByWords(d.Text, marks); err != nil {
		return d, err
	}
	err = in.place(&d, marks, CodePoints, adviceForRecords)
	return d, err
}

var noEvent = regexp.MustCompile(`(?i)^\s*(|o|-|none|n/?a|no[ _-]?event)\s*$`)

// findByWords gives offsets to the marks that have only their text. Words that occur
// several times need as many rows, which then stand for them in order.
func (in *Source) findByWords(text string, marks []mark) (placed []mark, err error) {
	rowsWith := map[string]int{}
	for _, m := range marks {
		if m.fragments == nil {
			rowsWith[m.text]++
		}
	}
	found, taken := map[string][]core.Span{}, map[string]int{}
	for _, m := range marks {
		if m.fragments != nil {
			placed = append(placed, m)
			continue
		}
		words := m.text
		if _, known := found[words]; !known {
			found[words] = occurrences(text, words)
		}
		switch spans := found[words]; {
		case len(spans) == 0:
			err = in.mismatch(m.line, "the trigger %.60q is not among the words of the row's text", words)
		case len(spans) > 1 && len(spans) != rowsWith[words]:
			err = in.mismatch(m.line, "the trigger %.60q is in its text %d times, and in %d row(s); "+
				"add the columns start and end, or a row for each", words, len(spans), rowsWith[words])
		default:
			m.fragments, m.text = []core.Span{spans[taken[words]%len(spans)]}, ""
			taken[words]++
			placed = append(placed, m)
		}
		if err != nil {
			return nil, err
		}
	}
	return placed, nil
}

// occurrences returns where a phrase stands as whole words: as it is spelt or, failing that, in any case.
func occurrences(text, phrase string) (spans []core.Span) {
	words := strings.Fields(phrase)
	for i := range words {
		words[i] = regexp.QuoteMeta(words[i])
	}
	r := newRuler(text)
	for _, flags := range []string{"", "(?i)"} {
		pattern, err := regexp.Compile(flags + strings.Join(words, `[\s\p{Z}]+`))
		if err != nil || spans != nil { // a phrase may be too long to be looked for
			break
		}
		offset, at := 0, 0
		for _, match := range pattern.FindAllStringIndex(text, -1) {
			start := offset + utf8.RuneCountInString(text[at:match[0]])
			offset, at = start+utf8.RuneCountInString(text[match[0]:match[1]]), match[1]
			if !r.splitsWord(start) && !r.splitsWord(offset) {
				spans = append(spans, core.Span{Start: start, End: offset})
			}
		}
	}
	return spans
}
