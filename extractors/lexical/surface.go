package lexical

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/evoke-nlp/evoke/sdk"
)

var (
	prefixKeys = [...]string{1: "prefix1", "prefix2", "prefix3", "prefix4"}
	suffixKeys = [...]string{1: "suffix1", "suffix2", "suffix3", "suffix4"}
	beforeKeys = strings.Fields("word word-1 word-2 word-3 word-4 word-5 word-6 word-7 word-8 word-9")
	afterKeys  = strings.Fields("word word+1 word+2 word+3 word+4 word+5 word+6 word+7 word+8 word+9")
)

// surface adds the features that need nothing but the words.
func (x *lexical) surface(s sdk.Sentence, out *sdk.Features) {
	for i, token := range s.Tokens {
		out.Reuse(i, token.Text, func() { x.spelling(i, token.Text, out) })
	}
	last := len(s.Tokens) - 1
	for d := 1; d <= x.Neighbours && x.Text; d++ {
		for i := range min(d, last+1) { // these have no neighbour so far away
			out.Set(i, beforeKeys[d], "")
			out.Set(last-i, afterKeys[d], "")
		}
	}
}

// spelling adds the features that the text of word i decides, for it and its neighbours.
func (x *lexical) spelling(i int, text string, out *sdk.Features) {
	word := text
	if x.Lowercase {
		word = strings.ToLower(text)
	}
	if x.Text {
		out.Set(i, "word", word)
		for d := 1; d <= x.Neighbours; d++ {
			out.Set(i+d, beforeKeys[d], word)
			out.Set(i-d, afterKeys[d], word)
		}
	}
	if x.Affix {
		prefixEnd := 0
		suffixStart := len(word)
		for n := 1; n < len(prefixKeys); n++ { // a shorter word is its own affix
			_, size := utf8.DecodeRuneInString(word[prefixEnd:])
			prefixEnd += size
			_, size = utf8.DecodeLastRuneInString(word[:suffixStart])
			suffixStart -= size
			if n >= x.ShortestAffix {
				out.Set(i, prefixKeys[n], word[:prefixEnd])
				out.Set(i, suffixKeys[n], word[suffixStart:])
			}
		}
		setIfAny(out, i, "nominalisation", nominalisation(word))
	}
	if x.Shape {
		out.Set(i, "shape", shape(text))
	}
	if x.WordNet {
		for root := range x.state.Lexicon.RootsOf(text) {
			out.Set(i, "under", root)
		}
	}
}

// nominalisation returns the suffix, if any, by which the word could be a verb made a noun.
func nominalisation(word string) string {
	singular := strings.TrimSuffix(strings.ToLower(word), "s")
	for _, suffix := range [...]string{"ing", "ion", "ment", "nce"} {
		if strings.HasSuffix(singular, suffix) {
			return suffix
		}
	}
	return ""
}

// shape writes X for a run of capitals, x for small letters and d for digits: "Xx", "X-d".
func shape(word string) string {
	pattern := make([]byte, 0, 16)
	var last rune
	for _, r := range word {
		switch {
		case unicode.IsUpper(r):
			r = 'X'
		case unicode.IsLetter(r):
			r = 'x'
		case unicode.IsDigit(r):
			r = 'd'
		}
		if r != last {
			pattern = utf8.AppendRune(pattern, r)
			last = r
		}
	}
	return string(pattern)
}
