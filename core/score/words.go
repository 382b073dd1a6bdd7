package score

import (
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
)

// ByWord returns copies of the documents in which each word that a trigger touches is
// a trigger of its own. Scoring those is scoring word by word, as Bethard and Martin
// (2006) do.
func ByWord(docs []core.Document) []core.Document {
	docs = slices.Clone(docs)
	for i, d := range docs {
		words := segment.Tokens(d)
		docs[i].Triggers = nil
		for _, t := range d.Triggers {
			from, to := segment.Touched(words, t)
			for _, w := range words[from:to] {
				word := core.Trigger{Start: w.Start, End: w.End, Type: t.Type, Score: t.Score}
				docs[i].Triggers = append(docs[i].Triggers, word)
			}
		}
		docs[i].Tidy()
	}
	return docs
}
