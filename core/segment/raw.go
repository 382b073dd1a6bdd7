package segment

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/evoke-nlp/evoke/core"
)

// Untokenize returns the documents as a model would meet them outside their corpus: with
// no Words. A text that is only tokens with spaces between them is written in the usual
// way, so "drug - induced , is n't it ?" becomes "drug-induced, isn't it?". Triggers move with it.
// The documents must pass [core.Document.Check].
func Untokenize(docs []core.Document) []core.Document {
	conventions := Learn(docs)
	// A corpus that keeps compounds whole has only dashes between spaces.
	cutsHyphens := conventions == nil || !conventions.Patterns["ANY-ANY"]
	raw := slices.Clone(docs)
	for i, d := range docs {
		if d.Words != nil && d.Layout != core.HTML && d.Layout != core.Markdown {
			raw[i] = rewrite(d, cutsHyphens)
		}
		raw[i].Words = nil
	}
	return raw
}

// rewrite removes the spaces that tokenization added, and blanks what no token covers.
func rewrite(d core.Document, cutsHyphens bool) core.Document {
	text := []rune(d.Text)
	spaced := isSpaced(d)
	var removed []int // offsets, in order
	reached := 0
	for _, sentence := range Sentences(d) {
		spacing := detokenizer{cutsHyphens: cutsHyphens}
		filler := '\n'
		for _, token := range sentence.Tokens {
			blank(text[min(reached, token.Start):token.Start], filler)
			if touches := spacing.touches(token.Text); touches && spaced && token.Start == reached+1 {
				removed = append(removed, reached)
			}
			filler = ' '
			reached = max(reached, token.End)
		}
	}
	blank(text[reached:], '\n')

	var kept strings.Builder
	for at, r := range text {
		if _, found := slices.BinarySearch(removed, at); !found {
			kept.WriteRune(r)
		}
	}
	moved := func(offset int) int {
		before, _ := slices.BinarySearch(removed, offset)
		return offset - before
	}
	d.Text = kept.String()
	d.Triggers = slices.Clone(d.Triggers)
	for i, t := range d.Triggers {
		d.Triggers[i] = t.Moved(func(s core.Span) core.Span {
			return core.Span{Start: moved(s.Start), End: moved(s.End)}
		})
	}
	d.Tidy()
	return d
}

// blank overwrites all but white space.
func blank(text []rune, filler rune) {
	for i, r := range text {
		if !unicode.IsSpace(r) {
			text[i] = filler
		}
	}
}

var (
	touchesLeft  = set(`. , ; : ! ? ... … % ) ] } ” » ' ’ '' / 's 're 've 'll 'd 'm n't`)
	touchesRight = set("( [ { “ ‘ « ¿ ¡ $ £ # ` `` /")
	// contracted holds what follows the apostrophe in a corpus that cuts on both sides of it.
	contracted = set(`s t re ve ll d m`)
)

// A detokenizer says which tokens of a sentence are usually written with no space between them.
type detokenizer struct {
	cutsHyphens bool
	previous    string
	quoting     bool // a straight double quote is open
}

// touches takes the next token, and reports whether it touches the one before.
func (d *detokenizer) touches(token string) bool {
	previous := d.previous
	token = strings.ToLower(strings.ReplaceAll(fold(token), "’", "'"))
	d.previous = token
	opened := previous == `"` && d.quoting
	closes := token == `"` && d.quoting
	if token == `"` {
		d.quoting = !d.quoting
	}
	last, _ := utf8.DecodeLastRuneInString(previous)
	first, _ := utf8.DecodeRuneInString(token)
	switch {
	case previous == "":
		return false
	case opened, closes, touchesLeft[token], touchesRight[previous], isWide(last), isWide(first):
		return true
	case previous == "-", token == "-":
		return d.cutsHyphens
	}
	return previous == "'" && contracted[token] || elisions[previous]
}

// elisions are French and Italian words that lose their last vowel before another word.
var elisions = set(`l' d' j' m' n' s' t' c' qu' un' dell' all' nell' dall' sull'`)

// isWide reports whether r is a letter or a punctuation mark of a script with no spaces.
func isWide(r rune) bool {
	return isUnspaced(r) || strings.ContainsRune("、。，！？；：（）「」『』《》【】", r)
}
