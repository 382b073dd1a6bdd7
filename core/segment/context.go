package segment

import (
	"sort"
	"sync"

	"github.com/evoke-nlp/evoke/core"
)

// Contexts returns a function that gives the text of the sentence before and after a
// stretch of the document, up to about so many words on each side. The document is
// split at the first call.
func Contexts(d core.Document, words int) func(start, end int) (before, after string) {
	split := sync.OnceValues(func() ([]rune, [][]core.Span) { return []rune(d.Text), Words(d) })
	return func(start, end int) (string, string) {
		text, sentences := split()
		at := sort.Search(len(sentences), func(i int) bool { return sentences[i][len(sentences[i])-1].End > start })
		if at == len(sentences) {
			return "", ""
		}
		s := sentences[at]
		w := sort.Search(len(s), func(i int) bool { return s[i].End > start })
		return string(text[min(s[max(0, w-words)].Start, start):start]), string(text[end:max(s[min(w+words, len(s)-1)].End, end)])
	}
}
