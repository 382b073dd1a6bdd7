package report

import (
	"fmt"
	"slices"
	"strings"
)

// An htmlTable is a [Table], or some of its columns, made narrow enough for a printed page.
type htmlTable struct {
	Table
	// Key names the pipelines, from number First on, if their columns are headed by numbers.
	Key   []string
	First int
}

// fitToPage heads a table's columns of pipelines by numbers if their names would not fit,
// and continues in a further table if there are too many.
func fitToPage(t *Table) []htmlTable {
	const (
		mostColumns = 10
		mostLetters = 50
	)
	fixed := len(t.Rows[0]) - t.Pipelines
	names := t.Rows[0][fixed:]
	if len(names) <= mostColumns && len(strings.Join(names, "")) <= mostLetters {
		return []htmlTable{{Table: *t}}
	}
	var parts []htmlTable
	for from := 0; from < len(names); from += mostColumns {
		to := min(from+mostColumns, len(names))
		part := htmlTable{
			Table: Table{Title: t.Title, Note: t.Note, Text: t.Text},
			Key:   names[from:to],
			First: from + 1,
		}
		if from > 0 {
			part.Title += ", continued"
		}
		for _, row := range t.Rows {
			part.add(slices.Concat(row[:fixed], row[fixed+from:fixed+to])...)
		}
		for i := range part.Key {
			part.Rows[0][fixed+i] = fmt.Sprint("#", part.First+i)
		}
		parts = append(parts, part)
	}
	return parts
}

// unbreakable cuts a cell of numbers where a line may end: between a difference and its interval.
func unbreakable(cell string) []string {
	if difference, interval, ok := strings.Cut(cell, " ("); ok {
		return []string{difference, "(" + interval}
	}
	return []string{cell}
}
