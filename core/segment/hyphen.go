package segment

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// lineBreakHyphen matches a hyphen at a line's end, and the space up to the next line's text.
const lineBreakHyphen = `[-\x{2010}\x{ad}][ \t]*(\r\n|[\n\r\f\x{2028}])\f?[ \t]*`

var (
	hyphenBreak        = regexp.MustCompile(lineBreakHyphen)
	leadingHyphenBreak = regexp.MustCompile(`^` + lineBreakHyphen)
	// suspended matches what follows the first hyphen of "pre- and post-war".
	suspended = regexp.MustCompile(`^((and|or|to) \pL+-|(und|oder) )`)
)

// mend removes the hyphens at which a word was broken over lines.
func mend(word string) string { return hyphenBreak.ReplaceAllLiteralString(word, "") }

// brokenWordEnd returns where the word s.text[start:end] really ends: on a later line
// if a hyphen broke it, and otherwise at end.
func (s *scanner) brokenWordEnd(start, end int) int {
	for end+1 < len(s.text) {
		hyphen, size := utf8.DecodeRuneInString(s.text[end:])
		if hyphen != '-' && hyphen != '\u2010' && hyphen != softHyphen {
			break
		}
		if next, _ := utf8.DecodeRuneInString(s.text[end+size:]); !unicode.IsSpace(next) {
			break
		}
		resumes := end + len(leadingHyphenBreak.FindString(s.text[end:]))
		if resumes == end {
			break
		}
		tailEnd := wordEnd(s.text, resumes)
		tail := lexeme{plainLetters(s.text[resumes:tailEnd]), resumes, tailEnd}
		head := lexeme{plainLetters(s.text[start:end]), start, end}
		if tail.text == "" || hyphen != softHyphen && !s.areHalves(head, tail) {
			break
		}
		start, end = resumes, tailEnd
	}
	return end
}

// areHalves reports whether the hyphen between two runs is there only because the line ended.
func (s *scanner) areHalves(head, tail lexeme) bool {
	if !canBeHalves(head.text, tail.text) || suspended.MatchString(s.text[tail.start:]) {
		return false
	}
	chainBefore := strings.HasSuffix(s.text[:head.start], "-") && (links[head.text] || links[tail.text])
	chainAfter := strings.HasPrefix(s.text[tail.end:], "-") && links[tail.text]
	return !chainBefore && !chainAfter && !s.isCompound(head.text, tail.text)
}

// canBeHalves reports whether two runs are spelt like the halves of one word. "VEGF"
// and "induced" are not, nor are "anti" and "American", or "5" and "year".
func canBeHalves(head, tail string) bool {
	isLetter := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsMark(r) }
	if !consistsOf(head, isLetter) || !consistsOf(tail, isLetter) || utf8.RuneCountInString(head) < 2 {
		return false
	}
	last, _ := utf8.DecodeLastRuneInString(head)
	if unicode.IsUpper(last) {
		return consistsOf(head, unicode.IsUpper) && consistsOf(tail, unicode.IsUpper)
	}
	first, _ := utf8.DecodeRuneInString(tail)
	return !unicode.IsUpper(first)
}

// isCompound reports whether two words would have a hyphen between them on one line, too.
// The evidence is the rest of the text, and the usual parts of English compounds.
func (s *scanner) isCompound(head, tail string) bool {
	if s.compounds == nil {
		s.compounds = compoundsIn(s.text)
	}
	head, tail = strings.ToLower(head), strings.ToLower(tail)
	if s.compounds[head+"-"+tail] || compoundHeads[head] {
		return true
	}
	const shortest = 4 // a shorter half is more likely a syllable, as in "un-related" and "kil-led"
	long := utf8.RuneCountInString(head) >= shortest && utf8.RuneCountInString(tail) >= shortest
	return long && (s.compounds["-"+tail] || compoundTails[tail])
}

// compoundsIn returns a text's hyphenated pairs in lower case, both whole ("cell-induced")
// and from the hyphen on ("-induced").
func compoundsIn(text string) map[string]bool {
	compounds := map[string]bool{}
	for at := 0; at < len(text); {
		end := wordEnd(text, at)
		if end > at && strings.HasPrefix(text[end:], "-") {
			tailEnd := wordEnd(text, end+1)
			compounds[strings.ToLower(text[at:tailEnd])] = true
			compounds[strings.ToLower(text[end:tailEnd])] = true
		}
		_, size := utf8.DecodeRuneInString(text[end:])
		at = end + size
	}
	return compounds
}

var (
	compoundHeads = set(`self well half twenty thirty forty fifty sixty seventy eighty ninety`)
	compoundTails = set(`based backed owned held related induced associated mediated driven controlled sponsored
		funded known term scale year free specific`)
	// links are the words in the middle of a chain of hyphens, such as "state-of-the-art".
	links = set(`of the to in and a by on for year`)
)
