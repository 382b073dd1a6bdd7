package formats

import (
	"cmp"
	"fmt"
	"html"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/tidwall/gjson"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// A mark is a trigger as a file gives it by offsets into a text. It may also
// stand for an argument, with the role in place of the type.
type mark struct {
	line      int
	eventType string
	fragments []core.Span // of several, the trigger runs from the first offset to the last
	text      string      // "" if the file does not store it
	score     float64
	extra     string // as in core.Trigger

	arguments  []mark
	attributes core.Attributes
}

// mismatch reports a trigger whose offsets are wrong. It returns nil if such triggers
// are to be left out.
func (in *Source) mismatch(line int, format string, args ...any) error {
	fault := in.Faultf(line, format, args...)
	if in.options.SkipMismatches {
		in.say("%v; the trigger is left out", fault)
		return nil
	}
	return fmt.Errorf("%w\n  mend it, or leave such triggers out with --skip-mismatches", fault)
}

// squash removes white space, which formats store in many ways.
func squash(text string) string { return strings.Join(strings.Fields(text), "") }

var fragmentPattern = regexp.MustCompile(`^\s*(\d{1,10})(?:\.0+)?\s*[ ,]\s*(\d{1,10})(?:\.0+)?\s*$`)

// parseFragments reads "4 8;13 16" or "4,8;13,16". It returns nil for anything else.
func parseFragments(text string) (fragments []core.Span) {
	for part := range strings.SplitSeq(text, ";") {
		m := fragmentPattern.FindStringSubmatch(part)
		if m == nil {
			return nil
		}
		start, _ := strconv.Atoi(m[1]) // digits
		end, _ := strconv.Atoi(m[2])
		fragments = append(fragments, core.Span{Start: start, End: end})
	}
	return fragments
}

// wholeNumber returns a JSON number that is whole. A data frame writes 7 as 7.0.
func wholeNumber(value gjson.Result) (int, bool) {
	return int(value.Num), value.Type == gjson.Number && value.Num == float64(int32(value.Num))
}

// jsonMark returns the mark with a record's values, and reports whether they are valid.
func jsonMark(line int, start, end, eventType gjson.Result) (mark, bool) {
	from, wholeStart := wholeNumber(start)
	to, wholeEnd := wholeNumber(end)
	m := mark{line: line, eventType: eventType.Str, fragments: []core.Span{{Start: from, End: to}}}
	return m, wholeStart && wholeEnd && !scan.IsBlank(m.eventType)
}

// What to check when offsets do not fit a text.
const (
	adviceForFiles   = "the text must be as it was annotated, with the same line ends (CRLF or LF)"
	adviceForRecords = "offsets count Unicode code points from 0, and the end is excluded"
)

// emitMarked emits a document whose text is a file, with the marks as its triggers.
func (in *Source) emitMarked(d core.Document, marks []mark) error {
	if err := in.place(&d, marks, CodePoints, adviceForFiles); err != nil {
		return err
	}
	return in.Emit(d)
}

// place checks marks against a document's text, and makes them its triggers. Their offsets count
// the format's usual unit, unless the user names one or their stored texts fit only the other.
func (in *Source) place(d *core.Document, marks []mark, usual Unit, advice string) error {
	if len(marks) == 0 {
		return nil
	}
	text := newRuler(d.Text)
	unit := cmp.Or(in.options.Offsets, usual)
	if in.options.Offsets == "" && text.hasWide() && text.agreeing(marks, unit.other()) > text.agreeing(marks, unit) {
		unit = unit.other()
		in.remark(marks[0].line, fmt.Sprintf("a document's offsets count %s, as its triggers' texts show", unit.name()))
	}
	for _, m := range marks {
		t, problem := text.trigger(m, unit)
		if problem == "" {
			var err error
			if t.Arguments, err = in.arguments(text, m.arguments, unit); err != nil {
				return err
			}
			d.Triggers = append(d.Triggers, t)
			continue
		}
		if text.hasWide() {
			problem += fmt.Sprintf(" (if they count %s, use --offsets %s)", unit.other().name(), unit.other())
		}
		if err := in.mismatch(m.line, "%s; %s", problem, advice); err != nil {
			return err
		}
	}
	return nil
}

func (u Unit) other() Unit {
	if u == UTF16 {
		return CodePoints
	}
	return UTF16
}

func (u Unit) name() string {
	if u == UTF16 {
		return "UTF-16 units"
	}
	return "code points"
}

// A ruler measures a text in code points and in UTF-16 units.
type ruler struct {
	core.TextIndex
	wide []int // the offsets of the code points that take two units
}

func newRuler(text string) ruler {
	r := ruler{TextIndex: core.NewTextIndex(text)}
	offset := 0
	for _, c := range text {
		if utf16.RuneLen(c) == 2 {
			r.wide = append(r.wide, offset)
		}
		offset++
	}
	return r
}

// hasWide reports whether the units differ in this text.
func (r ruler) hasWide() bool { return len(r.wide) > 0 }

func (r ruler) toUTF16(offset int) int { return offset + sort.SearchInts(r.wide, offset) }

// inCodePoints converts a span from a unit.
func (r ruler) inCodePoints(s core.Span, unit Unit) core.Span {
	if unit != UTF16 {
		return s
	}
	wideBefore := func(offset int) int {
		return sort.Search(len(r.wide), func(i int) bool { return r.wide[i]+i >= offset })
	}
	return core.Span{Start: s.Start - wideBefore(s.Start), End: s.End - wideBefore(s.End)}
}

// agreeing counts the marks whose offsets, in a unit, select their stored text.
func (r ruler) agreeing(marks []mark, unit Unit) (n int) {
	for _, m := range marks {
		if _, problem := r.trigger(m, unit); problem == "" && m.text != "" {
			n++
		}
	}
	return n
}

// trigger returns a mark as a trigger, or else what is wrong with it.
func (r ruler) trigger(m mark, unit Unit) (t core.Trigger, problem string) {
	t = core.Trigger{Start: r.Len(), Type: m.eventType, Score: m.score, Attributes: m.attributes, Extra: m.extra}
	var parts []string
	for _, given := range m.fragments {
		f := r.inCodePoints(given, unit)
		if f.Start < 0 || f.Start >= f.End || f.End > r.Len() {
			return t, fmt.Sprintf("the offsets %d to %d select nothing in a text of %d characters",
				given.Start, given.End, r.Len())
		}
		t.Start, t.End = min(t.Start, f.Start), max(t.End, f.End)
		parts = append(parts, r.Slice(f.Start, f.End))
	}
	selected, stored := squash(strings.Join(parts, "")), squash(m.text)
	if selected == "" || stored != "" && stored != selected && stored != squash(html.UnescapeString(selected)) {
		return t, fmt.Sprintf("the offsets select %.60q, not %.60q", strings.Join(parts, " "), m.text)
	}
	return t, ""
}

// splitsWord reports whether an offset lies within a word of a script that is written with spaces.
func (r ruler) splitsWord(offset int) bool {
	return offset > 0 && offset < r.Len() && twoLetters.MatchString(r.Slice(offset-1, offset+1))
}

var twoLetters = regexp.MustCompile(`^[\p{Latin}\p{Greek}\p{Cyrillic}\p{Arabic}\p{Hebrew}\pN]{2}$`)
