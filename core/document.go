// Package core holds what every part of Evoke shares: documents, labels, blocks of
// features, and the interfaces of the components that a pipeline is made of.
package core

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Span is a stretch of a document's text. Both offsets count Unicode code points
// from 0, and End is excluded.
type Span struct {
	Start, End int
}

// A Trigger is a word or phrase that evokes an event. Start and End are as in [Span].
type Trigger struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  string `json:"text"`
	Type  string `json:"type"`
	// Score is a model's confidence, from 0 to 1. Gold triggers have none.
	Score float64 `json:"score,omitempty"`
	// Extra is a JSON object with the trigger's fields that mean nothing to Evoke, or
	// empty. It is a string so that triggers can be compared.
	Extra string `json:"-"`
}

// A Layout says which characters of a text are running text, and where its sentences end.
type Layout string

// The layouts.
const (
	Prose    Layout = ""         // all of it is text, and punctuation ends sentences
	Lines    Layout = "lines"    // each line is a sentence
	HTML     Layout = "html"     // markup is not text
	Markdown Layout = "markdown" // likewise
)

// A Document is a text with its triggers, gold or predicted.
type Document struct {
	ID       string
	Text     string
	Triggers []Trigger
	// Unlabelled says that nobody has marked the text's triggers. Such a document is not
	// one without events, so nothing can be trained or scored on it.
	Unlabelled bool
	// Layout says how to split the text, if Words is nil.
	Layout Layout
	// Words holds the words of each sentence, in order, if the source gave them.
	// If it is nil, Evoke splits the text itself.
	Words [][]Span
	// Extra holds the fields of a record, or the cells of a row, that mean nothing to
	// Evoke. They are written out again unchanged. It also holds an "id" that was a
	// number and a "text" that was null, so that those come out as they went in.
	Extra map[string]json.RawMessage
	// Columns gives the order of Extra's keys, if the document is a row of a table.
	Columns []string
}

// Surest returns a copy of the document with only the triggers whose score is at least the threshold.
func (d Document) Surest(threshold float64) Document {
	d.Triggers = slices.DeleteFunc(slices.Clone(d.Triggers), func(t Trigger) bool { return t.Score < threshold })
	return d
}

// Tidy trims white space from both ends of each trigger, fills in its text, orders
// the triggers by position and then type, and merges those with the same span and
// type. The triggers must lie within the text.
func (d *Document) Tidy() {
	if len(d.Triggers) == 0 {
		return
	}
	text := NewTextIndex(d.Text)
	for i := range d.Triggers {
		t := &d.Triggers[i]
		selected := text.Slice(t.Start, t.End)
		trimmed := strings.TrimLeftFunc(selected, unicode.IsSpace)
		t.Start += utf8.RuneCountInString(selected[:len(selected)-len(trimmed)])
		t.Text = strings.TrimSpace(trimmed)
		t.End = t.Start + utf8.RuneCountInString(t.Text)
	}
	order := func(a, b Trigger) int {
		return cmp.Or(a.Start-b.Start, a.End-b.End, cmp.Compare(a.Type, b.Type))
	}
	slices.SortStableFunc(d.Triggers, order)
	d.Triggers = slices.CompactFunc(d.Triggers, func(a, b Trigger) bool { return order(a, b) == 0 })
}
