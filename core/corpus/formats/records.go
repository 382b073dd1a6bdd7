package formats

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// This file has what the formats share whose files are JSON or Parquet records.

var recordExtensions = []string{".json", ".jsonl", ".ndjson", ".jsonlines", ".parquet"}

// sample returns the file's first records. A bad one among them is reported when it is read.
func (in *Source) sample() []scan.Record {
	records, _ := in.Sample()
	return records
}

// anyRecord reports whether any of the first records passes a test.
func (in *Source) anyRecord(test func(scan.Record) bool) bool {
	return slices.ContainsFunc(in.sample(), test)
}

// hasTokenized reports whether any of the first records has all the keys of a format whose text
// is made of tokens. If the user has named a field of texts, no such format applies.
func (in *Source) hasTokenized(keys ...string) bool {
	return in.anyRecord(func(rec scan.Record) bool { return rec.Has(keys...) && !rec.HasString(in.options.Column) })
}

// textKey returns the key of a record's text: the one that the user named, or else the usual one.
func (in *Source) textKey(rec scan.Record, usual string) string {
	return rec.Spelling(cmp.Or(in.options.Column, usual))
}

// anyWithText is like anyRecord, among the records that have a text.
func (in *Source) anyWithText(test func(scan.Record) bool) bool {
	return in.anyRecord(func(rec scan.Record) bool { return rec.HasString(in.textKey(rec, "text")) && test(rec) })
}

// takeText begins a document with a record's text. A null text is an empty one.
func (in *Source) takeText(rec scan.Record, key string) (d core.Document, err error) {
	switch {
	case !rec.Fields[key].Exists():
		return d, rec.Faultf("the record has no %q; its fields are %.40q; %s", key, rec.Keys(), suggestField(rec))
	case rec.Has(key):
		err = rec.Take(key, &d.Text)
	default:
		in.remark(rec.Line, "the text is null; the record is passed on with no triggers")
		setExtra(&d, "text", rec.Remove(key))
	}
	return d, err
}

// suggestField names the flag that reads a record's longest string as its text.
func suggestField(rec scan.Record) string {
	best, longest := "NAME", 0
	for _, key := range rec.Keys() {
		if words := strings.Count(rec.Fields[key].Str, " ") + 1; rec.HasString(key) && words > longest {
			best, longest = key, words
		}
	}
	return "name the field of the texts, such as " + flag("--column", best)
}

// flag spells a flag and its value as they are typed.
func flag(name, value string) string {
	if strings.ContainsAny(value, " \t\n\"'$&;|<>()#") {
		return fmt.Sprintf("%s %.60q", name, value)
	}
	return fmt.Sprintf("%s %.60s", name, value)
}

// takeID returns the first of the fields that the record has, or the one that the user
// named. The latter also stays among the record's fields, unless it is "id".
func (in *Source) takeID(rec scan.Record, keys ...string) (gjson.Result, error) {
	named := in.options.IDColumn
	if named != "" {
		keys = []string{named}
	}
	for _, key := range keys {
		key = rec.Spelling(key)
		id := rec.Fields[key]
		if !id.Exists() {
			continue
		}
		if id.IsArray() || id.IsObject() || id.IsBool() {
			return id, rec.Faultf("%q: want a string or a number, not %.40s; or name another field with --id-column",
				key, id.Raw)
		}
		if named == "" || key == "id" {
			rec.Remove(key)
		}
		return id, nil
	}
	if named != "" {
		return gjson.Result{}, rec.Faultf("--id-column is %q, but the record's fields are %.40q", named, rec.Keys())
	}
	return gjson.Result{}, nil
}

// idText returns an id as a string. A number keeps its spelling.
func idText(id gjson.Result) string {
	if id.Type == gjson.Number {
		return strings.Clone(id.Raw)
	}
	return strings.Clone(id.Str)
}

// A converter makes a document of a record, and removes the fields that it has read.
type converter func(rec scan.Record) (core.Document, error)

// documents emits a document for each record. The first of the keys that a record has
// gives its id; with none, it is named for its file and its number.
func (in *Source) documents(convert converter, idKeys ...string) error {
	count := 0
	return in.Records(func(rec scan.Record) error {
		count++
		return in.emitRecord(rec, count, convert, idKeys...)
	})
}

func (in *Source) emitRecord(rec scan.Record, number int, convert converter, idKeys ...string) error {
	id, err := in.takeID(rec, idKeys...)
	if err != nil {
		return err
	}
	var whole map[string]gjson.Result
	if in.options.ToTag {
		whole = maps.Clone(rec.Fields)
	}
	d, err := convert(rec)
	if errors.Is(err, errLeftOut) {
		return nil
	} else if err != nil {
		return err
	}
	for key, value := range whole { // the labels and tokens
		if value.Type == gjson.JSON && !isReserved(key) {
			rec.Fields[key] = value
		}
	}
	d.ID = cmp.Or(d.ID, idText(id), in.numberedID(number))
	if id.Type == gjson.Number && id.Raw == d.ID {
		setExtra(&d, "id", id)
	}
	keepFields(&d, rec)
	return in.Emit(d)
}

// dropFromRecord is like drop, for what stays in a record's fields if it is to be tagged.
func (in *Source) dropFromRecord(n int, what string) {
	if !in.options.ToTag {
		in.drop(n, what)
	}
}

// isReserved reports whether a key means something in jsonl.
func isReserved(key string) bool {
	switch strings.ToLower(strings.TrimSpace(key)) {
	case "id", "text", "triggers", wordsKey, partialKey, layoutKey:
		return true
	}
	return false
}

// keepFields puts a record's fields into a document's Extra. A reserved key gets a number.
func keepFields(d *core.Document, rec scan.Record) {
	for key, value := range rec.Fields {
		name := key
		for n := 1; isReserved(name) || name != key && rec.Fields[name].Exists(); n++ {
			name = fmt.Sprintf("%s_%d", key, n)
		}
		setExtra(d, name, value)
	}
}

func setExtra(d *core.Document, key string, value gjson.Result) {
	if d.Extra == nil {
		d.Extra = map[string]json.RawMessage{}
	}
	d.Extra[key] = json.RawMessage(value.Raw)
}

// objectOf returns a record's fields as a JSON object, or "" if it has none.
func objectOf(rec scan.Record) string {
	if len(rec.Fields) == 0 {
		return ""
	}
	var members []string
	for _, key := range rec.Keys() {
		members = append(members, scan.String(key).Raw+":"+rec.Fields[key].Get("@ugly").Raw)
	}
	return "{" + strings.Join(members, ",") + "}"
}
