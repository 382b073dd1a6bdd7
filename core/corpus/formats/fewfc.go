package formats

import (
	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// fewFC has a sentence a record, as the string "content". Of an event's mentions, the one
// whose role is "trigger" is its trigger, and the others are its arguments.
var fewFC = &Format{
	Name:       "fewfc",
	Extensions: recordExtensions,
	Read:       func(in *Source) error { return in.documents(in.fewFCDocument, "id") },
	Matches: func(in *Source) bool {
		return in.anyRecord(func(rec scan.Record) bool {
			events := rec.Fields["events"]
			isEmpty := events.IsArray() && !events.Get("0").Exists() && !rec.Has("text")
			return rec.HasString("content") && in.textKey(rec, "content") == "content" &&
				(isEmpty || events.Get("0.mentions").IsArray())
		})
	},
}

func (in *Source) fewFCDocument(rec scan.Record) (core.Document, error) {
	d, err := in.takeText(rec, in.textKey(rec, "content"))
	if err != nil {
		return d, err
	}
	d.Layout = core.Lines
	if d.Unlabelled, err = in.lacksLabels(rec, "events"); err != nil {
		return d, err
	}
	events, err := rec.TakeList("events")
	if err != nil {
		return d, err
	}
	var marks []mark
	for i, event := range events {
		var trigger mark
		var arguments []mark
		var valid bool
		for _, mention := range event.Get("mentions").Array() {
			m, isWhole := jsonMark(rec.Line, mention.Get("span.0"), mention.Get("span.1"), mention.Get("role"))
			m.text = mention.Get("word").Str
			if m.eventType != "trigger" {
				arguments = append(arguments, m)
				continue
			}
			if valid { // a further trigger of the event
				marks = append(marks, trigger)
			}
			trigger = m.as(event.Get("type").Str)
			if valid = isWhole && !scan.IsBlank(trigger.eventType); !valid {
				break
			}
		}
		if !valid {
			return d, rec.Faultf(`event %d needs a "type", and a mention with the role "trigger" and a "span"`, i+1)
		}
		trigger.arguments = arguments
		marks = append(marks, trigger)
	}
	err = in.place(&d, marks, CodePoints, adviceForRecords)
	return d, err
}
