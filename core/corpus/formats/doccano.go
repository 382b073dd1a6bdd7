package formats

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// doccano has a document a record, with spans as [start, end, type] or, in a project with
// relations, as objects. They store no text, and count UTF-16 units, as the browser does.
var doccano = &Format{
	Name:       "doccano",
	Extensions: recordExtensions,
	Read: func(in *Source) error {
		key := in.doccanoKey()
		return in.documents(func(rec scan.Record) (core.Document, error) { return in.doccanoDocument(rec, key) }, "id")
	},
	evidence: doccanoEvidence,
	write:    writeDoccano,
	keeps:    keepsIDs | keepsEmpty | keepsText | keepsSpacing | keepsExtra,
}

// unitKey is written beside a text in which the units differ. doccano keeps it as metadata.
const unitKey = "offset_unit"

func (in *Source) doccanoKeys() []string {
	if in.options.LabelColumn != "" {
		return []string{in.options.LabelColumn}
	}
	return []string{"label", "labels", "entities"}
}

// doccanoKey returns the field that has spans in the first records or, failing that, is a list.
func (in *Source) doccanoKey() string {
	for _, test := range []func(gjson.Result) bool{hasDoccanoSpans, gjson.Result.IsArray} {
		for _, key := range in.doccanoKeys() {
			if in.anyRecord(func(rec scan.Record) bool { return test(rec.Fields[key]) }) {
				return key
			}
		}
	}
	return in.doccanoKeys()[0]
}

func hasDoccanoSpans(list gjson.Result) bool {
	first := list.Get("0")
	return list.IsArray() && (isSpanTriple(first) || first.Get("start_offset").Exists() && first.Get("label").Exists())
}

func doccanoEvidence(in *Source) Evidence {
	key := in.doccanoKey()
	if in.anyWithText(func(rec scan.Record) bool { return hasDoccanoSpans(rec.Fields[key]) }) {
		return Shape
	}
	// With no span in sight, an empty list will do, unless others show that the labels are of whole texts.
	isEmpty := func(rec scan.Record) bool { return rec.Fields[key].IsArray() && !rec.Fields[key].Get("0").Exists() }
	isOther := func(rec scan.Record) bool {
		return rec.Has(key) && !isEmpty(rec) || rec.Has("spans") || rec.Has("tokens")
	}
	return when(key != "entities" && in.anyWithText(isEmpty) && !in.anyRecord(isOther) && !in.options.ToTag ||
		in.anyWithText(func(rec scan.Record) bool { return isEmpty(rec) && rec.Has("entities", "relations") }), Shape)
}

func (in *Source) doccanoDocument(rec scan.Record, key string) (core.Document, error) {
	d, err := in.takeText(rec, in.textKey(rec, "text"))
	if err != nil {
		return d, err
	}
	if d.Unlabelled, err = in.lacksLabels(rec, key); err != nil {
		return d, err
	}
	items, err := rec.TakeList(key)
	if err != nil {
		return d, err
	}
	marks := make([]mark, len(items))
	ids := make([]string, len(items))
	for i, item := range items {
		ids[i] = item.Get("id").String()
		var valid bool
		if item.IsArray() {
			marks[i], valid = jsonMark(rec.Line, item.Get("0"), item.Get("1"), item.Get("2"))
		} else {
			marks[i], valid = takeSpan(rec.Object(item), "start_offset", "end_offset", "label")
		}
		if !valid {
			return d, rec.Faultf("%q: want spans such as [8, 12, \"Die\"], not %.60s; "+
				"to take the texts as unlabelled, use --format jsonl", key, item.Raw)
		}
	}
	var relations []relation
	for _, r := range rec.Remove("relations").Array() {
		relations = append(relations, relation{r.Get("from_id").String(), r.Get("to_id").String(), r.Get("type").Str})
	}
	if err := in.relate(rec.Line, marks, ids, nil, relations); err != nil {
		return d, err
	}
	declared := rec.Fields[unitKey].Str == string(UTF16)
	if declared {
		rec.Remove(unitKey)
	}
	if !declared && in.options.Offsets == "" && !in.options.ToTag && fitOnlyCodePoints(marks, d.Text) {
		return d, rec.Faultf("doccano's offsets count UTF-16 units, but these fit the words only as code points, "+
			"as imported spans do; choose with --offsets %s or --offsets %s", CodePoints, UTF16)
	}
	err = in.place(&d, marks, UTF16, "the end of a span is excluded")
	return d, err
}

// fitOnlyCodePoints reports whether marks select whole words as code points, and not as UTF-16 units.
func fitOnlyCodePoints(marks []mark, text string) bool {
	r := newRuler(text)
	fit := func(unit Unit) bool {
		return !slices.ContainsFunc(marks, func(m mark) bool {
			t, problem := r.trigger(m, unit)
			return problem != "" || r.splitsWord(t.Start) || r.splitsWord(t.End)
		})
	}
	return r.hasWide() && fit(CodePoints) && !fit(UTF16)
}

func writeDoccano(out *Output, d core.Document) error {
	line := out.object()
	line.idAndText(d)
	if !d.Unlabelled {
		text := newRuler(d.Text)
		spans := make([][3]any, len(d.Triggers))
		for i, t := range d.Triggers {
			spans[i] = [3]any{text.toUTF16(t.Start), text.toUTF16(t.End), t.Type}
		}
		line.field("label", spans)
		if text.hasWide() {
			line.field(unitKey, UTF16)
		}
	}
	line.further(d, "label")
	line.endLine()
	return nil
}
