package corpus

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// conllu is Universal Dependencies' format. It gives words and sentences, but no triggers.
var conllu = &Format{
	Name:       "conllu",
	Extensions: []string{".conllu"},
	Matches: func(in *Source) bool {
		return !in.isJSON() && slices.ContainsFunc(in.Peek(20), conlluFirstWord.MatchString)
	},
	Read: readCoNLLU,
}

var (
	conlluFirstWord = regexp.MustCompile(`^1(\t[^\t]+){5}\t(\d+|_)(\t[^\t]+){2}\t(_|\w+=[^\t]*)$`)
	conlluID        = regexp.MustCompile(`^(\d{1,9})(?:([-.])(\d{1,9}))?$`)
	newDocument     = regexp.MustCompile(`^# ?newdoc(?:\s+id\s*=\s*(.*))?$`)
)

// conlluSentence gathers words, and whether a space follows each.
type conlluSentence struct {
	words  []string
	spaced []bool
	// A token of several words: its text, its first and last word from 1, and its space.
	token       string
	first, last int
	tokenSpaced bool
}

func (s *conlluSentence) add(fields []string) bool {
	m := conlluID.FindStringSubmatch(fields[0])
	if m == nil {
		return false
	}
	spaced := !strings.Contains(fields[9], "SpaceAfter=No")
	switch m[2] {
	case "-":
		s.last, _ = strconv.Atoi(m[3]) // digits
		s.token, s.first, s.tokenSpaced = fields[1], len(s.words)+1, spaced
	case "":
		if s.words, s.spaced = append(s.words, fields[1]), append(s.spaced, spaced); len(s.words) == s.last && s.first <= s.last {
			glued := strings.Join(s.words[s.first-1:], "") == s.token // "do" and "n't", but not "de" and "le"
			for i := s.first - 1; i < s.last; i++ {
				s.spaced[i] = !glued
			}
			s.spaced[s.last-1] = s.tokenSpaced
		}
	}
	return true
}

func readCoNLLU(in *Source) error {
	if err := in.Unlabelled("CoNLL-U", "for triggers in a column of it, use --format columns and --column"); err != nil {
		return err
	}
	j, id, count := &joiner{}, in.ID(), 0
	var s conlluSentence
	endSentence := func() {
		j.spacedSentence(s.words, func(i int) bool { return s.spaced[i] })
		s = conlluSentence{}
	}
	endDocument := func() error {
		if endSentence(); j.length == 0 {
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
		switch m := newDocument.FindStringSubmatch(line); {
		case m != nil:
			err := endDocument()
			j, id = &joiner{}, cmp.Or(m[1], fmt.Sprintf("%s-%d", in.ID(), count+1))
			return err
		case line == "":
			endSentence()
		case line[0] != '#' && (len(fields) != 10 || !s.add(fields)):
			return core.Faultf(in.Path, number, "want ten columns with tabs between them, the first a word's number, not %.60q", line)
		}
		return j.checkSize(in, number)
	})
	if err != nil {
		return err
	}
	return endDocument()
}
