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
	for _, line := range sample(in) {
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

// sample returns the lines that are looked at to tell what a file is. One that is too
// long to be a word's is left empty.
func sample(in *Source) []string {
	lines := in.Peek(40)
	for i, line := range lines {
		if len(line) > 10_000 {
			lines[i] = ""
		}
	}
	return lines
}

var prefixedLabel = regexp.MustCompile(`^[BIES][-_]\S+$`)

// looksLikeColumns reports whether many of the first lines have a label.
func looksLikeColumns(in *Source) bool {
	if in.isJSON() {
		return false
	}
	if h := in.tableHeader(1); h != nil && h.hasTriggers() {
		return false
	}
	lines, d, labelled := sample(in), dialectOf(in), 0
	for _, line := range lines {
		if fields := d.split(line); len(fields) < 2 {
			continue
		} else if last := strings.TrimSpace(fields[len(fields)-1]); last == "O" || prefixedLabel.MatchString(last) {
			labelled++
		}
	}
	return labelled > 1 && 3*labelled >= len(lines) || labelColumns(in, d) != nil
}

var (
	comment      = regexp.MustCompile(`^# ?[\w.]+ ?=[^\t]*$|^# new(doc|par)`)
	wordHeading  = regexp.MustCompile(`(?i)^(words?|tokens?|form|text)$`)
	labelHeading = regexp.MustCompile(`(?i)^[\w ]*(labels?|tags?|type|class|ner|bio|event|trigger)$`)
)

// headedWord returns the column that a header calls the word's, or -1 if this is no header.
func headedWord(fields []string) int {
	heads := func(pattern *regexp.Regexp) int {
		return slices.IndexFunc(fields, func(name string) bool { return name != untyped && pattern.MatchString(strings.TrimSpace(name)) })
	}
	if heads(labelHeading) < 0 || slices.Contains(fields, "O") {
		return -1
	}
	return heads(wordHeading)
}

// labelColumns returns the columns in which O and B-I-O labels are common, unless the last is one of them.
func labelColumns(in *Source, d dialect) (found []int) {
	lines, outside, widest := sample(in), map[int]int{}, 0
	for _, line := range lines {
		fields := d.split(line)
		for i, field := range fields {
			if field = strings.TrimSpace(field); (field == "O" || prefixedLabel.MatchString(field)) && !strings.EqualFold(fields[0], documentMark) {
				outside[i], widest = outside[i]+1, max(widest, len(fields))
			}
		}
	}
	for column := range widest {
		if outside[widest-1] == 0 && outside[column] > 1 && 3*outside[column] >= len(lines) {
			found = append(found, column)
		}
	}
	return found
}
