package segment

import (
	"sort"
	"sync"

	"github.com/evoke-nlp/evoke/core"
)

// Contexts returns a function that gives the text of the sentence before and after a
// stretch of the document, up to about so many words on each side. The document is
// split at the first call. Calls are quickest in order of position, and must not be concurrent.
func Contexts(d core.Document, words int) func(start, end int) (before, after string) {
	split := sync.OnceValue(func() [][]core.Span { return Words(d) })
	file := cursor{text: d.Text}
	return func(start, end int) (string, string) {
		sentences := split()
		at := sort.Search(len(sentences), func(i int) bool { return sentences[i][len(sentences[i])-1].End > start })
		if at == len(sentences) {
			return "", ""
		}
		sentence := sentences[at]
		word := sort.Search(len(sentence), func(i int) bool { return sentence[i].End > start })
		first := sentence[max(0, word-words)]
		last := sentence[min(word+words, len(sentence)-1)]
		before := file.slice(core.Span{Start: min(first.Start, start), End: start})
		after := file.slice(core.Span{Start: end, End: max(last.End, end)})
		return before, after
	}
}
