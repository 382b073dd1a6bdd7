package core

import (
	"cmp"
	"fmt"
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

// Encode sets the Labels of a document's sentences from its triggers, and returns
// the triggers that labels cannot express: those of another type, those whose edges
// are not the edges of words of one sentence, and those that overlap a labelled one.
// Of overlapping triggers the earliest wins, then the longest, then the first by type.
func (ts Types) Encode(sentences []Sentence, triggers []Trigger) (lost []Trigger) {
	type place struct{ sentence, word int }
	starts, ends := map[int]place{}, map[int]place{}
	for s := range sentences {
		sentences[s].Labels = make([]Label, len(sentences[s].Tokens))
		for w, token := range sentences[s].Tokens {
			starts[token.Start], ends[token.End] = place{s, w}, place{s, w}
		}
	}
	reached := 0
	for _, t := range slices.SortedFunc(slices.Values(triggers), func(a, b Trigger) int {
		return cmp.Or(a.Start-b.Start, b.End-a.End, cmp.Compare(a.Type, b.Type))
	}) {
		first, starting := starts[t.Start]
		last, ending := ends[t.End]
		index, known := slices.BinarySearch(ts, t.Type)
		if !starting || !ending || !known || first.sentence != last.sentence || last.word < first.word || t.Start < reached {
			lost = append(lost, t)
			continue
		}
		reached = t.End
		labels := sentences[first.sentence].Labels
		labels[first.word] = Begin(index + 1)
		for w := first.word + 1; w <= last.word; w++ {
			labels[w] = Inside(index + 1)
		}
	}
	return lost
}

// A Prediction is a word's label, with the confidence in it from 0 to 1.
type Prediction struct {
	Label Label   `json:"label"`
	Score float32 `json:"score"`
}

// Check reports how the predictions fail to be those of so many words.
func (ts Types) Check(predictions []Prediction, words int) error {
	if len(predictions) != words {
		return fmt.Errorf("it labelled %d words of %d", len(predictions), words)
	}
	for _, p := range predictions {
		if valid := p.Label >= 0 && int(p.Label) < ts.Labels() && p.Score >= 0 && p.Score <= 1; !valid {
			return fmt.Errorf("it gave label %d with score %v; labels run from 0 to %d, and scores from 0 to 1", p.Label, p.Score, ts.Labels()-1)
		}
	}
	return nil
}

// Decode turns the predictions for a sentence's words into triggers, without their
// Text. An I label that continues nothing starts a trigger. A trigger's score is
// the lowest among its words.
func (ts Types) Decode(tokens []Token, predictions []Prediction) []Trigger {
	var triggers []Trigger
	previous := Outside
	for i, p := range predictions {
		switch {
		case p.Label.Continues() && p.Label.MayFollow(previous):
			open := &triggers[len(triggers)-1]
			open.End, open.Score = tokens[i].End, min(open.Score, float64(p.Score))
		case p.Label != Outside:
			triggers = append(triggers, Trigger{
				Start: tokens[i].Start, End: tokens[i].End, Type: ts[p.Label.Type()-1], Score: float64(p.Score),
			})
		}
		previous = p.Label
	}
	return triggers
}
