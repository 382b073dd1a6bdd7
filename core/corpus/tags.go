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

// A scheme is how a file's labels are to be read. They have prefixes with hyphens
// (B-Die), prefixes with underscores (B_I_ACTION), or none, and then each labelled word
// is a trigger. I_STATE alone is a type: it takes a B_ to make the underscore a separator.
type scheme struct {
	// For hyphens and for underscores: the first label that shows that they part a
	// prefix from a type, and the first that has no such prefix.
	proofs, counters [2]sighting
	labelled         bool
}

type sighting struct {
	line  int
	label string
}

var (
	separators = [2]byte{'-', '_'}
	// proofLetters are the prefixes that no plain type starts with.
	proofLetters = [2]string{"BIS", "BS"}
)

// observe takes note of a label, and refuses it if it is at odds with an earlier one.
func (s *scheme) observe(path string, line int, label string) error {
	if label == "" {
		return core.Faultf(path, line, "the word has no label; use O for a word that is no trigger")
	} else if isOutside(label) {
		return nil
	}
	s.labelled = true
	for i, separator := range separators {
		letter, _ := cutPrefix(label, separator)
		if letter == 0 && s.counters[i].line == 0 {
			s.counters[i] = sighting{line, label}
		} else if strings.IndexByte(proofLetters[i], letter) >= 0 && s.proofs[i].line == 0 {
			s.proofs[i] = sighting{line, label}
		}
	}
	if i := s.proven(); i >= 0 && s.counters[i].line > 0 {
		return core.Faultf(path, s.counters[i].line, "the label %.60q has no prefix, but %.60q on line %d has; give a prefix such as B%c to all labels but O, or to none",
			s.counters[i].label, s.proofs[i].label, s.proofs[i].line, separators[i])
	}
	return nil
}

// proven returns the index of the separator that has a proof and, if both have, no
// label against it. With no proof it returns -1.
func (s *scheme) proven() int {
	if s.proofs[1].line > 0 && (s.proofs[0].line == 0 || s.counters[0].line > 0 && s.counters[1].line == 0) {
		return 1
	} else if s.proofs[0].line > 0 {
		return 0
	}
	return -1
}

// undecided reports whether a later label could change how the earlier ones are read.
func (s *scheme) undecided() bool {
	return s.labelled && s.proven() < 0 && (s.counters[0].line == 0 || s.counters[1].line == 0)
}

func (s *scheme) decode(label string) tag {
	i := s.proven()
	if i < 0 && s.counters[0].line == 0 { // every label is like U-Die or E-Die
		i = 0
	}
	if isOutside(label) {
		return tag{}
	} else if i < 0 {
		return tag{label, true, true}
	}
	letter, eventType := cutPrefix(label, separators[i])
	return tag{eventType, strings.IndexByte("BSU", letter) >= 0, strings.IndexByte("ESLU", letter) >= 0}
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
