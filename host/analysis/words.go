package analysis

import (
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/inspect"
	"github.com/evoke-nlp/evoke/core/segment"
)

// A goldDocument is a scored document, with what training says of its words.
type goldDocument struct {
	core.Document
	words      []core.Token
	vocabulary inspect.Vocabulary
	rareBelow  int
}

// group sorts triggers into the measures of frequency and directivity, by their first words.
func (s *goldDocument) group(triggers []core.Trigger) map[string][]core.Trigger {
	groups := map[string][]core.Trigger{}
	for _, t := range triggers {
		var counts map[string]int
		if w, _ := segment.Touched(s.words, t); w < len(s.words) {
			counts = s.vocabulary[s.words[w].Text]
		}
		n := 0
		for _, times := range counts {
			n += times
		}
		measures := []string{Unseen}
		if n > 0 {
			measures = []string{Frequent, Directivity[min(len(counts), len(Directivity))-1]}
		}
		if n > 0 && n < s.rareBelow {
			measures[0] = Rare
		}
		for _, measure := range measures {
			groups[measure] = append(groups[measure], t)
		}
	}
	return groups
}

// wrongWords counts, by measure, the words whose predicted type is none of their gold ones.
func (s *goldDocument) wrongWords(predicted []core.Trigger) map[string]int {
	wrong, guesses := map[string]int{}, inspect.TypesByWord(s.words, predicted)
	for w, gold := range inspect.TypesByWord(s.words, s.Triggers) {
		switch word := s.words[w].Text; {
		case !slices.ContainsFunc(guesses[w], func(guess string) bool { return !slices.Contains(gold, guess) }):
		case s.vocabulary[word] == nil:
			wrong[UnseenErrors]++
		case slices.Contains(gold, s.vocabulary.Commonest(word)):
			wrong[GlobalErrors]++
		default:
			wrong[NonGlobalErrors]++
		}
	}
	return wrong
}
