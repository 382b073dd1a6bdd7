package formats

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// conllu is Universal Dependencies' format. It gives words and sentences, but no triggers.
var conllu = &Format{
	Name:       "conllu",
	Extensions: []string{".conllu"},
	Read:       readCoNLLU,
	Matches: func(in *Source) bool {
		return !in.HasRecords() && slices.ContainsFunc(in.Peek(20), conlluFirstWord.MatchString)
	},
}

var (
	conlluFirstWord = regexp.MustCompile(`^1(\t[^\t]+){5}\t(\d+|_)(\t[^\t]+){2}\t(_|\w+=[^\t]*)$`)
	conlluID        = regexp.MustCompile(`^(\d{1,9})(?:([-.])(\d{1,9}))?$`)
)

// conlluSentence gathers words, and the space after each.
type conlluSentence struct {
	words, spaces []string
	token         multiword
}

// A multiword is a token of several words, from first to last, counted from 1.
type multiword struct {
	text, space string
	first, last int
}

func (s *conlluSentence) add(fields []string) bool {
	m := conlluID.FindStringSubmatch(fields[0])
	if m == nil {
		return false
	}
	space := " "
	if strings.Contains(fields[9], "SpaceAfter=No") {
		space = ""
	}
	switch m[2] {
	case "-":
		last, _ := strconv.Atoi(m[3]) // digits
		s.token = multiword{fields[1], space, len(s.words) + 1, last}
	case "":
		s.words = append(s.words, fields[1])
		s.spaces = append(s.spaces, space)
		if t := s.token; len(s.words) == t.last && t.first <= t.last {
			if strings.Join(s.words[t.first-1:], "") == t.text { // "do" and "n't", but not "de" and "le"
				clear(s.spaces[t.first-1:])
			}
			s.spaces[t.last-1] = t.space
		}
	}
	return true
}

func (in *Source) namesLabelColumn() bool {
	return isNumber(in.options.Column) || isNumber(in.options.LabelColumn)
}

func readCoNLLU(in *Source) error {
	if in.namesLabelColumn() && in.options.Format == "" {
		return readColumns(in)
	}
	if err := in.Unlabelled("CoNLL-U", "for triggers in a column of it, give its number with --column"); err != nil {
		return err
	}
	j := &joiner{}
	id, count := in.ID(), 0
	var s conlluSentence
	endSentence := func() {
		j.spacedSentence(s.words, func(i int) string { return s.spaces[i] })
		s = conlluSentence{}
	}
	endDocument := func() error {
		endSentence()
		if j.length == 0 {
			return nil
		}
		count++
		return in.Emit(j.document(id))
	}
	err := in.Lines(func(number int, line string) error {
		line = strings.TrimSpace(line)
		fields := strings.Split(line, "\t")
		if len(fields) == 1 {
			fields = strings.Fields(line)
		}
		switch m := documentComment.FindStringSubmatch(line); {
		case m != nil:
			err := endDocument()
			j, id = &joiner{}, cmp.Or(m[1], in.numberedID(count+1))
			return err
		case line == "":
			endSentence()
		case line[0] != '#' && (len(fields) != 10 || !s.add(fields)):
			return in.Faultf(number, "want ten columns with tabs between them, the first a word's number, not %.60q",
				line)
		case len(fields) == 10 && affixed.MatchString(fields[9]) && !in.options.passesLabelsThrough():
			return in.Faultf(number, "column 10 looks like labels, but they would not be read; use --column 10")
		}
		return j.checkSize(in, number)
	})
	if err != nil {
		return err
	}
	return endDocument()
}
