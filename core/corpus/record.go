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
)

// A record is one JSON object of a file.
type record map[string]json.RawMessage

func parseRecord(text string) (rec record, err error) {
	text = strings.TrimSpace(text)
	data := []byte(text)
	if nesting(text) > MaxDepth {
		return nil, fmt.Errorf("this one is nested more than %d deep", MaxDepth)
	}
	if !gjson.Valid(text) { // which is several times as fast as encoding/json
		return nil, cmp.Or(json.Unmarshal(data, &rec), errors.New("this is not valid JSON"))
	}
	object := gjson.Parse(text)
	if !object.IsObject() {
		return nil, errors.New("this is not an object")
	}
	rec = record{}
	for key, value := range object.ForEach {
		if rec[key.Str] != nil {
			return nil, fmt.Errorf("this one has %.60q twice", key.Str)
		}
		rec[key.Str] = data[value.Index : value.Index+len(value.Raw)]
	}
	return rec, nil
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

// id takes the first of the fields that the record has, a string or a number.
func (rec record) id(keys ...string) (id string, err error) {
	for _, key := range keys {
		var number json.Number
		if raw := rec[key]; raw != nil && raw[0] != '"' && json.Unmarshal(raw, &number) == nil {
			delete(rec, key)
			return number.String(), nil
		} else if raw != nil {
			err = rec.take(key, &id)
			return id, err
		}
	}
	return "", nil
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
		return fmt.Errorf("%q: want %s, not this %s", strings.TrimSuffix(key+"."+strings.ToLower(wrong.Field), "."), want, wrong.Value)
	}
	return err
}

// need is like take, for a field that must be there.
func (rec record) need(key string, into any) error {
	if string(rec[key]) == "null" {
		return fmt.Errorf("%q is null; give it a value, or remove the record", key)
	} else if rec[key] == nil {
		return fmt.Errorf("the record has no %q; its other fields are %.40q", key, slices.Sorted(maps.Keys(rec)))
	}
	return rec.take(key, into)
}
