package scan

import (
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

// A Record is a JSON object of a file, or a row of a Parquet file.
type Record struct {
	Path   string
	Line   int // where it starts; in Parquet, the row's number
	Fields map[string]gjson.Result
}

// parseRecord parses text that starts and ends with a brace. The fields share its memory.
func parseRecord(path string, line int, text string) (Record, error) {
	rec := Record{path, line, map[string]gjson.Result{}}
	if !gjson.Valid(text) { // which is several times as fast as encoding/json, but gives no reason
		return rec, notARecord(path, line, fmt.Sprint(json.Unmarshal([]byte(text), new(json.RawMessage))))
	}
	for key, value := range gjson.Parse(text).ForEach {
		if _, twice := rec.Fields[key.Str]; twice {
			return rec, notARecord(path, line, fmt.Sprintf("this one has %.60q twice", key.Str))
		}
		rec.Fields[key.Str] = value
	}
	return rec, nil
}

func notARecord(path string, line int, reason string) error {
	const want = `want one whole JSON object a line, such as {"text": "Two men died."}, or one array of them`
	return core.Faultf(path, line, "%s: %s", want, reason)
}

// Faultf returns a [core.Fault] at the record.
func (r Record) Faultf(format string, args ...any) error {
	return core.Faultf(r.Path, r.Line, format, args...)
}

// Keys returns the names of the fields, sorted.
func (r Record) Keys() []string { return slices.Sorted(maps.Keys(r.Fields)) }

// Has reports whether the record has all the fields, and none of them is null.
func (r Record) Has(keys ...string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return r.Fields[key].Type == gjson.Null })
}

// HasString reports whether a field is a string.
func (r Record) HasString(key string) bool { return r.Fields[key].Type == gjson.String }

// Spelling returns the record's own spelling of a key, whose case and outer spaces may
// differ. If the record has no such field, it returns the key.
func (r Record) Spelling(key string) string {
	if r.Fields[key].Exists() {
		return key
	}
	spelling := ""
	for own := range r.Fields {
		if strings.EqualFold(strings.TrimSpace(own), key) && (spelling == "" || own < spelling) {
			spelling = own
		}
	}
	if spelling == "" {
		return key
	}
	return spelling
}

// Object returns a value within the record as a record. It has no fields unless the value is an object.
func (r Record) Object(value gjson.Result) Record {
	inner := Record{r.Path, r.Line, map[string]gjson.Result{}}
	if value.IsObject() {
		inner.Fields = value.Map()
	}
	return inner
}

// Remove removes a field and returns its value.
func (r Record) Remove(key string) gjson.Result {
	value := r.Fields[key]
	delete(r.Fields, key)
	return value
}

// TakeList removes a field that is a list, null or absent, and returns its items.
func (r Record) TakeList(key string) ([]gjson.Result, error) {
	value := r.Remove(key)
	if value.Type != gjson.Null && !value.IsArray() {
		return nil, r.Faultf("%q: want a list, not %.40s", key, value.Raw)
	}
	return value.Array(), nil
}

var kindNames = map[reflect.Kind]string{
	reflect.String: "a string", reflect.Int: "a whole number", reflect.Float64: "a number",
	reflect.Slice: "a list", reflect.Struct: "an object", reflect.Bool: "true or false",
}

// Take decodes a field, if the record has it, and removes it from the record.
func (r Record) Take(key string, into any) error {
	value := r.Remove(key)
	if !value.Exists() {
		return nil
	}
	if text, ok := into.(*string); ok && value.Type == gjson.String {
		*text = value.Str // a long text is not copied
		return nil
	}
	err := json.Unmarshal([]byte(value.Raw), into)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		field := strings.TrimSuffix(key+"."+strings.ToLower(wrong.Field), ".")
		return r.Faultf("%q: want %s, not this %s", field, kindNames[wrong.Type.Kind()], wrong.Value)
	} else if err != nil {
		return r.Faultf("%q: %v", key, err)
	}
	return nil
}

// Need is like Take, for a field that must be there.
func (r Record) Need(key string, into any) error {
	if !r.Fields[key].Exists() {
		return r.Faultf("the record has no %q; its other fields are %.40q", key, r.Keys())
	} else if !r.Has(key) {
		return r.Faultf("%q is null; give it a value, or remove the record", key)
	}
	return r.Take(key, into)
}

// String returns a text as a JSON value.
func String(text string) gjson.Result {
	var raw strings.Builder
	encoder := json.NewEncoder(&raw)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // every string has a JSON form
	return gjson.Result{Type: gjson.String, Str: text, Raw: strings.TrimSuffix(raw.String(), "\n")}
}
