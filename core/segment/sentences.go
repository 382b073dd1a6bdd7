package segment

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	wideStops = "。！？｡" // need no space after them
	closers   = `"')]}’”»›」』）】`
	openers   = `"'([{‘“«‹¿¡` + "`"
	// lookahead is how many tokens after a stop can bear on whether it ends a sentence.
	lookahead = 4
)

// A splitter groups the tokens of passages into sentences.
type splitter struct {
	conventions *Conventions
	byLine      bool // a passage is one sentence

	text string
	// tokens holds the sentence so far, and the lookahead.
	tokens []lexeme
}

// sentences yields the tokens of each sentence of a passage, in a slice that it reuses.
func (s *splitter) sentences(text string) iter.Seq[[]lexeme] {
	return func(yield func([]lexeme) bool) {
		s.text, s.tokens = text, s.tokens[:0]
		source := scanner{text: text}
		stop := -1 // the last token that is a stop, if only closers follow it
		for i := 0; ; i++ {
			for len(s.tokens) <= i+lookahead {
				token, ok := source.next()
				if !ok {
					break
				}
				s.tokens = append(s.tokens, token)
			}
			if i == len(s.tokens) {
				return
			}
			if isStop(s.tokens[i].first()) {
				stop = i
			} else if stop >= 0 && !s.is(i, closers) {
				stop = -1
			}
			if i+1 == len(s.tokens) || i+1 == MaxWords || !s.byLine && s.endsAfter(i, stop) {
				if !yield(s.conventions.regroup(text, s.tokens[:i+1])) {
					return
				}
				s.tokens = append(s.tokens[:0], s.tokens[i+1:]...)
				i, stop = -1, -1
			}
		}
	}
}

func isStop(r rune) bool {
	if r < utf8.RuneSelf {
		return r == '.' || r == '!' || r == '?'
	}
	return r == '…' || !isCommonHan(r) && unicode.Is(unicode.Sentence_Terminal, r)
}

// is reports whether token i is one of the characters.
func (s *splitter) is(i int, characters string) bool {
	return strings.ContainsRune(characters, s.tokens[i].first())
}

// endsAfter reports whether a sentence ends after token i. One does at a blank line, and at
// a stop, with any closing quotes and brackets, before white space and the start of another.
func (s *splitter) endsAfter(i, stop int) bool {
	gap := s.text[s.tokens[i].end:s.tokens[i+1].start]
	switch {
	case gap != " " && hasBlankLine(gap):
		return true
	case stop < 0:
		return false
	case s.is(stop, wideStops):
		return gap != "" || !s.is(i+1, closers+wideStops)
	case gap == "":
		return false
	}
	next := i + 1
	for next < min(i+lookahead, len(s.tokens)-1) && s.is(next, openers) {
		next++
	}
	first := s.tokens[next].first()
	switch {
	case stop == i && s.dotBelongsToWord(stop, next):
		return false
	case unicode.IsLower(first):
		return strings.Contains(gap, "\n") || s.endsBeforeLowerCase(stop, i, next)
	}
	return strings.Contains(gap, "\n") || unicode.IsLetter(first) || unicode.IsDigit(first)
}

func hasBlankLine(gap string) bool {
	lines := strings.Count(gap, "\n") + strings.Count(gap, "\r") - strings.Count(gap, "\r\n")
	return lines >= 2 || strings.ContainsAny(gap, "\u2029\f")
}

// wordBefore returns the token that a stop touches, if the stop is a dot.
func (s *splitter) wordBefore(stop int) string {
	if stop == 0 || s.tokens[stop].text != "." || !s.tokens[stop-1].touches(s.tokens[stop]) {
		return ""
	}
	return s.tokens[stop-1].text
}

// dotBelongsToWord reports whether a stop is the dot of an abbreviation or an ordinal, and no more.
func (s *splitter) dotBelongsToWord(stop, next int) bool {
	before, after := s.wordBefore(stop), s.tokens[next].text
	lower := strings.ToLower(before)
	switch {
	case titles[before]:
		return true
	case starters[after]: // "in the U.S. The" ends a sentence; "the U.S. Army" does not
		return false
	case isOrdinalNumber(before):
		return months[strings.ToLower(after)] || stop >= 2 && ordinalCues[strings.ToLower(s.tokens[stop-2].text)]
	case before == "no" && pronouns[after]:
		return false
	}
	return isInitial(before) || abbreviations[lower] || s.conventions.has(before+".")
}

func isInitial(word string) bool {
	r, size := utf8.DecodeRuneInString(word)
	return size == len(word) && unicode.IsLetter(r)
}

func isLowerCase(word string) bool { return consistsOf(word, unicode.IsLower) }

func isOrdinalNumber(word string) bool { return len(word) <= 3 && consistsOf(word, unicode.IsDigit) }

// endsBeforeLowerCase reports whether a sentence ends, after token last, although the next
// word is in lower case. It does if its writer did not start it with a capital either, or
// if a pronoun follows a plain dot.
func (s *splitter) endsBeforeLowerCase(stop, last, next int) bool {
	ellipsis := s.is(stop, "…") || stop > 0 && s.is(stop, ".") && s.is(stop-1, ".")
	quoted := stop < last && !s.is(stop, ".") // "run!" he said
	before := s.wordBefore(stop)
	if ellipsis || quoted || lowerCaseTitles[before] || isInitial(before) {
		return false
	}
	opening := 0
	for opening < stop && !unicode.IsLetter(s.tokens[opening].first()) {
		opening++
	}
	if isLowerCase(s.tokens[opening].text) {
		return true
	}
	return stop == last && isLowerCase(before) && pronouns[s.tokens[next].text]
}

const titleList = `Mr Mrs Ms Messrs Dr Prof Gen Col Lt Maj Capt Sgt Cpl Adm Cmdr Gov Sen Sens Rep Reps Rev Hon Pres Mt
	vs cf`

var (
	// A title never ends a sentence.
	titles          = set(titleList)
	lowerCaseTitles = set(strings.ToLower(titleList))
	// An abbreviation ends one only before a starter.
	abbreviations = set(`jan feb mar apr jun jul aug sep sept oct nov dec inc corp co ltd bros jr sr st ave blvd ft
		etc al approx dept govt no nos nr fig figs eq ref vol pp calif fla conn bzw ggf vgl`)
	starters = set(`The This That These Those There It Its He His She Her We Our They Their You But And However
		In On At As If When While After Before Then Yet Mr Mrs Ms`)
	pronouns = set(`i we you he she it they`)

	// A number with a dot is an ordinal before a month, or after a German article or possessive.
	months = set(`januar jänner februar märz marts mars april mai maj juni juli august september oktober november
		dezember desember december`)
	ordinalCues = set(`am im vom zum zur beim ins der die das dem den des ein eine einem einen einer eines
		sein seine seinem seinen seiner seines ihr ihre ihrem ihren ihrer ihres jeden jeder jedem jedes`)
)

func set(words string) map[string]bool {
	members := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		members[word] = true
	}
	return members
}
