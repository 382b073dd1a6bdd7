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
// from start. A trigger is [token, type] or [first, last, type]; a prediction may have scores after that.
func (in *Source) addListedEvents(rec scan.Record, j *joiner, p passage, events []gjson.Result, start int) error {
	for _, event := range events {
		items := event.Get("0").Array()
		if len(items) > 1 && items[1].Type == gjson.String {
			items = append([]gjson.Result{items[0]}, items...)
		}
		if len(items) < 3 {
			return rec.Faultf("an event must start with its trigger: [token, type] or [first token, last token, type]")
		}
		if err := in.addInclusive(rec, j, p, items[0], items[1], items[2], start); err != nil {
			return err
		}
		in.dropFromRecord(len(event.Array())-1, droppedArguments)
	}
	return nil
}

// addInclusive adds a trigger by its first and last token, counted from start.
func (in *Source) addInclusive(rec scan.Record, j *joiner, p passage, first, last, name gjson.Result, start int) error {
	m, valid := jsonMark(rec.Line, first, last, name)
	if !valid {
		return rec.Faultf("a trigger needs whole numbers for its first and last token, and a type; "+
			"not %.20s, %.20s and %.40s", first.Raw, last.Raw, name.Raw)
	}
	tokens := mention{Start: new(m.fragments[0].Start - start), End: new(m.fragments[0].End - start + 1)}
	return in.addMention(rec.Line, j, p, tokens, name.Str)
}
