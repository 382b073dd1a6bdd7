package corpus

import (
	"regexp"
	"slices"
	"strings"
)

// A row is a line of a column file with a word on it.
type row struct {
	line   int
	fields []string
}

// A dialect is how a column file parts its columns. The zero value splits at tabs if a
// line has any, since a word may then hold spaces, and otherwise at spaces. Quotes are
// then ordinary characters.
type dialect struct {
	separator rune // for a file that a spreadsheet wrote, with its quoting
}

var spreadsheetRow = regexp.MustCompile(`([,;|]) ?O[,;|]*$|([,;|\t]) ?"O"[,;|\t]*$`)

// dialectOf looks at how the label O stands in the first lines.
func dialectOf(in *Source) dialect {
	lines := in.Peek(sampleRows)
	for _, line := range lines {
		if m := spreadsheetRow.FindStringSubmatch(line); m != nil && (m[2] != "" || !strings.Contains(line, "\t")) {
			return dialect{rune((m[1] + m[2])[0])}
		}
	}
	return dialect{}
}

// split returns a line's columns, without empty ones at its end.
func (d dialect) split(line string) (fields []string) {
	switch {
	case d.separator != 0:
		reader := csvReader(strings.NewReader(line), d.separator)
		reader.LazyQuotes = true
		fields, _ = reader.Read() // which fails only for an empty line
	case strings.Contains(line, "\t"):
		fields = strings.Split(line, "\t")
	default:
		fields = strings.FieldsFunc(line, func(r rune) bool { return r == ' ' })
	}
	for len(fields) > 0 && strings.TrimSpace(fields[len(fields)-1]) == "" {
		fields = fields[:len(fields)-1]
	}
	return fields
}

// sampleRows is how many lines are looked at to tell what a file is.
const sampleRows = 40

var prefixedLabel = regexp.MustCompile(`^[BIES][-_]\S+$`)

// looksLikeColumns reports whether many of the first lines end in a label.
func looksLikeColumns(in *Source) bool {
	if in.isJSON() {
		return false
	}
	if h := in.tableHeader(1); h != nil && h.hasTriggers() {
		return false
	}
	lines, d, outside, labelled := in.Peek(sampleRows), dialectOf(in), 0, 0
	for _, line := range lines {
		if fields := d.split(line); len(fields) < 2 {
			continue
		} else if last := strings.TrimSpace(fields[len(fields)-1]); last == "O" {
			outside++
		} else if prefixedLabel.MatchString(last) {
			labelled++
		}
	}
	return outside+labelled > 1 && 3*(outside+labelled) >= len(lines)
}

var (
	comment      = regexp.MustCompile(`^# ?[\w.]+ ?=[^\t]*$|^# new(doc|par)`)
	wordHeading  = regexp.MustCompile(`(?i)^(words?|tokens?|form|text)$`)
	labelHeading = regexp.MustCompile(`(?i)^[\w ]*(labels?|tags?|type|class|ner|bio|event|trigger)$`)
)

// headedWord returns the column that a header calls the word's, or -1 if this is no header.
func headedWord(fields []string) int {
	if last := strings.TrimSpace(fields[len(fields)-1]); last == untyped || !labelHeading.MatchString(last) {
		return -1
	}
	return slices.IndexFunc(fields[:len(fields)-1], func(name string) bool { return wordHeading.MatchString(strings.TrimSpace(name)) })
}
