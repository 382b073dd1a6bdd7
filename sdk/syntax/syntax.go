// Package syntax reads an annotator's layers as a dependency tree and as entities.
package syntax

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// A Tree is a sentence's dependency parse. A layer that the sentence lacks is nil.
type Tree struct {
	Tag, Lemma, Relation []string
	// Head gives each word's head. A root is its own, and a sentence may have several.
	Head     []int
	Children [][]int
}

// Of reads the tree of a sentence that has the layer [core.LayerHead].
func Of(s core.Sentence) (*Tree, error) {
	n := len(s.Tokens)
	t := &Tree{
		Tag:      s.Layers[core.LayerTag],
		Lemma:    s.Layers[core.LayerLemma],
		Relation: s.Layers[core.LayerDependency],
		Head:     make([]int, n),
		Children: make([][]int, n),
	}
	for i, value := range s.Layers[core.LayerHead] {
		head, err := strconv.Atoi(value)
		if err != nil || head < 0 || head >= n {
			return nil, fmt.Errorf("the annotator gave %q the head %q, in a sentence of %d words",
				s.Tokens[i].Text, value, n)
		}
		t.Head[i] = head
		if head != i {
			t.Children[head] = append(t.Children[head], i)
		}
	}
	return t, nil
}

// IsNoun reports whether a word is a noun, common or proper.
func (t *Tree) IsNoun(i int) bool { return strings.HasPrefix(t.Tag[i], "NN") }

// IsVerb reports whether a word is a verb or a modal.
func (t *Tree) IsVerb(i int) bool { return strings.HasPrefix(t.Tag[i], "VB") || t.Tag[i] == "MD" }

// IsMainVerb reports whether a word is a verb that is neither a modal nor an auxiliary.
func (t *Tree) IsMainVerb(i int) bool {
	return strings.HasPrefix(t.Tag[i], "VB") && !strings.HasPrefix(t.Relation[i], "aux")
}

// IsCommonNoun reports whether a word is a noun that is no name.
func (t *Tree) IsCommonNoun(i int) bool { return t.Tag[i] == "NN" || t.Tag[i] == "NNS" }

// Child returns the last dependent of a word that has one of the relations, or -1.
func (t *Tree) Child(i int, relations ...string) int {
	for _, c := range slices.Backward(t.Children[i]) {
		if slices.Contains(relations, t.Relation[c]) {
			return c
		}
	}
	return -1
}

// FirstConjunct returns the word from which i inherits its place in the sentence.
func (t *Tree) FirstConjunct(i int) int {
	for t.Relation[i] == "conj" && t.Head[i] < i {
		i = t.Head[i]
	}
	return i
}

// Nearest returns, for each word, the nearest of the sources along the tree's arcs, and how many arcs
// away that is. Both are -1 for a word that no source reaches.
func (t *Tree) Nearest(sources ...int) (nearest, distance []int) {
	nearest = slices.Repeat([]int{-1}, len(t.Head))
	distance = slices.Clone(nearest)
	for _, source := range sources {
		nearest[source] = source
		distance[source] = 0
	}
	queue := slices.Clone(sources)
	reach := func(from, to int) {
		if nearest[to] < 0 {
			nearest[to] = nearest[from]
			distance[to] = distance[from] + 1
			queue = append(queue, to)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		word := queue[0]
		reach(word, t.Head[word])
		for _, child := range t.Children[word] {
			reach(word, child)
		}
	}
	return nearest, distance
}

// EntityTypes returns the type of the entity that each word is in, or "". It reads [core.LayerEntity].
func EntityTypes(s core.Sentence) []string {
	types := make([]string, len(s.Tokens))
	for i, label := range s.Layers[core.LayerEntity] {
		_, types[i], _ = strings.Cut(label, "-")
	}
	return types
}
