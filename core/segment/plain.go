package segment

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/evoke-nlp/evoke/core"
)

// typographic holds the letters and digits that are only another way to print ordinary
// ones. Unicode's compatibility mapping covers more, such as ² and µ, whose meaning it changes.
var typographic = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x0132, Hi: 0x0133, Stride: 1}, // Ĳ
		{Lo: 0x017f, Hi: 0x017f, Stride: 1}, // long s
		{Lo: 0xfb00, Hi: 0xfdc7, Stride: 1}, // ligatures and presentation forms
		{Lo: 0xfe70, Hi: 0xfefc, Stride: 1}, // Arabic presentation forms
		{Lo: 0xff10, Hi: 0xff19, Stride: 1}, // full-width digits
		{Lo: 0xff21, Hi: 0xff3a, Stride: 1}, // full-width capitals
		{Lo: 0xff41, Hi: 0xff5a, Stride: 1}, // full-width small letters
	},
	R32: []unicode.Range32{
		{Lo: 0x1d400, Hi: 0x1d7ff, Stride: 1}, // bold, italic and other styled letters
	},
}

// plainLetters returns a token with ordinary letters in place of typographic ones, with
// its accents composed, and without soft hyphens. It is never empty, unless the token is.
func plainLetters(token string) string {
	if isASCII(token) {
		return token
	}
	if strings.ContainsFunc(token, func(r rune) bool { return isHint(r) || unicode.Is(typographic, r) }) {
		var plain strings.Builder
		for _, r := range token {
			if unicode.Is(typographic, r) {
				plain.WriteString(strings.ReplaceAll(norm.NFKC.String(string(r)), " ", ""))
			} else if !isHint(r) {
				plain.WriteRune(r)
			}
		}
		if plain.Len() > 0 {
			token = plain.String()
		}
	}
	return norm.NFC.String(token)
}

// isHint reports whether r only says where a line may break.
func isHint(r rune) bool { return r == softHyphen || r == wordJoiner }

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// plainWord returns the plain form of one of a document's own Words.
func plainWord(word string, layout core.Layout) string {
	if layout == core.HTML || layout == core.Markdown {
		word = withoutMarkup(word, layout)
	}
	if strings.IndexFunc(word, unicode.IsSpace) > 0 {
		if mended := mend(word); !strings.ContainsFunc(mended, unicode.IsSpace) {
			word = mended
		}
	}
	return plainLetters(word)
}

// withoutMarkup removes the tags and emphasis inside a word, and decodes its entities.
func withoutMarkup(word string, layout core.Layout) string {
	if !strings.ContainsAny(word, `<&*~\`) {
		return word
	}
	inner := word
	if layout == core.Markdown {
		if len(word) == 2 && word[0] == '\\' {
			return word[1:] // an escaped character
		}
		inner = inlineMarks.Replace(word)
	}
	var text strings.Builder
	for p := range passages(core.Document{Text: inner, Layout: core.HTML}) {
		text.WriteString(p.text)
	}
	if text.Len() == 0 {
		return word
	}
	return text.String()
}

var inlineMarks = strings.NewReplacer("*", "", "~~", "", `\`, "")
