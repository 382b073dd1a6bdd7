package formats

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// jsonLines is Evoke's own format: a document a line. It also reads any records of texts.
var jsonLines = &Format{
	Name:       "jsonl",
	Extensions: recordExtensions,
	Read:       readJSONL,
	evidence:   jsonLinesEvidence,
	write:      writeJSONL,
	keeps:      ^0,
}

// layoutKey holds a document's [core.Layout].
const layoutKey = "text_layout"

func readJSONL(in *Source) error {
	in.strictArguments = true
	return in.documents(in.jsonDocument, "id")
}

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
		if marks[i], err = in.takeTrigger(rec.Object(item), i+1); err != nil {
			return d, err
		}
	}
	if err := cmp.Or(in.place(&d, marks, CodePoints, adviceForRecords), takeLayout(rec, &d)); err != nil {
		return d, err
	}
	err = takeWords(rec, &d)
	return d, err
}

const spanFields = `and whole numbers for "start" and "end"; any "text" is a string, and any "score" a number`

func (in *Source) takeTrigger(trigger scan.Record, number int) (mark, error) {
	arguments := trigger.Remove(trigger.Spelling("arguments"))
	attributes := trigger.Remove(trigger.Spelling("attributes"))
	m, valid := takeSpan(trigger, "start", "end", "type")
	if !valid {
		return m, trigger.Faultf(`trigger %d needs a "type", %s`, number, spanFields)
	}
	if in.options.ToTag { // the model will replace them
		return m, nil
	}
	const orRename = "; if the field is your own, rename it"
	for i, item := range arguments.Array() {
		a, valid := takeSpan(trigger.Object(item), "start", "end", "role")
		if !valid {
			return m, trigger.Faultf(`argument %d of trigger %d needs a "role", %s%s`,
				i+1, number, spanFields, orRename)
		}
		m.arguments = append(m.arguments, a)
	}
	isEmptyList := attributes.IsArray() && len(attributes.Array()) == 0 // as Parquet may give an empty map
	if attributes.Exists() && !isEmptyList && json.Unmarshal([]byte(attributes.Raw), &m.attributes) != nil {
		return m, trigger.Faultf(`the "attributes" of trigger %d must be an object of strings and booleans, `+
			`such as {"negated": true}, not %.60s%s`, number, attributes.Raw, orRename)
	}
	return m, nil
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
		line.list("triggers", len(d.Triggers), func(i int) { writeTrigger(out, d.Triggers[i]) })
	}
	if d.Layout != core.Prose {
		line.field(layoutKey, d.Layout)
	}
	writeWords(line, d)
	line.further(d)
	line.endLine()
	return nil
}

func writeTrigger(out *Output, t core.Trigger) {
	trigger := out.span(t.Start, t.End, t.Text)
	trigger.field("type", t.Type)
	trigger.scoreAndFurther(t.Score, "")
	if len(t.Arguments) > 0 {
		trigger.list("arguments", len(t.Arguments), func(i int) {
			a := t.Arguments[i]
			argument := out.span(a.Start, a.End, a.Text)
			argument.field("role", a.Role)
			argument.scoreAndFurther(a.Score, a.Extra)
			argument.end()
		})
	}
	if len(t.Attributes) > 0 {
		trigger.field("attributes", t.Attributes)
	}
	trigger.keys["arguments"], trigger.keys["attributes"] = true, true // so that no further field poses as these
	trigger.scoreAndFurther(0, t.Extra)
	trigger.end()
}

// span begins the object of a trigger or an argument.
func (o *Output) span(start, end int, text string) object {
	span := o.object()
	span.field("start", start)
	span.field("end", end)
	span.field("text", text)
	return span
}
