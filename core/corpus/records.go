package corpus

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/evoke-nlp/evoke/core"
)

// A record is one object of a file of JSON lines.
type record map[string]json.RawMessage

func (rec *record) parse(line string) error {
	line = strings.TrimSpace(line)
	data := []byte(line)
	if nesting(line) > maxDepth {
		return fmt.Errorf("this one is nested more than %d deep", maxDepth)
	}
	if !gjson.Valid(line) { // which is several times as fast as encoding/json
		return cmp.Or(json.Unmarshal(data, rec), errors.New("this is not valid JSON"))
	}
	object := gjson.Parse(line)
	if !object.IsObject() {
		return errors.New("this is not an object")
	}
	*rec = record{}
	for key, value := range object.ForEach {
		(*rec)[key.Str] = data[value.Index : value.Index+len(value.Raw)]
	}
	return nil
}

// nesting returns how deep the brackets outside strings go.
func nesting(line string) (deepest int) {
	for i, depth, quoted := 0, 0, false; i < len(line); i++ {
		switch c := line[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case !quoted && (c == '[' || c == '{'):
			depth++
			deepest = max(deepest, depth)
		case !quoted && (c == ']' || c == '}'):
			depth--
		}
	}
	return deepest
}

// firstRecordHas reports whether the file's first line is an object with all the keys.
func firstRecordHas(in *source, keys ...string) bool {
	var rec record
	first := in.peek(1)
	if len(first) == 0 || !strings.HasPrefix(first[0], "{") || json.Unmarshal([]byte(first[0]), &rec) != nil {
		return false
	}
	return !slices.ContainsFunc(keys, func(key string) bool { return rec[key] == nil })
}

// readRecords emits the document that convert makes of each line. One with no id is
// named for its file and line.
func readRecords(r *reading, in *source, convert func(record) (core.Document, error)) error {
	return in.lines(func(number int, line string) error {
		if strings.TrimSpace(line) == "" {
			return nil
		}
		var rec record
		if err := rec.parse(line); err != nil {
			return core.Faultf(in.path, number, `want one whole JSON object a line, such as {"text": "Two men died."}: %v`, err)
		}
		id, err := rec.id()
		if err != nil {
			return core.Faultf(in.path, number, "%v", err)
		}
		doc, err := convert(rec)
		if err != nil {
			return core.Faultf(in.path, number, "%v", err)
		}
		if doc.ID = id; id == "" {
			doc.ID = fmt.Sprintf("%s-%d", stem(in.path), number)
		}
		return r.emit(doc)
	})
}

// id takes the record's id, a string or a number.
func (rec record) id() (string, error) {
	var number json.Number
	if json.Unmarshal(rec["id"], &number) == nil {
		delete(rec, "id")
		return number.String(), nil
	}
	var id string
	return id, rec.take("id", &id)
}

// take decodes a field, if the record has it, and removes it from the record.
func (rec record) take(key string, into any) error {
	raw, ok := rec[key]
	if !ok {
		return nil
	}
	delete(rec, key)
	err := json.Unmarshal(raw, into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		want := map[reflect.Kind]string{
			reflect.String: "a string", reflect.Int: "a whole number", reflect.Float64: "a number",
			reflect.Slice: "a list", reflect.Struct: "an object",
		}[wrong.Type.Kind()]
		return fmt.Errorf("%q: want %s, not this %s", strings.TrimSuffix(key+"."+wrong.Field, "."), want, wrong.Value)
	}
	return err
}

// need is like take, for a field that must be there.
func (rec record) need(key string, into any) error {
	if raw := rec[key]; raw == nil || string(raw) == "null" {
		return fmt.Errorf("the record has no %q; its other fields are %.40q", key, slices.Sorted(maps.Keys(rec)))
	}
	return rec.take(key, into)
}
