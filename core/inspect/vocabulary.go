package inspect

import (
	"cmp"
	"maps"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
)

// other is the type of a word that is in no trigger. No type's name is empty.
const other = ""

// A Vocabulary says how often each word of a training set had each type. Case matters.
type Vocabulary map[string]map[string]int

// TypesByWord returns the types of the triggers that touch each word, or the empty one for Other.
func TypesByWord(words []core.Token, triggers []core.Trigger) [][]string {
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

// Count gives a word in several triggers the type of the first.
func Count(train []core.Document) Vocabulary {
	v := Vocabulary{}
	for _, d := range train {
		words := segment.Tokens(d)
		for w, types := range TypesByWord(words, d.Triggers) {
			if v[words[w].Text] == nil {
				v[words[w].Text] = map[string]int{}
			}
			v[words[w].Text][types[0]]++
		}
	}
	return v
}

// Commonest returns a seen word's commonest type. A tie goes to Other, then to the first by name.
func (v Vocabulary) Commonest(word string) string {
	counts := v[word]
	return slices.MinFunc(slices.Collect(maps.Keys(counts)), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b))
	})
}

// Ambiguity counts the words of triggers that have 1, 2, 3, and 4 or more types, Other included.
func (v Vocabulary) Ambiguity() (words [4]int) {
	for _, counts := range v {
		if len(counts) > 1 || counts[other] == 0 {
			words[min(len(counts), len(words))-1]++
		}
	}
	return words
}
