// Package core holds what every part of Evoke shares: documents, labels, blocks of
// features, and the interfaces of the components that a pipeline is made of.
package core

import (
	"encoding/json"
	"slices"
)

// A Span is a stretch of a document's text. Both offsets count Unicode code points
// from 0, and End is excluded.
type Span struct {
	Start, End int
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
	// Merged counts the events and arguments that its file gives, and that reading merged with others.
	Merged Merged
}

// Merged counts the events that repeat another's trigger and type, and the arguments that such a trigger repeats.
type Merged struct {
	Events, Arguments int
}

// Surest returns a copy of the document with only the triggers whose score is at least the threshold.
func (d Document) Surest(threshold float64) Document {
	d.Triggers = slices.DeleteFunc(slices.Clone(d.Triggers), func(t Trigger) bool { return t.Score < threshold })
	return d
}
