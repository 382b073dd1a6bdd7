// Package partition divides a corpus into train, dev and test.
package partition

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/overlap"
)

// Options say how to divide.
type Options struct {
	// Dev and Test are shares of the documents, from 0 to 1. Train gets the rest.
	Dev, Test float64
	// GroupBy names a field whose values are kept together, as in [overlap.GroupsBy].
	GroupBy string
	// Seed picks one of the possible divisions.
	Seed uint64
}

// Splits are the parts of a corpus. Each has its documents in their old order.
type Splits struct {
	Train, Dev, Test []core.Document
	// Groups counts the sets of documents that had to stay together.
	Groups int
}

// ErrTooFew says that a corpus has fewer groups of documents than it is to have splits.
var ErrTooFew = errors.New("there are too few documents to split")

// A group is documents that go to the same split.
type group struct {
	members []int
	types   core.Types
	rank    [sha256.Size]byte
	split   *[]core.Document
}

// Divide splits documents so that near-duplicates stay together. Where the corpus allows it,
// train has every type, and dev and test have triggers. The same documents, options and seed
// give the same splits.
func Divide(docs []core.Document, options Options) (*Splits, error) {
	if valid := options.Dev >= 0 && options.Test >= 0 && options.Dev+options.Test < 1; !valid {
		return nil, errors.New("the shares of dev and test must be 0 or more, and add up to less than 1; " +
			"write a tenth as 0.1")
	}
	sets, err := overlap.GroupsBy(docs, options.GroupBy)
	if err != nil {
		return nil, err
	}
	splits := &Splits{Groups: len(sets)}
	d := newDivider(docs, sets, options.Seed, &splits.Train)
	size := func(share float64) int {
		if share == 0 {
			return 0
		}
		return max(1, int(math.Round(share*float64(len(docs)))))
	}
	quotas := []*quota{{&splits.Test, size(options.Test)}, {&splits.Dev, size(options.Dev)}}
	quotas = slices.DeleteFunc(quotas, func(q *quota) bool { return q.room == 0 })
	if len(sets) <= len(quotas) {
		return nil, fmt.Errorf("%w: %d document(s) in %d group(s) that must stay together",
			ErrTooFew, len(docs), len(sets))
	}
	for _, q := range quotas {
		d.moveFirst(q)
	}
	for _, q := range quotas {
		d.fill(q)
	}

	splitOf := make([]*[]core.Document, len(docs))
	for _, g := range d.groups {
		for _, i := range g.members {
			splitOf[i] = g.split
		}
	}
	for i, split := range splitOf {
		*split = append(*split, docs[i])
	}
	return splits, nil
}

// A quota is how many more documents a split is to get.
type quota struct {
	split *[]core.Document
	room  int
}

// A divider moves groups out of train.
type divider struct {
	groups  []*group // in an order that looks random
	train   *[]core.Document
	inTrain int            // how many groups
	having  map[string]int // how many of those have each type
}

func newDivider(docs []core.Document, sets [][]int, seed uint64, train *[]core.Document) *divider {
	d := &divider{train: train, inTrain: len(sets), having: map[string]int{}}
	for _, members := range sets {
		var own []core.Document
		var texts []string
		for _, i := range members {
			own = append(own, docs[i])
			texts = append(texts, docs[i].Text)
		}
		g := &group{members: members, types: core.TypesOf(own), split: train}
		g.rank = sha256.Sum256(fmt.Append(nil, seed, " ", slices.Min(texts)))
		for _, name := range g.types {
			d.having[name]++
		}
		d.groups = append(d.groups, g)
	}
	slices.SortStableFunc(d.groups, func(a, b *group) int { return bytes.Compare(a.rank[:], b.rank[:]) })
	return d
}

// isSpare reports whether train has all of a group's types in other groups too.
func (d *divider) isSpare(g *group) bool {
	return !slices.ContainsFunc(g.types, func(name string) bool { return d.having[name] == 1 })
}

// moveFirst gives a split its first group, so that it is not empty.
func (d *divider) moveFirst(q *quota) {
	cost := func(g *group) []int { // the gravest first
		excess := max(0, len(g.members)-q.room)
		return []int{count(!d.isSpare(g)), count(len(g.types) == 0), excess}
	}
	candidates := slices.DeleteFunc(slices.Clone(d.groups), func(g *group) bool { return g.split != d.train })
	d.move(slices.MinFunc(candidates, func(a, b *group) int { return slices.Compare(cost(a), cost(b)) }), q)
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// fill moves each group that train can spare, and that brings the split nearer to its size.
func (d *divider) fill(q *quota) {
	for _, g := range d.groups {
		if g.split == d.train && d.inTrain > 1 && len(g.members) < 2*q.room && d.isSpare(g) {
			d.move(g, q)
		}
	}
}

func (d *divider) move(g *group, q *quota) {
	g.split = q.split
	q.room -= len(g.members)
	d.inTrain--
	for _, name := range g.types {
		d.having[name]--
	}
}
