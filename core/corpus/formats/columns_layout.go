package formats

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// A columnLayout is what the start of a file shows of its columns.
type columnLayout struct {
	// separator is ' ' for a file that splits at tabs if a line has any, since a word may then hold
	// spaces, and otherwise at spaces. Its quotes are ordinary characters. Any other
	// separator is a spreadsheet's, with its quoting.
	separator  rune
	header     []string
	headerLine int // 0 if there is no header

	rows      [][]string // the first words' lines
	width     int
	modelLine int  // a line of that width
	hasBreaks bool // blank lines or document marks part the rows

	// The columns, or -1.
	word, label, sentence, document int
}

// sampleLines is how many lines are looked at to tell what a file is.
const sampleLines = 60

var (
	wordHeading     = regexp.MustCompile(`(?i)^(words?|tokens?|form)$`)
	labelHeading    = regexp.MustCompile(`(?i)^[\w ]*(labels?|tags?|type|class|ner|bio|iob|event|trigger)$`)
	sentenceHeading = regexp.MustCompile(`(?i)^(sent|sentence)[ _-]?(id|idx|index|no|nr|num|number|#)?$`)
	documentHeading = regexp.MustCompile(`(?i)^(doc|document|article|file)[ _-]?(id|idx|index|no|name|number|#)?$`)
	keyedComment    = regexp.MustCompile(`^# ?[\w.]+ ?=[^\t]*$|^# new(doc|par)`)
)

// columnLayout tries each separator, and takes the one under which most lines have a label.
func (in *Source) columnLayout() *columnLayout {
	const longestRow = 10_000
	lines := in.Head(sampleLines)
	for i := range lines {
		lines[i].Text = lines[i].Text[:min(len(lines[i].Text), longestRow)]
	}
	var best *columnLayout
	mostLabels := -1
	for _, separator := range " \t,;|" {
		l := layoutOf(lines, separator)
		labels := 0
		for _, cells := range l.rows {
			if len(cells) > 1 && slices.ContainsFunc(cells, func(cell string) bool { return isLabel(cell, l) }) {
				labels++
			}
		}
		if l.headerLine > 0 {
			labels += len(lines)
		}
		if labels > mostLabels {
			best, mostLabels = l, labels
		}
	}
	return best
}

// isLabel reports whether a cell is a tag or, in the layouts where that is likely, a number.
func isLabel(cell string, l *columnLayout) bool {
	cell = strings.TrimSpace(cell)
	return isTag(cell) || cell == "0" && l.hasBreaks
}

func layoutOf(lines []scan.Line, separator rune) *columnLayout {
	l := &columnLayout{separator: separator, word: -1, label: -1, sentence: -1, document: -1}
	for i, line := range lines[:min(len(lines), scan.TitleRows)] {
		cells := l.split(line.Text)
		if slices.ContainsFunc(cells, isTag) {
			break
		}
		if wordUnder(cells) >= 0 && l.heads(line.Text, lines[i+1:]) {
			l.header, l.headerLine = cells, line.Number
			lines = lines[i+1:]
			break
		}
	}
	l.measure(lines)
	previous := 0
	for _, line := range lines {
		cells := l.split(line.Text)
		isMark := len(cells) > 0 && strings.EqualFold(cells[0], documentMark)
		l.hasBreaks = l.hasBreaks || isMark
		if len(cells) == 0 || isMark || l.isComment(line.Text, cells) {
			continue
		}
		l.hasBreaks = l.hasBreaks || previous > 0 && line.Number > previous+1
		previous = line.Number
		l.rows = append(l.rows, l.withWholeLabel(line.Text, cells))
	}
	return l
}

var clause = regexp.MustCompile(`(\S+ +){5}`)

// heads tells a header from a line of prose that has words such as "form" and "type".
func (l *columnLayout) heads(line string, below []scan.Line) bool {
	header := l.split(line)
	if l.separator != ' ' || strings.Contains(line, "\t") {
		return !slices.ContainsFunc(header, clause.MatchString)
	}
	isValue := func(cell string) bool { return isTag(cell) || isNumber(cell) }
	fitting := 0
	for _, row := range below {
		if cells := l.split(row.Text); len(cells) == len(header) && slices.ContainsFunc(cells, isValue) {
			fitting++
		}
	}
	return 3*fitting > len(below)
}

// measure finds the width: the header's, or else that of the first line with an O, or else the first's.
func (l *columnLayout) measure(lines []scan.Line) {
	l.width, l.modelLine = len(l.header), l.headerLine
	isWord := func(cells []string) bool {
		return len(cells) > 0 && !strings.EqualFold(cells[0], documentMark) && !strings.HasPrefix(cells[0], "#")
	}
	hasO := func(cells []string) bool { return isWord(cells) && slices.Contains(cells[1:], "O") }
	isAny := func(cells []string) bool { return len(cells) > 0 && !strings.EqualFold(cells[0], documentMark) }
	for _, isModel := range []func([]string) bool{hasO, isWord, isAny} {
		for _, line := range lines {
			if cells := l.split(line.Text); l.width == 0 && isModel(cells) {
				l.width, l.modelLine = len(cells), line.Number
			}
		}
	}
}

