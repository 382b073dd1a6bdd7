package evita

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/sdk/syntax"
	"github.com/evoke-nlp/evoke/sdk/wordnet"
)

// A sense is a noun with the number of one of its senses in WordNet 3, from 1.
type sense struct {
	lemma  string
	number int
}

// A sense is an event if it falls under one of eventRoots, and under none of exceptions.
var (
	eventRoots = []sense{
		{"act", 2}, {"approval", 4}, {"confirmation", 3}, {"conversation", 1}, {"desire", 1}, {"disapproval", 2},
		{"discussion", 2}, {"hope", 2}, {"plan", 1}, {"proposal", 1}, {"request", 1}, {"event", 1},
		{"phenomenon", 1}, {"thinking", 1}, {"statement", 1},
	}
	exceptions = []sense{
		{"cause", 1}, {"cloud", 1}, {"energy", 1}, {"explanation", 2}, {"policy", 1}, {"agreement", 1},
		{"amendment", 2}, {"formula", 1}, {"mathematical_statement", 1}, {"proposition", 1},
	}
)

// nouns decides which nouns are events.
type nouns struct {
	// ByFirstSense holds the lemmas whose first sense is an event. It says whether all their senses are.
	ByFirstSense map[string]bool `json:"by_first_sense"`
	// Uses counts each lemma in training, as no event and as an event.
	Uses map[string][2]uses `json:"uses"`
}

type uses struct{ All, Plural, Definite int }

func readNouns(ctx context.Context, folder string) (nouns, error) {
	n := nouns{ByFirstSense: map[string]bool{}, Uses: map[string][2]uses{}}
	db, err := wordnet.Open(ctx, folder)
	if err != nil {
		return n, err
	}
	senses, err := db.Senses("noun")
	if err != nil {
		return n, err
	}
	for _, s := range slices.Concat(eventRoots, exceptions) {
		if len(senses[s.lemma]) < s.number {
			return n, fmt.Errorf("this WordNet lacks sense %d of %q; Evita needs all of WordNet 3", s.number, s.lemma)
		}
	}
	isNoEvent := func(synset string) bool {
		above := db.Ancestors(synset)
		isAbove := func(s sense) bool { return above[senses[s.lemma][s.number-1]] }
		return !slices.ContainsFunc(eventRoots, isAbove) || slices.ContainsFunc(exceptions, isAbove)
	}
	for lemma, synsets := range senses {
		if !strings.Contains(lemma, "_") && !isNoEvent(synsets[0]) {
			n.ByFirstSense[lemma] = !slices.ContainsFunc(synsets, isNoEvent)
		}
	}
	return n, nil
}

func isPlural(t *syntax.Tree, i int) bool { return t.Tag[i] == "NNS" }

func isDefinite(t *syntax.Tree, i int) bool {
	determiner := t.Child(i, "det")
	return t.Child(i, "poss") >= 0 ||
		determiner >= 0 && slices.Contains([]string{"the", "this", "that", "these", "those"}, t.Lemma[determiner])
}

func (n nouns) count(t *syntax.Tree, i int, isEvent bool) {
	both := n.Uses[t.Lemma[i]]
	u := &both[0]
	if isEvent {
		u = &both[1]
	}
	u.All++
	if isPlural(t, i) {
		u.Plural++
	}
	if isDefinite(t, i) {
		u.Definite++
	}
	n.Uses[t.Lemma[i]] = both
}

// isEvent takes a noun whose senses are all events. It decides any other by naive Bayes if training had it
// twice, and otherwise by its first sense.
func (n nouns) isEvent(t *syntax.Tree, i int) bool {
	always, firstSense := n.ByFirstSense[t.Lemma[i]]
	both := n.Uses[t.Lemma[i]]
	if always || both[0].All+both[1].All < 2 {
		return firstSense
	}
	return both[1].likelihood(t, i) > both[0].likelihood(t, i)
}

// likelihood is in proportion to the probability of the class and the word's features, with add-one smoothing.
func (u uses) likelihood(t *syntax.Tree, i int) float64 {
	share := func(count int, has bool) float64 {
		if !has {
			count = u.All - count
		}
		return float64(count+1) / float64(u.All+2)
	}
	return float64(u.All) * share(u.Plural, isPlural(t, i)) * share(u.Definite, isDefinite(t, i))
}
