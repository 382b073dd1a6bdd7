package graph

import (
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/syntax"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// arcs is the parses of a batch, as vectors of indices.
type arcs struct {
	words, sentences int
	sentenceOf       torch.Tensor // [W]
	// heads and dependents are the two ends of each arc, [A].
	heads, dependents torch.Tensor
	// from, to and relations list each arc in both directions, and a loop at each root.
	from, to, relations torch.Tensor
}

func arcsOf(batch *core.Batch, vocabulary sdk.Vocabulary, device torch.Device) *arcs {
	var heads, dependents, relations, roots, rootRelations []int
	first := 0
	for _, s := range batch.Sentences {
		tree, err := syntax.Of(s)
		torch.Fail(err)
		for i, relation := range vocabulary.Numbers(tree.Relation) {
			if tree.Head[i] == i {
				roots = append(roots, first+i)
				rootRelations = append(rootRelations, relation)
				continue
			}
			heads = append(heads, first+tree.Head[i])
			dependents = append(dependents, first+i)
			relations = append(relations, relation)
		}
		first += len(s.Tokens)
	}
	indices := func(lists ...[]int) torch.Tensor { return torch.FromInts(slices.Concat(lists...)).To(device) }
	return &arcs{
		words:      first,
		sentences:  len(batch.Sentences),
		sentenceOf: indices(batch.SentenceOfWords()),
		heads:      indices(heads),
		dependents: indices(dependents),
		from:       indices(heads, dependents, roots),
		to:         indices(dependents, heads, roots),
		relations:  indices(relations, relations, rootRelations),
	}
}

// fromHead gives each word its head's row, or zeros.
func (a *arcs) fromHead(x torch.Tensor) torch.Tensor {
	return x.Rows(a.heads).SumInto(a.words, a.dependents)
}

// fromDependents gives each word the sum of its dependents' rows.
func (a *arcs) fromDependents(x torch.Tensor) torch.Tensor {
	return x.Rows(a.dependents).SumInto(a.words, a.heads)
}

// fromSentence gives each word the sum of all its sentence's rows.
func (a *arcs) fromSentence(x torch.Tensor) torch.Tensor {
	return x.SumInto(a.sentences, a.sentenceOf).Rows(a.sentenceOf)
}
