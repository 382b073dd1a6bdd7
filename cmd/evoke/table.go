package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/mattn/go-runewidth"
)

// A table is rows of cells. Its first few columns hold text, and the others numbers.
type table struct {
	textColumns int
	rows        [][]string
}

var oneLine = strings.NewReplacer("\r\n", " ", "\n", " ", "\t", " ")

// inline makes a user's text safe to print within one line.
func inline(text string) string {
	return printable(oneLine.Replace(text))
}

func (t *table) add(cells ...any) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		row[i] = fmt.Sprint(cell)
	}
	t.addRow(row)
}

func (t *table) addRow(row []string) {
	for i, cell := range row {
		row[i] = inline(cell)
	}
	t.rows = append(t.rows, row)
}

func (t *table) String() string {
	widths := map[int]int{}
	for _, row := range t.rows {
		for i, cell := range row {
			widths[i] = max(widths[i], runewidth.StringWidth(cell))
		}
	}
	var text strings.Builder
	for _, row := range t.rows {
		line := ""
		for i, cell := range row {
			if i < t.textColumns {
				line += runewidth.FillRight(cell, widths[i]) + "  "
			} else {
				line += runewidth.FillLeft(cell, widths[i]) + "  "
			}
		}
		text.WriteString(strings.TrimRight(line, " ") + "\n")
	}
	return text.String()
}

func percent(rate float64) string { return fmt.Sprintf("%.1f", 100*rate) }

func printJSON(value any) error {
	encoder := json.NewEncoder(stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
