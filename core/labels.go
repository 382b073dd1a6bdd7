package core

import (
	"maps"
	"slices"
)

// A Label is a word's B-I-O label. With the event types numbered from 1, type t has
// the labels 2t-1 (it begins a trigger) and 2t (it continues one); 0 is [Outside].
type Label int32

// Outside labels a word that is in no trigger.
const Outside Label = 0

// Begin returns the label of the first word of a trigger of type t, counted from 1.
func Begin(t int) Label { return Label(2*t - 1) }

// Inside returns the label of the later words of a trigger of type t, counted from 1.
func Inside(t int) Label { return Label(2 * t) }

// Type returns the label's event type, counted from 1, or 0 for Other.
func (l Label) Type() int { return (int(l) + 1) / 2 }

// Continues reports whether l is an I label.
func (l Label) Continues() bool { return l != Outside && l%2 == 0 }

// MayFollow reports whether l can come after previous. At the start of a sentence,
// previous is [Outside].
func (l Label) MayFollow(previous Label) bool { return !l.Continues() || l.Type() == previous.Type() }

// Types lists a model's event types in order of name. Type t is at index t-1.
type Types []string

// TypesOf returns the types of the documents' triggers.
func TypesOf(docs []Document) Types {
	seen := map[string]bool{}
	for _, d := range docs {
		for _, t := range d.Triggers {
			seen[t.Type] = true
		}
	}
	return slices.Sorted(maps.Keys(seen))
}

// Labels returns how many labels there are, Outside included.
func (ts Types) Labels() int { return 2*len(ts) + 1 }

// Name spells a label: "O", "B-Die" or "I-Die".
func (ts Types) Name(l Label) string {
	switch {
	case l == Outside:
		return "O"
	case l.Continues():
		return "I-" + ts[l.Type()-1]
	}
	return "B-" + ts[l.Type()-1]
}
