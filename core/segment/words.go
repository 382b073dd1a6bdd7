package segment

import (
	"unicode"

	"github.com/evoke-nlp/evoke/core"
)

// words splits text into runs of letters, digits and underscores, and single other
// characters. Marks and emoji modifiers stay with the character before them. In
// scripts written without spaces, each character is a word.
func words(text []rune) []core.Span {
	var spans []core.Span
	for i := 0; i < len(text); {
		start, first := i, text[i]
		i++
		if unicode.IsSpace(first) || unicode.In(first, unicode.Cc, unicode.Cf) {
			continue
		}
		if isFlagHalf(first) && i < len(text) && isFlagHalf(text[i]) {
			i++
		}
		for i < len(text) && continues(first, text[i-1], text[i:]) {
			i++
		}
		spans = append(spans, core.Span{Start: start, End: i})
	}
	return spans
}

const (
	softHyphen = '\u00ad'
	nonJoiner  = '\u200c'
	joiner     = '\u200d'
)

// continues reports whether rest[0] belongs to the word that runs from first to last.
func continues(first, last rune, rest []rune) bool {
	r := rest[0]
	switch {
	case r < unicode.MaxASCII:
		return isWordy(r) && isWordy(first)
	case unicode.IsMark(r), r >= 0x1f3fb && r <= 0x1f3ff: // the latter are skin tones
		return true
	case r == softHyphen, r == nonJoiner, r == joiner:
		return len(rest) > 1 && (isWordy(first) && isWordy(rest[1]) || r == joiner && unicode.IsSymbol(rest[1]))
	case last == joiner:
		return true
	}
	return isWordy(r) && isWordy(first)
}

func isWordy(r rune) bool {
	if r < unicode.MaxASCII {
		return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)
	}
	return (unicode.IsLetter(r) || unicode.IsNumber(r)) && !unicode.In(r, unspaced...)
}

var unspaced = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
}

func isFlagHalf(r rune) bool { return r >= 0x1f1e6 && r <= 0x1f1ff }
