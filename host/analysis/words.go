package analysis

import (
	"cmp"
	"maps"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
)

// other is the type of a word that is in no trigger. No type's name is empty.
const other = ""

// A vocabulary says how often each word of a training set had each type. Case matters.
type vocabulary map[string]map[string]int

// typesByWord returns the types of the triggers that touch each word, or other.
func typesByWord(words []core.Token, triggers []core.Trigger) [][]string {
	types, none := make([][]string, len(words)), []string{other}
	for _, t := range triggers {
		from, to := segment.Touched(words, t)
		for w := from; w < to; w++ {
			types[w] = append(types[w], t.Type)
		}
	}
	for w := range types {
		if types[w] == nil {
			types[w] = none
		}
	}
	return types
}

// count gives a word in several triggers the type of the first.
func count(train []core.Document) vocabulary {
	v := vocabulary{}
	for _, d := range train {
		words := segment.Tokens(d)
		for w, types := range typesByWord(words, d.Triggers) {
			if v[words[w].Text] == nil {
				v[words[w].Text] = map[string]int{}
			}
			v[words[w].Text][types[0]]++
		}
	}
	return v
}

// global returns a seen word's commonest type. A tie goes to other, then to the first by name.
func (v vocabulary) global(word string) string {
	counts := v[word]
	return slices.MinFunc(slices.Collect(maps.Keys(counts)), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
}

func (v vocabulary) ambiguity() (words [4]int) {
	for _, counts := range v {
		if len(counts) > 1 || counts[other] == 0 {
			words[min(len(counts), len(words))-1]++
		}
	}
	return words
}

// A scored is a gold document, with what training says of its words.
type scored struct {
	core.Document
	words      []core.Token
	vocabulary vocabulary
	rareBelow  int
}

// group sorts triggers into the measures of frequency and directivity, by their first words.
func (s *scored) group(triggers []core.Trigger) map[string][]core.Trigger {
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
func (s *scored) wrongWords(predicted []core.Trigger) map[string]int {
	wrong, guesses := map[string]int{}, typesByWord(s.words, predicted)
	for w, gold := range typesByWord(s.words, s.Triggers) {
		switch word := s.words[w].Text; {
		case !slices.ContainsFunc(guesses[w], func(guess string) bool { return !slices.Contains(gold, guess) }):
		case s.vocabulary[word] == nil:
			wrong[UnseenErrors]++
		case slices.Contains(gold, s.vocabulary.global(word)):
			wrong[GlobalErrors]++
		default:
			wrong[NonGlobalErrors]++
		}
	}
	return wrong
}