// split returns a line's cells, without empty ones at its end.
func (l *columnLayout) split(line string) (cells []string) {
	switch {
	case l.separator != ' ':
		cells = scan.Cells(line, l.separator)
	case strings.Contains(line, "\t"):
		cells = strings.Split(line, "\t")
	default:
		cells = strings.FieldsFunc(line, func(r rune) bool { return r == ' ' })
	}
	for len(cells) > 0 && scan.IsBlank(cells[len(cells)-1]) {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// withWholeLabel joins a last label such as "B-End Position" that was split at its spaces.
func (l *columnLayout) withWholeLabel(line string, cells []string) []string {
	last := l.width - 1
	if len(cells) <= l.width || last < 1 || l.separator != ' ' || strings.Contains(line, "\t") {
		return cells
	}
	if !affixed.MatchString(cells[last]) || slices.ContainsFunc(cells[l.width:], isTag) {
		return cells
	}
	return append(cells[:last], strings.Join(cells[last:], " "))
}

// isComment tells a comment from a line whose word starts with #.
func (l *columnLayout) isComment(line string, cells []string) bool {
	switch {
	case !strings.HasPrefix(line, "#"):
		return false
	case keyedComment.MatchString(line):
		return true
	case slices.ContainsFunc(cells[1:], isTag):
		return false
	}
	return len(cells) != l.width || strings.HasPrefix(line, "# ") && !isOutside(cells[len(cells)-1])
}

// headed returns the columns whose headings match a pattern.
func headed(header []string, pattern *regexp.Regexp) (found []int) {
	for i, name := range header {
		if name != untyped && pattern.MatchString(strings.TrimSpace(name)) {
			found = append(found, i)
		}
	}
	return found
}

var textHeading = regexp.MustCompile(`(?i)^text$`)

// wordUnder returns the column that a header calls the word's, or -1 if this is no header of words and labels.
func wordUnder(header []string) int {
	words := slices.Concat(headed(header, wordHeading), headed(header, textHeading))
	if len(words) == 0 || headed(header, labelHeading) == nil {
		return -1
	}
	return words[0]
}

// count returns how many of the rows have a cell in a column that passes a test.
func (l *columnLayout) count(column int, test func(cell string) bool) (n int) {
	for _, cells := range l.rows {
		if column >= 0 && column < len(cells) && test(strings.TrimSpace(cells[column])) {
			n++
		}
	}
	return n
}

// hasLabel reports whether any cell of the rows passes a test.
func (l *columnLayout) hasLabel(test func(string) bool) bool {
	return slices.ContainsFunc(l.rows, func(cells []string) bool { return slices.ContainsFunc(cells, test) })
}

// tagColumns returns the columns in which O and B-I-O labels are common.
func (l *columnLayout) tagColumns() (found []int) {
	for column := range l.width {
		if n := l.count(column, isTag); l.width > 1 && n > 0 && 3*n >= len(l.rows) {
			found = append(found, column)
		}
	}
	return found
}

func isNumber(cell string) bool {
	_, err := strconv.Atoi(cell)
	return err == nil
}

// isProse reports whether a cell is more than a word: it has spaces, or is a phrase in a script without them.
func isProse(cell string) bool { return !isTag(cell) && prose.MatchString(cell) }

var prose = regexp.MustCompile(`\S\s+\S|\p{Han}.*[，。！？]|[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{12}`)

// hasProse reports whether a column holds texts rather than words.
func (l *columnLayout) hasProse(column int) bool {
	return 4*l.count(column, isProse) > l.count(column, func(cell string) bool { return cell != "" })
}

// mayBeSentences reports whether the rows could be lines of prose with a word such as "B-cell" or "O".
// Then no column after the first has tags in most rows.
func (l *columnLayout) mayBeSentences() bool {
	isConvincing := func(column int) bool { return column > 0 && 2*l.count(column, isTag) > len(l.rows) }
	return l.separator == ' ' && l.width > 2 && !slices.ContainsFunc(l.tagColumns(), isConvincing)
}

// columnsEvidence looks for words, one a line, beside labels.
func columnsEvidence(in *Source) Evidence {
	named := in.options.Column
	if in.HasRecords() || named != "" && !isNumber(named) {
		return NoEvidence
	}
	extension := scan.Extension(in.Path)
	if slices.Contains(columnExtensions, extension) || strings.HasPrefix(in.FirstLine(), documentMark) {
		return Shape
	}
	l := in.columnLayout()
	hasAffixes := l.hasLabel(affixed.MatchString)
	if l.headerLine > 0 {
		word := wordUnder(l.header)
		hasWords := headed(l.header, wordHeading) != nil
		triggers := triggerColumnsOf(in, &scan.Table{Headings: l.header})
		switch {
		case l.hasProse(word), triggers != nil && (!hasAffixes || triggers.hasOffsets() && !hasWords):
			return NoEvidence
		case headed(l.header, textHeading) == nil, hasAffixes, (hasWords || l.hasBreaks) && l.hasLabel(isTag):
			return Shape
		}
		return when(l.hasLabel(isTag), Texts) // one-word texts would look the same
	}
	for column := range l.width {
		if l.hasProse(column) {
			return NoEvidence
		}
	}
	if len(l.rows) == 0 || in.FindTable(1, in.isTextTable) != nil {
		return NoEvidence
	}
	aligned := 0
	for _, cells := range l.rows {
		if len(cells) == l.width {
			aligned++
		}
	}
	isTSV := extension == ".tsv"
	isTabbed := strings.Contains(in.FirstLine(), "\t")
	switch {
	case 2*aligned < len(l.rows), !isTabbed && l.mayBeSentences():
		return NoEvidence
	case l.tagColumns() != nil: // the first row must not be the header of some other table
		enough := len(l.rows) > 1 || isTSV
		return when(enough && (hasAffixes || l.hasBreaks || slices.ContainsFunc(l.rows[0], isTag) ||
			l.width == 2 && l.separator == ' '), Shape)
	case l.width == 1:
		return when(isTSV && l.hasBreaks, Shape)
	}
	outside := l.count(l.width-1, isOutside)
	isConvincing := len(l.rows) >= sampleLines/2 || l.hasBreaks
	return when(isConvincing && (isTabbed || l.width == 2) && 2*outside >= len(l.rows) && outside > 1, Shape)
}

// chooseColumns decides which column is which.
func (l *columnLayout) chooseColumns(in *Source) error {
	if err := l.chooseLabel(in); err != nil {
		return err
	}
	if l.headerLine > 0 {
		l.word = wordUnder(l.header)
		l.sentence = append(headed(l.header, sentenceHeading), -1)[0]
		l.document = append(headed(l.header, documentHeading), -1)[0]
		if in.options.IDColumn != "" {
			l.document = (&scan.Table{Headings: l.header}).Column(in.options.IDColumn)
		}
	} else {
		l.word = l.wordColumn()
	}
	if l.word == l.label && l.word >= 0 {
		return in.Faultf(l.modelLine, "column %d holds the words, so it cannot hold the labels", l.word+1)
	}
	// A first column in which a number repeats counts sentences, if nothing else parts them.
	repeats := len(l.rows) > 1 && l.rows[0][0] == l.rows[1][0] && l.count(0, isNumber) == len(l.rows)
	if l.sentence < 0 && l.document != 0 && !l.hasBreaks && l.word > 0 && l.label != 0 && repeats {
		l.sentence = 0
	}
	return nil
}

func (l *columnLayout) chooseLabel(in *Source) error {
	if len(l.rows) == 0 {
		return nil
	}
	for _, named := range []string{in.options.Column, in.options.LabelColumn} {
		if named == "" {
			continue
		}
		l.label = (&scan.Table{Headings: l.header}).Column(named)
		if number, err := strconv.Atoi(named); err == nil {
			l.label = number - 1
		}
		if l.label < 0 || l.label >= l.width {
			return in.Faultf(l.modelLine, "the labels cannot be in column %.40q; give its number, from 1 to %d, "+
				"or its heading", named, l.width)
		}
		return nil
	}
	found := l.tagColumns()
	if found == nil {
		found = slices.DeleteFunc(headed(l.header, labelHeading), func(column int) bool {
			return syntaxKey.MatchString(strings.ReplaceAll(l.header[column], " ", "_"))
		})
	}
	switch last := l.width - 1; {
	case last == 0:
	case found == nil || slices.Contains(found, last):
		l.label = last
	case len(found) > 1:
		return in.Faultf(0, "both column %d and column %d look like labels, and the last does not; "+
			"choose with --column", found[0]+1, found[1]+1)
	default:
		l.label = found[0]
		in.say("%s: the labels are taken from column %d", filepath.Dir(in.Path), l.label+1)
	}
	return nil
}

// wordColumn returns the first column, other than the labels', that is not a number or the
// same all through: those count sentences and words, or name the document.
func (l *columnLayout) wordColumn() (column int) {
	for c := range l.width {
		if c == l.label || len(l.rows) == 0 {
			continue
		}
		column = c
		isFirst := func(cell string) bool { return c < len(l.rows[0]) && cell == l.rows[0][c] }
		constant := len(l.rows) > 2 && l.count(c, isFirst) == len(l.rows)
		if !constant && l.count(c, isNumber) < len(l.rows) && !l.namesDocuments(c) {
			break
		}
	}
	return column
}

// namesDocuments reports whether a column that has others after it changes only now and then.
func (l *columnLayout) namesDocuments(column int) bool {
	const leastRun = 5
	changes := 1
	for i := 1; i < len(l.rows); i++ {
		if column >= min(len(l.rows[i]), len(l.rows[i-1])) || l.rows[i][column] != l.rows[i-1][column] {
			changes++
		}
	}
	return l.width > 2 && changes*leastRun <= len(l.rows)
}
