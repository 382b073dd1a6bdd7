package scan

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"
)

// TitleRows is how far down a table's header is looked for.
const TitleRows = 10

// A Table is a file of rows, with or without a header.
type Table struct {
	// Headings has a name for each column, as it is written.
	Headings []string
	// HeaderLine is the number of the header's line, or 0 if there is none.
	HeaderLine int
	Separator  rune

	file *File
}

// Separators returns those that the file's cells may have, the likeliest first.
func (f *File) Separators() []rune {
	if Extension(f.Path) == ".csv" {
		return []rune(",;\t|")
	}
	return []rune("\t,;|")
}

// TableUnder returns the table whose header is the given line, of those from [File.Head].
func (f *File) TableUnder(header Line, separator rune) *Table {
	return &Table{Cells(header.Text, separator), header.Number, separator, f}
}

// FindTable returns the table under the first of so many lines that is a wanted header, or
// nil. Any lines above a header are titles, and so must have fewer cells than it has.
func (f *File) FindTable(lines int, wanted func(*Table) bool) *Table {
	if f.HasRecords() {
		return nil
	}
	widestAbove := map[rune]int{}
	for n := 1; n <= lines && len(f.Head(n)) == n; n++ { // a line at a time: the next may not have come
		line := f.Head(n)[n-1]
		for _, separator := range f.Separators() {
			t := f.TableUnder(line, separator)
			filled := len(slices.DeleteFunc(slices.Clone(t.Headings), IsBlank))
			if filled > widestAbove[separator] && wanted(t) {
				return t
			}
			widestAbove[separator] = max(widestAbove[separator], filled)
		}
	}
	return nil
}

// IsBlank reports whether a text is nothing but white space.
func IsBlank(text string) bool { return strings.TrimSpace(text) == "" }

// Fold returns a name in lower case, with only its letters and digits.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// Column returns the index of the column with the first of the names that any has, or -1.
// Case and outer spaces make no difference, and a space or a hyphen is like an underscore.
func (t *Table) Column(names ...string) int {
	for _, name := range names {
		if at := slices.Index(t.Headings, name); at >= 0 {
			return at
		}
		name = plainHeading(name)
		if at := slices.IndexFunc(t.Headings, func(h string) bool { return plainHeading(h) == name }); at >= 0 {
			return at
		}
	}
	return -1
}

var underscores = strings.NewReplacer(" ", "_", "-", "_")

func plainHeading(name string) string {
	return underscores.Replace(strings.ToLower(strings.TrimSpace(name)))
}

// Cells splits one line. Its quotes are ordinary characters unless they are well formed.
func Cells(line string, separator rune) []string {
	if hasQuotedCell(line, separator) {
		if cells, err := quotedCells(line, separator); err == nil {
			return cells
		}
	}
	return plainCells(line, separator)
}

func plainCells(line string, separator rune) []string {
	cells := strings.Split(line, string(separator))
	if separator != '\t' {
		for i := range cells {
			cells[i] = strings.TrimLeft(cells[i], " ")
		}
	}
	return cells
}

func hasQuotedCell(line string, separator rune) bool {
	quoted := func(cell string) bool { return strings.HasPrefix(cell, `"`) }
	return strings.Contains(line, `"`) && slices.ContainsFunc(plainCells(line, separator), quoted)
}

func quotedCells(row string, separator rune) ([]string, error) {
	reader := csv.NewReader(strings.NewReader(row))
	reader.Comma = separator
	reader.TrimLeadingSpace = separator != '\t'
	return reader.Read()
}

// Rows visits each row below the header that is not empty. It has a cell for each column.
func (t *Table) Rows(visit func(line int, cells []string) error) error {
	lines := t.file.lineReader()
	width := len(t.Headings)
	for {
		line, err := lines.next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if line.Number <= t.HeaderLine {
			continue
		}
		cells, err := t.rowFrom(line, lines)
		if err != nil {
			return err
		}
		if allBlank(cells) {
			continue
		}
		if len(cells) > width && !allBlank(cells[width:]) {
			return t.file.Faultf(line.Number, "the row has %d cells, but the header has %d; "+
				"put a cell that has %q in quotes", len(cells), width, t.Separator)
		}
		cells = append(cells, make([]string, max(0, width-len(cells)))...)
		if err := visit(line.Number, cells[:width]); err != nil {
			return err
		}
	}
}

func allBlank(cells []string) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return !IsBlank(cell) })
}

// rowFrom reads the row that starts on a line. Spreadsheets quote the cells of TSV as they do
// those of CSV, but plain TSV has no quoting. So between tabs, quotes are ordinary
// characters if they are not well formed, or if they would join two whole rows.
func (t *Table) rowFrom(first Line, lines *lineReader) ([]string, error) {
	if !hasQuotedCell(first.Text, t.Separator) {
		return plainCells(first.Text, t.Separator), nil
	}
	var further []Line
	parts := []string{first.Text}
	quotes, size := strings.Count(first.Text, `"`), len(first.Text)
	startsWhole := t.isWholeTSVRow(first)
	for quotes%2 == 1 {
		line, err := lines.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		further = append(further, line)
		if startsWhole && t.isWholeTSVRow(line) {
			break
		}
		parts = append(parts, line.Text)
		quotes += strings.Count(line.Text, `"`)
		size += len(line.Text) + 1
		if size > MaxBytes {
			return nil, t.file.TooLong(first.Number, "row, or a quote that is never closed,")
		}
	}
	cells, err := quotedCells(strings.Join(parts, "\n"), t.Separator)
	syntax, malformed := errors.AsType[*csv.ParseError](err)
	switch {
	case malformed && t.Separator == '\t':
		lines.unread(further)
		return plainCells(first.Text, t.Separator), nil
	case malformed:
		return nil, t.file.Faultf(first.Number,
			`%v; put a cell that has a quote in quotes, and double each one in it ("")`, syntax.Err)
	}
	return cells, err
}

func (t *Table) isWholeTSVRow(line Line) bool {
	return t.Separator == '\t' && len(t.Headings) > 1 && strings.Count(line.Text, "\t") == len(t.Headings)-1
}
