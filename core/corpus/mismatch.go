package corpus

import (
	"fmt"
	"html"
	"regexp"
	"strconv"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// mismatch reports a trigger whose offsets are wrong. It returns nil if such triggers
// are to be left out.
func (in *Source) mismatch(line int, format string, args ...any) error {
	fault := core.Faultf(in.Path, line, format, args...)
	if in.options.SkipMismatches {
		core.Say(in.ctx, "%v; the trigger is left out", fault)
		return nil
	}
	return fmt.Errorf("%w\n  mend it, or leave such triggers out with --skip-mismatches", fault)
}

// squash removes white space, which formats store in many ways.
func squash(text string) string { return strings.Join(strings.Fields(text), "") }

// A mark is a trigger as a file gives it by offsets into a text.
type mark struct {
	line      int
	eventType string
	fragments []core.Span
	text      string // "" if the file does not store it
}

var fragmentPattern = regexp.MustCompile(`^\s*(\d{1,10})[ ,]\s*(\d{1,10})\s*$`)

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

// emitMarked checks the marks against a document's text, and emits it with them as its
// triggers. A trigger in several fragments runs from its first offset to its last.
func (in *Source) emitMarked(d core.Document, marks []mark) error {
	text := []rune(d.Text)
	for _, m := range marks {
		t, problem := m.check(text)
		if problem == "" {
			d.Triggers = append(d.Triggers, t)
		} else if err := in.mismatch(m.line, "%s; the text must be as it was annotated, with the same line ends (CRLF or LF)", problem); err != nil {
			return err
		}
	}
	return in.Emit(d)
}

func (m mark) check(text []rune) (t core.Trigger, problem string) {
	t = core.Trigger{Start: len(text), Type: m.eventType}
	var parts []string
	for _, f := range m.fragments {
		if f.Start < 0 || f.Start >= f.End || f.End > len(text) {
			return t, fmt.Sprintf("the offsets %d to %d select nothing in a text of %d characters", f.Start, f.End, len(text))
		}
		t.Start, t.End, parts = min(t.Start, f.Start), max(t.End, f.End), append(parts, string(text[f.Start:f.End]))
	}
	selected, stored := squash(strings.Join(parts, "")), squash(m.text)
	if selected == "" || stored != "" && stored != selected && stored != squash(html.UnescapeString(selected)) {
		return t, fmt.Sprintf("the offsets select %.60q, not %.60q", strings.Join(parts, " "), m.text)
	}
	return t, ""
}

// A mention is a trigger as a file gives it by tokens. End is excluded.
type mention struct {
	Start, End *int
	Text       string // "" if the file does not store it
}

// addMention checks a mention against its tokens, which have the spans, and adds it to j.
// Its text may be part of its first and last token, as "war" is of "post-war".
func (in *Source) addMention(line int, j *joiner, tokens []string, spans []core.Span, m mention, eventType string) error {
	if m.Start == nil || m.End == nil || strings.TrimSpace(eventType) == "" {
		return badf("an event needs a type, and a trigger with its start and end")
	}
	start, end := *m.Start, *m.End
	if start < 0 || start >= end || end > len(tokens) {
		return in.mismatch(line, "a %.60q trigger runs from token %d to %d, but the tokens are numbered 0 to %d", eventType, start, end-1, len(tokens)-1)
	}
	stored := strings.ToLower(squash(m.Text))
	within := func(from, to int) bool {
		return strings.Contains(strings.ToLower(squash(strings.Join(tokens[from:to], ""))), stored)
	}
	if stored != "" && (!within(start, end) || within(start+1, end) || within(start, end-1)) {
		return in.mismatch(line, "tokens %d to %d are %.60q, not the trigger's text %.60q", start, end-1, strings.Join(tokens[start:end], " "), m.Text)
	}
	j.trigger(spans[start], spans[end-1], eventType)
	return nil
}
