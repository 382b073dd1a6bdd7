package formats

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// phee has a sentence a record. The first item of each event is its trigger:
// [first token, last token, type].
var phee = &Format{
	Name:       "phee",
	Extensions: recordExtensions,
	Read:       func(in *Source) error { return in.documents(in.pheeDocument, "id") },
	Matches: func(in *Source) bool {
		return in.anyRecord(func(rec scan.Record) bool { return rec.Fields["sentence"].IsArray() && rec.Has("event") })
	},
}

func (in *Source) pheeDocument(rec scan.Record) (core.Document, error) {
	var tokens []string
	var start int
	if err := cmp.Or(rec.Need("sentence", &tokens), rec.Take("s_start", &start)); err != nil {
		return core.Document{}, err
	}
	var j joiner
	var err error
	if j.unlabelled, err = in.lacksLabels(rec, "event"); err != nil {
		return core.Document{}, err
	}
	events, err := rec.TakeList("event")
	if err != nil {
		return core.Document{}, err
	}
	err = in.addListedEvents(rec, &j, j.sentences(tokens), events, start)
	return j.document(""), err
}

// addListedEvents adds events that are lists of a trigger and its arguments, with indices that count
// from start. A trigger is [token, type] or [first, last, type], and an argument [first, last, role].
// A prediction may have scores after that.
func (in *Source) addListedEvents(rec scan.Record, j *joiner, p passage, events []gjson.Result, start int) error {
	for _, event := range events {
		items := event.Get("0").Array()
		if len(items) > 1 && items[1].Type == gjson.String {
			items = append([]gjson.Result{items[0]}, items...)
		}
		if len(items) < 3 {
			return rec.Faultf("an event must start with its trigger: [token, type] or [first token, last token, type]")
		}
		e, err := inclusiveEvent(rec, items[0], items[1], items[2], start)
		if err != nil {
			return err
		}
		for _, a := range event.Array()[1:] {
			e.arguments = append(e.arguments, tokenArgument{inclusive(a.Get("0"), a.Get("1"), start), a.Get("2").Str})
		}
		if err := in.addEvent(rec.Line, j, p, e); err != nil {
			return err
		}
	}
	return nil
}

// inclusive returns a mention by its first and last token, counted from start. It is zero unless they are whole.
func inclusive(first, last gjson.Result, start int) mention {
	from, wholeFirst := wholeNumber(first)
	to, wholeLast := wholeNumber(last)
	if !wholeFirst || !wholeLast {
		return mention{}
	}
	return mention{Start: new(from - start), End: new(to - start + 1)}
}

func inclusiveEvent(rec scan.Record, first, last, name gjson.Result, start int) (tokenEvent, error) {
	e := tokenEvent{mention: inclusive(first, last, start), eventType: name.Str}
	if e.Start == nil || scan.IsBlank(e.eventType) {
		return e, rec.Faultf("a trigger needs whole numbers for its first and last token, and a type; "+
			"not %.20s, %.20s and %.40s", first.Raw, last.Raw, name.Raw)
	}
	return e, nil
}
