package formats

import (
	"fmt"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// A mention is a trigger or an argument as a file gives it by tokens. End is excluded.
type mention struct {
	Start, End *int
	Text       string // "" if the file does not store it
}

// A tokenEvent is an event as a file gives it by tokens.
type tokenEvent struct {
	mention
	eventType string
	arguments []tokenArgument
}

type tokenArgument struct {
	mention
	role string
}

// A slip is how far a mention's start and end are from those of its stored text.
type slip struct{ start, end int }

var (
	triggerSlips  = []slip{{-1, -1}, {1, 1}}
	argumentSlips = []slip{{-1, -1}, {1, 1}, {0, 1}, {0, -1}, {1, 0}, {-1, 0}}
)

// addEvent checks an event against its passage, and adds it to j.
func (in *Source) addEvent(line int, j *joiner, p passage, e tokenEvent) error {
	if e.Start == nil || e.End == nil || scan.IsBlank(e.eventType) {
		return in.Faultf(line, "an event needs a type, and a trigger with its start and end")
	}
	span, problem := in.locate(line, p, e.mention, "trigger", e.eventType, triggerSlips)
	if problem != "" {
		return in.mismatch(line, "%s", problem)
	}
	t := core.Trigger{Start: span.Start, End: span.End, Type: e.eventType}
	for _, a := range e.arguments {
		problem := incompleteArgument
		if a.Start != nil && a.End != nil && !scan.IsBlank(a.role) {
			span, problem = in.locate(line, p, a.mention, "argument", a.role, argumentSlips)
		}
		if problem == "" {
			t.Arguments = append(t.Arguments, core.Argument{Start: span.Start, End: span.End, Role: a.role})
		} else if err := in.badArgument(line, "%s", problem); err != nil {
			return err
		}
	}
	j.triggers = append(j.triggers, t)
	return nil
}

// locate returns the span of a mention, or else what is wrong with it. Its text may be part of
// its first and last token, as "war" is of "post-war".
func (in *Source) locate(
	line int, p passage, m mention, what, name string, slips []slip,
) (_ core.Span, problem string) {
	start, end := *m.Start, *m.End
	if start < 0 || start >= end || end > len(p.tokens) {
		return core.Span{}, fmt.Sprintf("a %.60q %s runs from token %d to %d, but the tokens are numbered 0 to %d",
			name, what, start, end-1, len(p.tokens)-1)
	}
	stored := strings.ToLower(squash(m.Text))
	holds := func(from, to int) bool { return strings.Contains(p.letters(from, to), stored) }
	if stored != "" && (!holds(start, end) || holds(start+1, end) || holds(start, end-1)) {
		var fitting []slip
		for _, s := range slips {
			if p.letters(start+s.start, end+s.end) == stored {
				fitting = append(fitting, s)
			}
		}
		if len(fitting) != 1 {
			return core.Span{}, fmt.Sprintf("tokens %d to %d are %.60q, not the %s's text %.60q",
				start, end-1, strings.Join(p.tokens[start:end], " "), what, m.Text)
		}
		in.remark(line, "the "+what+"'s offsets miss its stored text by one token; it is put where that text is")
		start += fitting[0].start
		end += fitting[0].end
	}
	return core.Span{Start: p.spans[start].Start, End: p.spans[end-1].End}, ""
}

// letters returns some tokens in lower case and without spaces, or "" if they are not all there.
func (p passage) letters(from, to int) string {
	if from < 0 || to > len(p.tokens) {
		return ""
	}
	return strings.ToLower(squash(strings.Join(p.tokens[from:to], "")))
}
