package wordnet

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// A Count says how often a word occurs in training, and how often in a trigger.
type Count struct{ All, Events int }

// ChooseRoots treats each noun or verb sub-hierarchy as a classifier that calls all its
// words events, and makes the n with the best F-measure the lexicon's Roots.
func (db *Database) ChooseRoots(words map[string]Count, n int) {
	under := map[string]Count{}
	events := 0
	for word, c := range words {
		word = strings.ToLower(word)
		events += c.Events
		above := map[string]bool{}
		for _, lemma := range db.Nouns.lemmasOf(word, nounEndings) {
			db.addAncestors(db.senses["n"+lemma], above)
		}
		for _, lemma := range db.Verbs.lemmasOf(word, verbEndings) {
			db.addAncestors(db.senses["v"+lemma], above)
		}
		for key := range above {
			under[key] = Count{under[key].All + c.All, under[key].Events + c.Events}
		}
	}
	fMeasure := func(key string) float64 { return 2 * float64(under[key].Events) / float64(under[key].All+events) }
	roots := slices.SortedFunc(maps.Keys(under), func(a, b string) int {
		return cmp.Or(cmp.Compare(fMeasure(b), fMeasure(a)), cmp.Compare(a, b))
	})
	roots = roots[:min(n, len(roots))]
	for _, key := range roots {
		db.Roots = append(db.Roots, db.synsets[key].words[0]+"."+key)
	}
	for pos, part := range map[string]*Words{"n": &db.Nouns, "v": &db.Verbs} {
		for lemma := range part.Lemmas {
			above := map[string]bool{}
			db.addAncestors(db.senses[pos+lemma], above)
			for bit, key := range roots {
				if above[key] {
					part.Lemmas[lemma] |= 1 << bit
				}
			}
		}
	}
}

// addAncestors adds synsets and all their hypernyms to a set.
func (db *Database) addAncestors(keys []string, above map[string]bool) {
	for _, key := range keys {
		if s := db.synsets[key]; s != nil && !above[key] {
			above[key] = true
			db.addAncestors(s.hypernyms, above)
		}
	}
}
