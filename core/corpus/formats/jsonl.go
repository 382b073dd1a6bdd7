package formats

import (
	"cmp"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// jsonLines is Evoke's own format: a document a line. It also reads any records of texts.
var jsonLines = &Format{
	Name:       "jsonl",
	Extensions: recordExtensions,
	Read:       func(in *Source) error { return in.documents(in.jsonDocument, "id") },
	evidence:   jsonLinesEvidence,
	write:      writeJSONL,
	keeps:      ^0,
}

// layoutKey holds a document's [core.Layout].
const layoutKey = "text_layout"

func jsonLinesEvidence(in *Source) Evidence {
	if in.anyWithText(func(rec scan.Record) bool { return rec.Fields[rec.Spelling("triggers")].IsArray() }) {
		return Signature
	}
	return when(in.anyRecord(func(rec scan.Record) bool { return rec.Fields[in.textKey(rec, "text")].Exists() }), Texts)
}

func (in *Source) jsonDocument(rec scan.Record) (core.Document, error) {
	d, err := in.takeText(rec, in.textKey(rec, "text"))
	if err != nil {
		return d, err
	}
	key := rec.Spelling("triggers")
	if d.Unlabelled, err = in.lacksLabels(rec, key); err != nil {
		return d, err
	}
	items, err := rec.TakeList(key)
	if err != nil {
		return d, err
	}
	marks := make([]mark, len(items))
	for i, item := range items {
		var valid bool
		if marks[i], valid = takeSpan(rec.Object(item), "start", "end", "type"); !valid {
			return d, rec.Faultf(`trigger %d needs a "type", and whole numbers for "start" and "end"; `+
				`any "text" is a string, and any "score" a number`, i+1)
		}
	}
	if err := cmp.Or(in.place(&d, marks, CodePoints, adviceForRecords), takeLayout(rec, &d)); err != nil {
		return d, err
	}
	err = takeWords(rec, &d)
	return d, err
}

// takeSpan makes a mark of an object with those keys, and perhaps "text" and "score". Its other
// fields are the trigger's own. It reports whether the values are valid.
func takeSpan(span scan.Record, startKey, endKey, typeKey string) (mark, bool) {
	take := func(key string) gjson.Result { return span.Remove(span.Spelling(key)) }
	m, valid := jsonMark(span.Line, take(startKey), take(endKey), take(typeKey))
	text, score := take("text"), take("score")
	m.text, m.score = text.Str, score.Num
	m.extra = objectOf(span)
	valid = valid && (text.Type == gjson.String || text.Type == gjson.Null)
	return m, valid && (score.Type == gjson.Number || score.Type == gjson.Null)
}

func takeLayout(rec scan.Record, d *core.Document) error {
	if err := rec.Take(layoutKey, &d.Layout); err != nil {
		return err
	}
	if layouts := []core.Layout{core.Prose, core.Lines, core.HTML, core.Markdown}; !slices.Contains(layouts, d.Layout) {
		return rec.Faultf("%q is %.40q; want one of %q", layoutKey, d.Layout, layouts[1:])
	}
	return nil
}

func writeJSONL(out *Output, d core.Document) error {
	line := out.object()
	line.idAndText(d)
	if !d.Unlabelled {
		line.list("triggers", len(d.Triggers), func(i int) {
			t := d.Triggers[i]
			trigger := out.object()
			trigger.field("start", t.Start)
			trigger.field("end", t.End)
			trigger.field("text", t.Text)
			trigger.field("type", t.Type)
			trigger.scoreAndFurther(t)
			trigger.end()
		})
	}
	if d.Layout != core.Prose {
		line.field(layoutKey, d.Layout)
	}
	writeWords(line, d)
	line.further(d)
	line.endLine()
	return nil
}
