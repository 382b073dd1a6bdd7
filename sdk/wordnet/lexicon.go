// Package wordnet reads WordNet 3's database files for stems, root verbs and hypernyms.
package wordnet

import (
	"iter"
	"slices"
	"strings"
)

// A Lexicon is the part of WordNet that a trained model needs. It can be saved as JSON.
type Lexicon struct {
	Nouns, Verbs, Adjectives Words
	// RootVerbs gives the verb that a noun or an adjective derives from.
	RootVerbs map[string]string
	// Roots names the chosen sub-hierarchies.
	Roots []string
}

// Words holds the lemmas of one part of speech.
type Words struct {
	// Lemmas has a bit for each of the Roots that one of a lemma's senses falls under.
	Lemmas map[string]uint64
	// Irregular gives the lemmas of the forms that no rule covers.
	Irregular map[string][]string
}

// The regular endings, each followed by what replaces it.
var (
	nounEndings = []string{
		"s", "", "ses", "s", "xes", "x", "zes", "z", "ches", "ch", "shes", "sh", "men", "man", "ies", "y",
	}
	verbEndings      = []string{"s", "", "ies", "y", "es", "e", "es", "", "ed", "e", "ed", "", "ing", "e", "ing", ""}
	adjectiveEndings = []string{"er", "e", "est", "e", "er", "", "est", ""}
)

// inflectedFrom returns the lemmas of which a word may be an inflected form.
func (w *Words) inflectedFrom(word string, endings []string) []string {
	lemmas := slices.Clone(w.Irregular[word])
	for ; len(endings) > 0; endings = endings[2:] {
		if stem, ok := strings.CutSuffix(word, endings[0]); ok && !strings.HasSuffix(word, "ss") {
			lemmas = append(lemmas, stem+endings[1])
		}
	}
	return slices.DeleteFunc(lemmas, func(lemma string) bool { _, ok := w.Lemmas[lemma]; return !ok })
}

// lemmasOf is like inflectedFrom, with the word itself.
func (w *Words) lemmasOf(word string, endings []string) []string {
	return append(w.inflectedFrom(word, endings), word)
}

// Stem returns a word without its inflection, in lower case, given its Penn Treebank
// tag; and the verb that it is or derives from, if any.
func (l *Lexicon) Stem(word, tag string) (stem, verb string) {
	stem = strings.ToLower(word)
	var lemmas []string
	switch tag {
	case "NNS", "NNPS":
		lemmas = l.Nouns.inflectedFrom(stem, nounEndings)
	case "VBP":
		if _, plain := l.Verbs.Lemmas[stem]; !plain { // am, are
			lemmas = l.Verbs.Irregular[stem]
		}
	case "VBD", "VBG", "VBN", "VBZ":
		lemmas = l.Verbs.inflectedFrom(stem, verbEndings)
	case "JJR", "JJS":
		lemmas = l.Adjectives.inflectedFrom(stem, adjectiveEndings)
	}
	if len(lemmas) > 0 {
		stem = lemmas[0]
	}
	switch {
	case strings.HasPrefix(tag, "VB"):
		return stem, stem
	case strings.HasPrefix(tag, "NN"), strings.HasPrefix(tag, "JJ"):
		return stem, l.RootVerbs[stem]
	}
	return stem, ""
}

// RootsOf yields the Roots that any sense of a word falls under, as a noun or as a verb.
func (l *Lexicon) RootsOf(word string) iter.Seq[string] {
	word = strings.ToLower(word)
	var under uint64
	for _, lemma := range l.Nouns.lemmasOf(word, nounEndings) {
		under |= l.Nouns.Lemmas[lemma]
	}
	for _, lemma := range l.Verbs.lemmasOf(word, verbEndings) {
		under |= l.Verbs.Lemmas[lemma]
	}
	return func(yield func(string) bool) {
		for bit, root := range l.Roots {
			if under>>bit&1 == 1 && !yield(root) {
				return
			}
		}
	}
}
