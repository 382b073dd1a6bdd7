package tokenizer

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/unicode/rangetable"
)

// A bertNormaliser has the options of Hugging Face's BertNormalizer.
type bertNormaliser struct {
	Clean     bool  `json:"clean_text"`
	Chinese   bool  `json:"handle_chinese_chars"`
	Strip     *bool `json:"strip_accents"` // if nil, as Lowercase
	Lowercase bool  `json:"lowercase"`
}

func newBERTNormaliser() *bertNormaliser {
	return &bertNormaliser{Clean: true, Chinese: true, Lowercase: true}
}

func (n *bertNormaliser) apply(word string) string {
	var b strings.Builder
	for _, r := range word {
		switch {
		case n.Clean && (r == '\t' || r == '\n' || r == '\r'):
			b.WriteByte(' ')
		case n.Clean && (r == unicode.ReplacementChar || is(r, unicode.Cc, unicode.Cf, unicode.Co)):
		case n.Chinese && unicode.Is(ideographs, r):
			b.WriteString(" " + string(r) + " ")
		default:
			b.WriteRune(r)
		}
	}
	text := b.String()
	if n.Strip == nil && n.Lowercase || n.Strip != nil && *n.Strip {
		text = without(norm.NFD.String(text), unicode.Mn)
	}
	if n.Lowercase {
		text = lowercase(text)
	}
	return text
}

// splitPunctuation cuts at white space, and around each punctuation character.
func splitPunctuation(text string) []string {
	var parts []string
	for _, field := range strings.Fields(text) {
		start := 0
		for i, r := range field {
			if is(r, unicode.P) || r < unicode.MaxASCII && unicode.IsSymbol(r) {
				if start < i {
					parts = append(parts, field[start:i])
				}
				parts = append(parts, string(r))
				start = i + len(string(r))
			}
		}
		if start < len(field) {
			parts = append(parts, field[start:])
		}
	}
	return parts
}

// is reports whether r is in one of the categories, as Hugging Face sees them: its
// tables are those of Unicode 8, and a later character is in none.
func is(r rune, categories ...*unicode.RangeTable) bool {
	if was, ok := moved[r]; ok {
		return slices.Contains(categories, was)
	}
	return unicode.In(r, categories...) && unicode.Is(unicode8, r)
}

// moved holds the categories that some characters had in Unicode 8, and have left since.
var moved = map[rune]*unicode.RangeTable{
	0x166d: unicode.P, 0x111c9: unicode.P, 0x1734: unicode.Mn,
	0x1885: unicode.Lo, 0x1886: unicode.Lo, 0xa9bd: unicode.Mc,
}

var unicode8 = rangetable.Assigned("8.0.0")

// ideographs are the characters that BERT makes words of their own.
var ideographs = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x3400, Hi: 0x4dbf, Stride: 1}, {Lo: 0x4e00, Hi: 0x9fff, Stride: 1}, {Lo: 0xf900, Hi: 0xfaff, Stride: 1},
	},
	R32: []unicode.Range32{
		{Lo: 0x20000, Hi: 0x2a6df, Stride: 1}, {Lo: 0x2a700, Hi: 0x2b81f, Stride: 1},
		{Lo: 0x2b920, Hi: 0x2ceaf, Stride: 1}, {Lo: 0x2f800, Hi: 0x2fa1f, Stride: 1},
	},
}
