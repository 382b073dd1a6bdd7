package score

import (
	"slices"
	"sort"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
)

// ByWord returns copies of the documents in which each word that a trigger touches is
// a trigger of its own. Scoring those is scoring word by word, as Bethard and Martin
// (2006) do.
func ByWord(docs []core.Document) []core.Document {
	docs = slices.Clone(docs)
	for i, d := range docs {
		var words []core.Token
		for _, s := range segment.Sentences(d) {
			words = append(words, s.Tokens...)
		}
		docs[i].Triggers = nil
		for _, t := range d.Triggers {
			for w := sort.Search(len(words), func(w int) bool { return words[w].End > t.Start }); w < len(words) && words[w].Start < t.End; w++ {
				docs[i].Triggers = append(docs[i].Triggers, core.Trigger{Start: words[w].Start, End: words[w].End, Type: t.Type, Score: t.Score})
			}
		}
		docs[i].Tidy()
	}
	return docs
}
