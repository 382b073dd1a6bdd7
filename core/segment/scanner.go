package segment

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/graphemes"
)

// A lexeme is a token of a passage. Its offsets count the passage's bytes.
type lexeme struct {
	text       string // the plain form
	start, end int
}

func (l lexeme) first() rune {
	r, _ := utf8.DecodeRuneInString(l.text)
	return r
}

// touches reports whether next follows l with nothing between them.
func (l lexeme) touches(next lexeme) bool { return l.end == next.start }

// A scanner splits text into addresses, runs of letters, digits and underscores, and
// single other characters. In scripts written without spaces, each letter is a token.
type scanner struct {
	text string
	at   int
	// compounds is filled at the first hyphen that ends a line.
	compounds map[string]bool
}

// next returns the next token, if there is one.
func (s *scanner) next() (lexeme, bool) {
	for s.at < len(s.text) {
		start := s.at
		first, size := utf8.DecodeRuneInString(s.text[start:])
		switch {
		case isCommonHan(first):
			s.at += size
		case first == escape && strings.HasPrefix(s.text[start+size:], "["): // a terminal's colour code
			clusters := graphemes.FromString(s.text[start:])
			clusters.AnsiEscapeSequences = true
			s.at += len(clusters.First())
			continue
		case isBlank(first):
			s.at += size
			continue
		case isWordy(first):
			return s.word(), true
		case unicode.IsLetter(first):
			s.at += size
		default: // punctuation, or a symbol such as a flag or a sequence of emoji
			s.at += len(graphemes.FromString(s.text[start:]).First())
		}
		s.at = marksEnd(s.text, s.at)
		return lexeme{plainLetters(s.text[start:s.at]), start, s.at}, true
	}
	return lexeme{}, false
}

// word scans a token that starts with a letter or digit.
func (s *scanner) word() lexeme {
	start := s.at
	s.at = wordEnd(s.text, start)
	if end := addressEnd(s.text, start, s.at); end > s.at {
		s.at = end
		return lexeme{s.text[start:end], start, end}
	}
	unbroken := s.at
	s.at = s.brokenWordEnd(start, unbroken)
	text := s.text[start:s.at]
	if s.at > unbroken {
		text = mend(text)
	}
	return lexeme{plainLetters(text), start, s.at}
}

// scan returns all the tokens of a short text.
func scan(text string) []lexeme {
	var lexemes []lexeme
	s := scanner{text: text}
	for l, ok := s.next(); ok; l, ok = s.next() {
		lexemes = append(lexemes, l)
	}
	return lexemes
}

const (
	escape     = '\x1b'
	softHyphen = '\u00ad'
	nonJoiner  = '\u200c'
	joiner     = '\u200d'
	wordJoiner = '\u2060'
)

// wordEnd returns the end of the run of letters and digits that starts at an offset.
func wordEnd(text string, at int) int {
	for at < len(text) {
		if b := text[at]; b < utf8.RuneSelf {
			if !isWordyASCII(b) {
				break
			}
			at++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		if r == softHyphen || r == nonJoiner || r == joiner || r == wordJoiner {
			r, _ = utf8.DecodeRuneInString(text[at+size:]) // these count only inside a word
		}
		if !isWordy(r) && !unicode.IsMark(r) {
			break
		}
		at += size
	}
	return at
}

// marksEnd returns the end of any combining marks at an offset.
func marksEnd(text string, at int) int {
	for at < len(text) && text[at] >= utf8.RuneSelf {
		r, size := utf8.DecodeRuneInString(text[at:])
		if isCommonHan(r) || !unicode.IsMark(r) {
			break
		}
		at += size
	}
	return at
}

// isBlank reports whether r is white space, or invisible.
func isBlank(r rune) bool {
	if r < utf8.RuneSelf {
		return r <= ' ' || r == unicode.MaxASCII
	}
	return unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Cf)
}

// isWordy reports whether r makes one token with the letters and digits beside it.
func isWordy(r rune) bool {
	if r < utf8.RuneSelf {
		return isWordyASCII(byte(r))
	}
	return (unicode.IsLetter(r) || unicode.IsNumber(r)) && !isUnspaced(r)
}

func isWordyASCII(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || b == '_'
}

// isUnspaced reports whether r is of a script that has no spaces between its words.
func isUnspaced(r rune) bool {
	const firstThai = 0x0e00 // none comes earlier
	return r >= firstThai && unicode.In(r, unspaced...)
}

// isCommonHan spares most Chinese text the look-ups in Unicode's tables.
func isCommonHan(r rune) bool { return 0x4e00 <= r && r <= 0x9fff }

var unspaced = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

// consistsOf reports whether text has characters, and all of them pass the test.
func consistsOf(text string, test func(rune) bool) bool {
	for _, r := range text {
		if !test(r) {
			return false
		}
	}
	return text != ""
}
