package overlap

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
)

// A text is a document in the form in which it is compared: see [appendNormalized].
type text struct {
	normalized string
	sentences  []sentence // those with a letter or a digit
}

type sentence struct {
	normalized string
	span       core.Span // in the document
}

func textsOf(docs []core.Document) []text {
	texts := make([]text, len(docs))
	for i, d := range docs {
		texts[i] = textOf(d)
	}
	return texts
}

func textOf(d core.Document) text {
	var t text
	var normalized []byte
	bounds := []int{0}
	var none *segment.Conventions
	for s := range none.All(d) {
		for _, token := range s.Tokens {
			normalized = appendNormalized(normalized, token.Text)
		}
		if len(normalized) > bounds[len(bounds)-1] {
			bounds = append(bounds, len(normalized))
			span := core.Span{Start: s.Tokens[0].Start, End: s.Tokens[len(s.Tokens)-1].End}
			t.sentences = append(t.sentences, sentence{span: span})
		}
	}
	t.normalized = string(normalized)
	for i := range t.sentences {
		t.sentences[i].normalized = t.normalized[bounds[i]:bounds[i+1]]
	}
	return t
}

// appendNormalized appends a token's letters and digits, in lower case and without accents.
// With no spaces or punctuation left, it does not matter how a text was tokenized.
func appendNormalized(to []byte, token string) []byte {
	switch strings.Trim(token, "-") {
	case "LRB", "RRB", "LSB", "RSB", "LCB", "RCB": // the Penn Treebank's brackets
		return to
	}
	for _, r := range norm.NFKD.String(token) {
		if 'a' <= r && r <= 'z' {
			to = append(to, byte(r))
			continue
		}
		isAccent := r >= 0x300 && r <= 0x36f // other marks are vowels, as in Devanagari
		if unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) && !isAccent {
			to = utf8.AppendRune(to, unicode.ToLower(unicode.ToUpper(r)))
		}
	}
	return to
}
