package sdk

import "github.com/evoke-nlp/evoke/core"

// Runs cuts a batch's sentences into its runs: sentences that follow each other in one document.
// A plugin that asks for [core.Description.Context] may read the sentences of a run together.
func Runs(sentences []core.Sentence) (runs [][]core.Sentence) {
	start := 0
	for i, s := range sentences {
		next := i + 1
		if next < len(sentences) && sentences[next].Document == s.Document && sentences[next].Position == s.Position+1 {
			continue
		}
		runs = append(runs, sentences[start:next:next])
		start = next
	}
	return runs
}
