package segment

import (
	"sort"

	"github.com/evoke-nlp/evoke/core"
)

// Tokens returns the words of all the [Sentences], in order.
func Tokens(d core.Document) (words []core.Token) {
	for _, s := range Sentences(d) {
		words = append(words, s.Tokens...)
	}
	return words
}

// Touched returns the range of a document's words that a trigger overlaps. If there are
// none, it is empty, and starts at the next word.
func Touched(words []core.Token, t core.Trigger) (from, to int) {
	from = sort.Search(len(words), func(w int) bool { return words[w].End > t.Start })
	for to = from; to < len(words) && words[to].Start < t.End; {
		to++
	}
	return from, to
}
