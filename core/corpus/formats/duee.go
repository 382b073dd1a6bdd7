package formats

import (
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// duEE has a text a record. Each item of its event_list has a trigger's text and, except in
// DuEE-Fin, where that starts.
var duEE = &Format{
	Name:       "duee",
	Extensions: recordExtensions,
	Read:       func(in *Source) error { return in.documents(in.duEEDocument, "id") },
	Matches: func(in *Source) bool {
		return in.anyWithText(func(rec scan.Record) bool { return rec.Fields["event_list"].IsArray() })
	},
}

func (in *Source) duEEDocument(rec scan.Record) (core.Document, error) {
	d, err := in.takeText(rec, in.textKey(rec, "text"))
	if err != nil {
		return d, err
	}
	if d.Unlabelled, err = in.lacksLabels(rec, "event_list"); err != nil {
		return d, err
	}
	events, err := rec.TakeList("event_list")
	if err != nil {
		return d, err
	}
	marks := make([]mark, len(events))
	for i, event := range events {
		m := mark{line: rec.Line, eventType: event.Get("event_type").Str, text: event.Get("trigger").Str}
		index := event.Get("trigger_start_index")
		start, whole := wholeNumber(index)
		if scan.IsBlank(m.eventType) || scan.IsBlank(m.text) || index.Exists() && !whole {
			return d, rec.Faultf(`event %d needs an "event_type", a "trigger" and its "trigger_start_index"`, i+1)
		}
		if whole {
			m.fragments = []core.Span{{Start: start, End: start + utf8.RuneCountInString(m.text)}}
		}
		if m.arguments, err = in.duEEArguments(rec.Line, d.Text, event.Get("arguments").Array()); err != nil {
			return d, err
		}
		marks[i] = m
	}
	if marks, err = in.findByWords(d.Text, marks); err != nil {
		return d, err
	}
	err = in.place(&d, marks, CodePoints, adviceForRecords)
	return d, err
}

// duEEArguments places an argument with no index where its words stand, if they do so only once.
func (in *Source) duEEArguments(line int, text string, arguments []gjson.Result) (marks []mark, err error) {
	for _, a := range arguments {
		m := mark{line: line, eventType: a.Get("role").Str, text: a.Get("argument").Str}
		if start, whole := wholeNumber(a.Get("argument_start_index")); whole {
			m.fragments = []core.Span{{Start: start, End: start + utf8.RuneCountInString(m.text)}}
		} else if m.fragments = occurrences(text, m.text); len(m.fragments) != 1 {
			err := in.badArgument(line, `the argument %.60q is in its text %d times, and has no "argument_start_index"`,
				m.text, len(m.fragments))
			if err != nil {
				return nil, err
			}
			continue
		}
		marks = append(marks, m)
	}
	return marks, nil
}
