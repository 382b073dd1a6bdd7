package tomlfile

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// The parser keeps each key's whole path, and that of every table around it. So its memory grows
// with the square of these, which are far above what a pipeline or an experiment needs.
const (
	maxDepth      = 32   // of keys, tables and lists within one another
	maxPathLength = 1024 // in bytes: a key with the keys of the tables around it
)

// lexeme matches a comment, one of the four kinds of string, a bare word, or any other character.
var lexeme = regexp.MustCompile(`(?s)^(?:#[^\n]*` +
	`|"""(?:[^\\]|\\.)*?(?:"{3,5}|\z)|'''.*?(?:'{3,5}|\z)` +
	`|"(?:[^"\\\n]|\\.)*"?|'[^'\n]*'?` +
	`|[\w-]+|.)`)

// A nesting is how far into the document a place lies.
type nesting struct{ depth, pathLength int }

// A bracket is an open list or inline table.
type bracket struct {
	isTable bool
	inside  nesting
}

// A nestingTracker follows a TOML text, lexeme by lexeme. What is not valid it leaves to the parser.
type nestingTracker struct {
	nesting
	table    nesting // that of the last header
	open     []bracket
	inValue  bool
	inHeader bool
}

// checkNesting refuses a text that is nested too deeply to parse.
func checkNesting(name, text string) error {
	var t nestingTracker
	for at := 0; at < len(text); {
		next := lexeme.FindString(text[at:])
		t.read(next)
		var fault string
		switch {
		case t.depth > maxDepth:
			fault = fmt.Sprintf("keys, tables and lists are nested more than %d deep here; flatten them", maxDepth)
		case t.pathLength > maxPathLength:
			fault = fmt.Sprintf("this key, with those of the tables around it, is longer than %d bytes", maxPathLength)
		}
		if fault != "" {
			line := 1 + strings.Count(text[:at], "\n")
			column := at - strings.LastIndexByte(text[:at], '\n')
			return &core.Fault{File: name, Line: line, Column: column, Message: fault}
		}
		at += len(next)
	}
	return nil
}

func (t *nestingTracker) read(lexeme string) {
	switch lexeme[0] {
	case ' ', '\t', '\r', '.', '#':
	case '\n':
		if len(t.open) == 0 {
			t.endLine()
		}
	case '=':
		t.inValue = true
	case '[', '{':
		t.openBracket(lexeme == "{")
	case ',':
		t.beginEntry()
	case ']', '}':
		t.open = t.open[:max(0, len(t.open)-1)]
	default:
		if !t.inValue { // so it is part of a key
			t.depth++
			t.pathLength += len(lexeme)
		}
	}
}

func (t *nestingTracker) endLine() {
	if t.inHeader {
		t.table = t.nesting
	}
	t.nesting = t.table
	t.inValue = false
	t.inHeader = false
}

func (t *nestingTracker) openBracket(isTable bool) {
	if !t.inValue && !isTable && len(t.open) == 0 {
		t.inHeader = true
		t.nesting = nesting{}
		return
	}
	if !isTable { // a table's keys count for it
		t.depth++
	}
	t.open = append(t.open, bracket{isTable, t.nesting})
	t.beginEntry()
}

// beginEntry goes to the start of a list's value, or of an inline table's key.
func (t *nestingTracker) beginEntry() {
	if len(t.open) > 0 {
		innermost := t.open[len(t.open)-1]
		t.nesting = innermost.inside
		t.inValue = !innermost.isTable
	}
}
