package experiment

import (
	"cmp"
	"math"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/overlap"
	"github.com/evoke-nlp/evoke/core/segment"
)

// assignFolds returns each document's fold, from 0, in an order that looks random but depends on
// the texts alone. Near-duplicates share a fold, as do documents with the same value of the field.
func assignFolds(docs []core.Document, folds int, field string) ([]int, error) {
	groups, err := overlap.GroupsBy(docs, field)
	if err != nil {
		return nil, err
	}
	rank := ranks(docs, "fold")
	for _, group := range groups {
		slices.SortFunc(group, func(a, b int) int { return rank[a] - rank[b] })
	}
	// A field's groups may differ much in size. Placing the largest first evens the folds out.
	weight := func(group []int) int {
		if field == "" {
			return 1
		}
		return len(group)
	}
	slices.SortStableFunc(groups, func(a, b []int) int { return cmp.Or(weight(b)-weight(a), rank[a[0]]-rank[b[0]]) })

	foldOf, loads := make([]int, len(docs)), make([]int, folds)
	for _, group := range groups {
		lightest := slices.Index(loads, slices.Min(loads))
		loads[lightest] += weight(group)
		for _, i := range group {
			foldOf[i] = lightest
		}
	}
	return foldOf, nil
}

// ranks numbers the distinct texts from 0, in an order that looks random but depends
// on nothing else. Identical texts get one number.
func ranks(docs []core.Document, purpose string) []int {
	sums := make([]string, len(docs))
	for i, d := range docs {
		sums[i] = digest(purpose, d.Text)
	}
	order := slices.Compact(slices.Sorted(slices.Values(sums)))
	ranks := make([]int, len(docs))
	for i, sum := range sums {
		ranks[i], _ = slices.BinarySearch(order, sum)
	}
	return ranks
}

// sample returns a fraction of a training set. A smaller sample lies within each larger one.
func sample(docs []core.Document, fraction float64) (kept []core.Document) {
	if fraction == 1 {
		return docs
	}
	units := segment.Units(docs)
	order := ranks(units, "fraction")
	want := max(1, int(math.Round(fraction*float64(slices.Max(order)+1))))
	for i, rank := range order {
		if rank < want {
			kept = append(kept, units[i])
		}
	}
	return kept
}
