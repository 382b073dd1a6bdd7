package formats

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// untyped is the type of a trigger whose label names none.
const untyped = "EVENT"

// A tag is a word's label, taken apart. The zero value is outside any trigger.
type tag struct {
	eventType    string
	begins, ends bool
}

func isOutside(label string) bool { return len(label) == 1 && strings.Contains("Oo0_-", label) }

var affixed = regexp.MustCompile(`^[BIESMLU][-_]\S|^\S+[-_][BI]$`)

// isTag reports whether a text is O, or a label such as B-Die or Die-B.
func isTag(text string) bool { return text == "O" || len(text) < 200 && affixed.MatchString(text) }

// A notation is where a label has its letter of B-I-O, BIOES, BILOU or BMES, and what parts that from the type.
type notation struct {
	separator byte
	suffix    bool
}

// notations are in the order in which they are preferred: B-Die, B_Die, Die-B, Die_B.
var notations = [...]notation{{'-', false}, {'_', false}, {'-', true}, {'_', true}}

// cut splits a label into its letter, in upper case, and its type. The letter is 0 if the
// label is not in this notation.
func (n notation) cut(label string) (letter byte, eventType string) {
	const letters = "BIESLUMbieslum"
	letterAt, separatorAt := 0, 1
	eventType = label[min(2, len(label)):]
	if n.suffix {
		letterAt, separatorAt = len(label)-1, len(label)-2
		eventType = label[:max(0, separatorAt)]
	}
	at := strings.IndexByte(letters, label[letterAt])
	if at < 0 || len(label) > 1 && label[separatorAt] != n.separator {
		return 0, ""
	}
	return letters[at%(len(letters)/2)], cmp.Or(eventType, untyped)
}

// A scheme is how a file's labels are to be read: in one of the notations, or as plain types, and
// then each labelled word is a trigger. Plain types may look like a notation, as I_STATE and
// Phase-I do. So it takes a label that no type would be to prove one.
type scheme struct {
	in    *Source
	names []string // of labels that are numbers

	// For each notation: the first label that proves it, and the first that is not in it.
	proofs, counters [len(notations)]sighting
	seen             map[string]bool
}

type sighting struct {
	line  int
	label string
}

// observe takes note of a label, and returns its name. It refuses one that is at odds with an earlier one.
func (s *scheme) observe(line int, label string) (string, error) {
	label, err := s.name(line, strings.TrimSpace(label))
	if err != nil || isOutside(label) || s.seen[label] {
		return label, err
	}
	if s.seen == nil {
		s.seen = map[string]bool{}
	}
	s.seen[strings.Clone(label)] = true
	for i, n := range notations {
		letter, eventType := n.cut(label)
		if letter == 0 {
			s.counters[i] = cmp.Or(s.counters[i], sighting{line, label})
		} else if s.proves(i, letter, eventType) {
			s.proofs[i] = cmp.Or(s.proofs[i], sighting{line, label})
		}
	}
	if i := s.proven(); i >= 0 && s.counters[i].line > 0 {
		affix := "prefix"
		if notations[i].suffix {
			affix = "suffix"
		}
		return "", s.in.Faultf(s.counters[i].line, "the label %.60q has no %s, but %.60q on line %d has; "+
			"give one to all labels but O, or to none", s.counters[i].label, affix, s.proofs[i].label, s.proofs[i].line)
	}
	return label, nil
}

// name returns the name of a label that is a number, and any other label as it is.
func (s *scheme) name(line int, label string) (string, error) {
	if label == "" {
		return "", s.in.Faultf(line, "the word has no label; use O for a word that is no trigger")
	}
	if !isDigit(label[len(label)-1]) {
		return label, nil
	}
	number, notNumber := strconv.Atoi(strings.TrimSuffix(label, ".0"))
	switch {
	case notNumber == nil && s.names == nil && number == 0:
		return "O", nil
	case notNumber == nil && s.names == nil:
		return "", s.in.Faultf(line, "the tags are numbers, such as %d, with no names; "+
			"give the names in order from 0, such as --labels O,B-Attack,I-Attack", number)
	case notNumber == nil && (number < 0 || number >= len(s.names) || strings.TrimSpace(s.names[number]) == ""):
		return "", s.in.Faultf(line, "the tag %d has no name; there are %d, for the tags from 0; "+
			"give all with --labels",
			number, len(s.names))
	case notNumber == nil:
		return strings.TrimSpace(s.names[number]), nil
	}
	return label, nil
}

func (s *scheme) proves(i int, letter byte, eventType string) bool {
	switch n := notations[i]; {
	case n.suffix: // Fire-I, after Fire-B
		return letter != 'B' && s.counters[i].line == 0 && s.seen[eventType+string(n.separator)+"B"]
	case n.separator == '_':
		return letter == 'B' || letter == 'S'
	}
	return letter == 'B' || letter == 'S' || letter == 'I'
}

// proven returns the index of a notation that has a proof, if possible one with no label
// against it. With no proof it returns -1.
func (s *scheme) proven() int {
	first := -1
	for i := range notations {
		switch {
		case s.proofs[i].line == 0:
		case s.counters[i].line == 0:
			return i
		case first < 0:
			first = i
		}
	}
	return first
}

// undecided reports whether a later label could change how the earlier ones are read.
func (s *scheme) undecided() bool {
	if len(s.seen) == 0 || s.proven() >= 0 {
		return false
	}
	for _, counter := range s.counters {
		if counter.line == 0 {
			return true
		}
	}
	return false
}

// notation returns the index of the one that the labels are in, or -1 if they are plain types.
func (s *scheme) notation() int {
	if i := s.proven(); i >= 0 {
		return i
	}
	for i, n := range notations { // every label is like U-Die, or like Die-B
		if s.counters[i].line == 0 && (n.suffix || n.separator == '-') {
			return i
		}
	}
	return -1
}

func (s *scheme) decode(label string) tag {
	if isOutside(label) {
		return tag{}
	}
	i := s.notation()
	if i < 0 {
		return tag{label, true, true}
	}
	letter, eventType := notations[i].cut(label)
	return tag{eventType, strings.IndexByte("BSU", letter) >= 0, strings.IndexByte("ESLU", letter) >= 0}
}

// addTriggers adds the triggers that the observed labels of a sentence's words mark.
func (s *scheme) addTriggers(j *joiner, words []core.Span, labels []string) {
	var previous tag
	for i, label := range labels {
		t := s.decode(label)
		switch {
		case t.eventType == "":
		case t.eventType == previous.eventType && !previous.ends && !t.begins:
			j.triggers[len(j.triggers)-1].End = words[i].End
		default:
			j.trigger(words[i], words[i], t.eventType)
		}
		previous = t
	}
}

// taggedSentences returns a document's sentences with their B-I-O labels, and the types that name those.
func (o *Output) taggedSentences(d core.Document) ([]core.Sentence, core.Types) {
	sentences := sentencesToWrite(d)
	types := core.TypesOf([]core.Document{d})
	lost := types.Encode(sentences, d.Triggers)
	o.Lose(len(lost), "triggers that overlap another, or do not start and end with words of one sentence")
	return sentences, types
}
