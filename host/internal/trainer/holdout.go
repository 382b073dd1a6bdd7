package trainer

import (
	"cmp"
	"math"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/overlap"
	"github.com/evoke-nlp/evoke/host/internal/runtime"
)

// A group is documents that are near-duplicates, and so must be on one side of a split.
type group struct {
	members  []int
	types    core.Types
	triggers int
	order    uint64
}

// HoldOut sets a share of the documents aside, the same ones whatever the seed. Near-duplicates stay
// together. It leaves each type in training, and sets none aside unless some of them have triggers.
func HoldOut(docs []core.Document, share float64) (train, dev []core.Document) {
	if share == 0 {
		return docs, nil
	}
	groups := groupsOf(docs)
	inTraining := map[string]int{} // how many groups have each type
	for _, g := range groups {
		for _, name := range g.types {
			inTraining[name]++
		}
	}
	wanted := int(math.Round(share * float64(len(docs))))
	held := map[int]bool{}
	triggers := 0
	for _, g := range groups {
		enough := len(held) >= wanted && (triggers > 0 || g.triggers == 0)
		tooLarge := len(g.members) > max(wanted, 1)
		isLast := func(name string) bool { return inTraining[name] == 1 }
		if enough || tooLarge || slices.ContainsFunc(g.types, isLast) {
			continue
		}
		for _, i := range g.members {
			held[i] = true
		}
		for _, name := range g.types {
			inTraining[name]--
		}
		triggers += g.triggers
	}
	for i, doc := range docs {
		if held[i] && triggers > 0 {
			dev = append(dev, doc)
		} else {
			train = append(train, doc)
		}
	}
	return train, dev
}

// groupsOf returns the groups in an order that looks random, and depends only on their text.
func groupsOf(docs []core.Document) (groups []group) {
	all, _ := overlap.GroupsBy(docs, "") // with no field to group by, it cannot fail
	for _, members := range all {
		var own []core.Document
		for _, i := range members {
			own = append(own, docs[i])
		}
		groups = append(groups, group{
			members:  members,
			types:    core.TypesOf(own),
			triggers: CountTriggers(own),
			order:    runtime.DeriveSeed(0, own[0].Text),
		})
	}
	slices.SortStableFunc(groups, func(a, b group) int { return cmp.Compare(a.order, b.order) })
	return groups
}
