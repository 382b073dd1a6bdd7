package corpus

import (
	"cmp"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// untyped is the type of a trigger whose label names none.
const untyped = "EVENT"

// A tag is a word's label in a column file. The zero value is outside any trigger.
type tag struct {
	eventType    string
	begins, ends bool
}

func isOutside(label string) bool { return slices.Contains([]string{"O", "o", "0", "_", "-"}, label) }

// cutPrefix splits a label of the B-I-O, BIOES or BILOU kind into its letter, in
// upper case, and its type. The letter is 0 if the label is of no such kind.
func cutPrefix(label string, separator byte) (letter byte, eventType string) {
	at := strings.IndexByte("BIESLUbieslu", label[0])
	if at < 0 || len(label) > 1 && label[1] != separator {
		return 0, ""
	}
	return "BIESLU"[at%6], cmp.Or(label[min(2, len(label)):], untyped)
}

// labelScheme works out from all of a file's labels how to read each. They have
// prefixes with hyphens (B-Die), prefixes with underscores (B_I_ACTION), or none, and
// then each labelled word is a trigger. I_STATE alone is a type: it takes a B_ to
// make the underscore a separator.
func labelScheme(path string, rows []row) (func(label string) tag, error) {
	rows = slices.DeleteFunc(rows, func(r row) bool { return isOutside(r.label()) })
	for _, r := range rows {
		if r.label() == "" {
			return nil, core.Faultf(path, r.line, "the word has no label; use O for a word that is no trigger")
		}
	}
	for _, scheme := range []struct {
		separator byte
		proof     string // the letters that no plain type starts with
	}{{'-', "BIS"}, {'_', "BS"}} {
		proof := slices.IndexFunc(rows, func(r row) bool {
			letter, _ := cutPrefix(r.label(), scheme.separator)
			return strings.IndexByte(scheme.proof, letter) >= 0
		})
		if proof < 0 {
			continue
		}
		for _, r := range rows {
			if letter, _ := cutPrefix(r.label(), scheme.separator); letter == 0 {
				return nil, core.Faultf(path, r.line, "the label %.60q has no prefix, but %q on line %d has; give a prefix such as B%c to all labels but O, or to none",
					r.label(), rows[proof].label(), rows[proof].line, scheme.separator)
			}
		}
		return func(label string) tag {
			if isOutside(label) {
				return tag{}
			}
			letter, eventType := cutPrefix(label, scheme.separator)
			return tag{eventType, strings.IndexByte("BSU", letter) >= 0, strings.IndexByte("ESLU", letter) >= 0}
		}, nil
	}
	return func(label string) tag {
		if isOutside(label) {
			return tag{}
		}
		return tag{label, true, true}
	}, nil
}

// addTagged adds a sentence with the triggers that its tags mark.
func addTagged(j *joiner, tokens []string, tags []tag) {
	spans := j.sentence(tokens)
	for i := 0; i < len(tags); i++ {
		first := i
		if tags[i].eventType == "" {
			continue
		}
		for i+1 < len(tags) && !tags[i].ends && !tags[i+1].begins && tags[i+1].eventType == tags[i].eventType {
			i++
		}
		j.trigger(spans[first], spans[i], tags[i].eventType)
	}
}
