package formats

import (
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// lacksLabels reports whether a record is without the field of its format's labels. That is
// an error if labels are needed, or if another of its fields looks like labels.
func (in *Source) lacksLabels(rec scan.Record, key string) (bool, error) {
	if rec.Has(key) {
		return false, nil
	}
	if !in.options.passesLabelsThrough() {
		for _, other := range rec.Keys() {
			if looksLikeLabels(other, rec.Fields[other]) {
				return true, rec.Faultf("the field %.60q looks like labels, but they would not be read: "+
					"the record has no %q; choose the format with --format, or use --format jsonl "+
					"to take the texts as unlabelled", other, key)
			}
		}
	}
	if in.options.Labelled {
		return true, rec.Faultf("the record has no %q, so it is unlabelled; its other fields are %.40q; "+
			"give a text with no events %[1]q: []", key, rec.Keys())
	}
	return true, nil
}

var (
	triggerKey = regexp.MustCompile(`(?i)^(event[_ -]?)?triggers?([_ -]?(words?|text|spans?))?$`)
	offsetKey  = regexp.MustCompile(`(?i)start|begin|offset|span|position`)
	typeKey    = regexp.MustCompile(`(?i)type|label|tag|class|category`)
)

// looksLikeLabels reports whether a field names triggers, or holds typed spans or B-I-O tags.
func looksLikeLabels(key string, value gjson.Result) bool {
	const deepest = 5
	return holdsLabels(key, value, deepest)
}

func holdsLabels(key string, value gjson.Result, depth int) bool {
	switch {
	case triggerKey.MatchString(key) && (value.Str != "" || value.IsObject() || value.Get("0").Exists()):
		return true
	case depth == 0 || value.Type != gjson.JSON:
		return false
	case value.IsObject():
		placed, typed := false, false
		for name, item := range value.ForEach {
			if holdsLabels(name.Str, item, depth-1) {
				return true
			}
			isOffset := item.Type == gjson.Number || item.IsArray()
			placed = placed || isOffset && offsetKey.MatchString(name.Str)
			typed = typed || name.Str == "label" || item.Type != gjson.Number && typeKey.MatchString(name.Str)
		}
		return placed && typed
	}
	items := value.Array()
	holds := func(item gjson.Result) bool { return holdsLabels("", item, depth-1) }
	return isSpanTriple(value) || areTags(items) || slices.ContainsFunc(items, holds)
}

// isSpanTriple reports whether a value is [start, end, type].
func isSpanTriple(value gjson.Result) bool {
	return value.IsArray() && value.Get("0").Type == gjson.Number && value.Get("1").Type == gjson.Number &&
		value.Get("2").Type == gjson.String
}

// areTags reports whether at least half of several items are O or B-I-O tags.
func areTags(items []gjson.Result) bool {
	tags := 0
	for _, item := range items {
		if isTag(item.Str) {
			tags++
		}
	}
	return len(items) > 1 && 2*tags >= len(items)
}
