package roles

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// A network scores the words around triggers. Below, a batch has W words with D features each, and
// E sites with P words in all. H is the hidden width.
type network struct {
	hidden           int
	word, trigger    learn.Linear // D to 2H
	types, distances torch.Tensor // [types, 2H] and [2·farthest + 1, H]
	layers           []layer
	last             learn.Linear // a convolution
	ofRoles          learn.Linear // 3H to a score for each role and part
	byRole, byPart   torch.Tensor // the weights that a role's parts share, and those that all roles do
	ofAttributes     learn.Linear // 5H to a score for each attribute and value
}

// rareStart is the first score for beginning an argument, which few words do.
const rareStart = -4

func (n *network) build(w *learn.Weights, shape learn.Shape, hidden, layers, roles, attributeColumns int) {
	n.hidden = hidden
	n.word = w.AddLinear("word", shape.Width, 2*hidden)
	n.trigger = w.AddLinear("trigger", shape.Width, 2*hidden)
	n.types = w.Add("types", learn.Plain, torch.Normal(0.3, shape.Types, 2*hidden))
	n.distances = w.Add("distances", learn.Plain, torch.Normal(0.5, 2*farthest+1, hidden))
	for i := range layers {
		n.layers = append(n.layers, addLayer(w, fmt.Sprint("layer.", i), hidden))
	}
	n.last = w.AddLinear("last", 3*hidden, hidden)

	roles = max(roles, 1) // a layer needs an output, even if nothing reads it
	n.ofRoles = w.AddLinear("roles", 3*hidden, roles*int(parts))
	starts := slices.Repeat([]float32{begins: rareStart, continues: 0, ends: 0, alone: rareStart}, roles)
	n.ofRoles.Bias = w.Replace("roles.bias", torch.FromFloats(starts, len(starts)))
	n.byRole = w.Add("roles.by_role", learn.Decaying, torch.Zeros(roles, 1, 3*hidden))
	n.byPart = w.Add("roles.by_part", learn.Decaying, torch.Zeros(1, int(parts), 3*hidden))
	n.ofAttributes = w.AddLinear("attributes", 5*hidden, max(attributeColumns, 1))
}

// farthest is the last class of distance.
const farthest = 10

// distanceClass numbers a word's place from a trigger, from −farthest to farthest: singly up to 4, and then in octaves.
func distanceClass(word int, s site) int {
	class := func(distance int) int { return min(distance, bits.Len(uint(distance-1))+2, farthest) }
	switch {
	case word < s.Trigger.Start:
		return -class(s.Trigger.Start - word)
	case word >= s.Trigger.End:
		return class(word - s.Trigger.End + 1)
	}
	return 0
}

// A reading is what is computed once for all the triggers of a batch.
type reading struct {
	features    torch.Tensor // [W, D], normalised
	term, scale torch.Tensor // [W, H]
}

func (n *network) read(features torch.Tensor, dropout float64) reading {
	features = normalised(features).Dropout(dropout)
	halves := n.word.Apply(features).Split(1, n.hidden, n.hidden)
	return reading{features, torch.Call("contiguous", halves[0]), torch.Call("contiguous", halves[1])}
}

// scores returns [P, roles·parts] for the words of the sites in turn, and [E, attribute values].
// A word j is paired with a trigger t as GELU(A·j + B·t + (C·j) ⊙ (D·t) + their distance's embedding),
// where B·t and D·t include an embedding of the trigger's type.
func (n *network) scores(words reading, sites []site, dropout float64) (ofRoles, ofAttributes torch.Tensor) {
	at := indicesOf(sites)
	index := func(values []int) torch.Tensor { return torch.FromInts(values).To(words.features.Device()) }
	siteOf, wordOf := index(at.siteOf), index(at.wordOf)

	triggers := words.features.Rows(index(at.firstWords)).Add(words.features.Rows(index(at.lastWords))).Scale(0.5)
	halves := n.trigger.Apply(triggers).Add(n.types.Rows(index(at.types))).Split(1, n.hidden, n.hidden)
	term, scale := halves[0], halves[1]

	pairs := words.term.Rows(wordOf).Add(term.Rows(siteOf)).Add(n.distances.Rows(index(at.distances)))
	pairs = torch.Call("addcmul", pairs, words.scale.Rows(wordOf), scale.Rows(siteOf)).GELU()

	together := layoutOf(at.lengths, pairs.Device(), dropout)
	states := pairs
	for _, l := range n.layers {
		states = l.apply(states, together)
	}
	states = normalised(states)
	states = torch.Cat(1, states, together.convolve(n.last, states))
	ofRoles = torch.Cat(1, states, pairs).Dropout(dropout).Linear(n.roleWeights(), n.ofRoles.Bias)

	around := torch.Cat(1, states.Rows(index(at.firstPairs)), states.Rows(index(at.lastPairs)), term.GELU())
	return ofRoles, n.ofAttributes.Apply(around.Dropout(dropout))
}

// roleWeights adds the shared weights to each role's own, so that a rare role learns from the others where spans end.
func (n *network) roleWeights() torch.Tensor {
	return n.ofRoles.Weight.Add(n.byRole.Add(n.byPart).Reshape(-1, 3*n.hidden))
}

// indices say where the sites' pairs come from.
type indices struct {
	siteOf, wordOf, distances []int // of each pair
	lengths, types            []int // of each site
	firstWords, lastWords     []int // of each site's trigger, in the batch
	firstPairs, lastPairs     []int // likewise, among the pairs
}

func indicesOf(sites []site) (at indices) {
	for i, s := range sites {
		at.lengths = append(at.lengths, s.words())
		at.types = append(at.types, s.Trigger.Type-1)
		at.firstWords = append(at.firstWords, s.first+s.Trigger.Start)
		at.lastWords = append(at.lastWords, s.first+s.Trigger.End-1)
		at.firstPairs = append(at.firstPairs, len(at.siteOf)+s.Trigger.Start-s.start)
		at.lastPairs = append(at.lastPairs, len(at.siteOf)+s.Trigger.End-1-s.start)
		for word := s.start; word < s.end; word++ {
			at.siteOf = append(at.siteOf, i)
			at.wordOf = append(at.wordOf, s.first+word)
			at.distances = append(at.distances, farthest+distanceClass(word, s))
		}
	}
	return at
}
