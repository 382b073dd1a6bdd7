package frames

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/syntax"
)

// The roles of a predicate's arguments.
const (
	subject = iota
	object
	location
	time
	roles
)

// A frame's parts are the action, its clause, each argument, and the action together with each argument.
const parts = 2 + 2*roles

// A frame has a vector of length 1 for each part, or nil if that is missing.
type frame [parts][]float64

// A text is some sentences with their features. Its words are numbered through all of them.
type text struct {
	blocks     []*core.Block
	predicates []int
	clauses    [][]int      // each word, with its dependents
	arguments  [][roles]int // of each word; -1 for none
}

func read(batch *core.Batch, blocks []*core.Block) (*text, error) {
	t := &text{blocks: blocks}
	for _, s := range batch.Sentences {
		tree, err := syntax.Of(s)
		if err != nil {
			return nil, err
		}
		first, entities := len(t.clauses), syntax.EntityTypes(s)
		for i := range s.Tokens {
			if tree.IsMainVerb(i) || tree.IsCommonNoun(i) {
				t.predicates = append(t.predicates, first+i)
			}
			clause := []int{first + i}
			for _, child := range tree.Children[i] {
				clause = append(clause, first+child)
			}
			arguments := argumentsOf(tree, entities, i)
			for role, word := range arguments {
				if word >= 0 {
					arguments[role] += first
				}
			}
			t.clauses = append(t.clauses, clause)
			t.arguments = append(t.arguments, arguments)
		}
	}
	return t, nil
}

// argumentsOf takes a word's roles from the parse, with passives reversed.
func argumentsOf(tree *syntax.Tree, entities []string, predicate int) [roles]int {
	found := [roles]int{
		subject:  tree.Child(predicate, "nsubj", "poss"),
		object:   tree.Child(predicate, "dobj", "nsubjpass", "compound"),
		location: -1,
		time:     -1,
	}
	for _, child := range tree.Children[predicate] {
		word := child
		if complement := tree.Child(child, "pobj"); complement >= 0 {
			word = complement
		}
		switch {
		case tree.Relation[child] == "agent":
			found[subject] = word
		case slices.Contains([]string{"GPE", "LOC", "FAC"}, entities[word]):
			found[location] = word
		case entities[word] == "DATE" || entities[word] == "TIME":
			found[time] = word
		case word != child && found[object] < 0:
			found[object] = word
		}
	}
	return found
}

func (t *text) frame(word int) (f frame) {
	f[0] = t.embed(word)
	f[1] = t.embed(t.clauses[word]...)
	for role, argument := range t.arguments[word] {
		if argument >= 0 {
			f[2+role] = t.embed(argument)
			f[2+roles+role] = t.embed(word, argument)
		}
	}
	return f
}

// embed returns the direction of the sum of some words' features.
func (t *text) embed(words ...int) (sum []float64) {
	for _, b := range t.blocks {
		own := make([]float64, b.Width)
		for _, word := range words {
			for i, v := range b.Values[word*b.Width:][:b.Width] {
				own[i] += float64(v)
			}
		}
		sum = append(sum, own...)
	}
	return normalised(sum)
}

// normalised scales a vector to length 1. It returns nil for zeros.
func normalised(v []float64) []float64 {
	length := floats.Norm(v, 2)
	if length == 0 {
		return nil
	}
	floats.Scale(1/length, v)
	return v
}

func (t *text) meanFrame(words []int) (mean frame) {
	for _, word := range words {
		for part, v := range t.frame(word) {
			if mean[part] == nil {
				mean[part] = v
			} else if v != nil {
				floats.Add(mean[part], v)
			}
		}
	}
	for part := range mean {
		mean[part] = normalised(mean[part])
	}
	return mean
}
