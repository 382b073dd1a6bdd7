package overlap

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// Groups puts duplicates and near-duplicates together, so that a caller can keep each group
// on one side of a split. A group holds indices into docs, in rising order. Every document is
// in one group, most of them alone, and the groups are in the order of their first documents.
//
// Two documents are near-duplicates if more than half of one's text is in the other.
func Groups(docs []core.Document) [][]int {
	return Prepare(Split{Documents: docs}).Groups()
}

// Groups is like the function [Groups].
func (p *Prepared) Groups() [][]int { return p.duplicates().groups() }

// GroupsBy is like [Groups], and also puts together the parts of a document, which have the
// same id, and the documents that have the same value of a field of [core.Document.Extra].
// "meta.source" names a field within a field. Unless field is empty, every document needs a value.
func GroupsBy(docs []core.Document, field string) ([][]int, error) {
	sets := Prepare(Split{Documents: docs}).duplicates()
	firstWithID, firstWithValue := map[string]int{}, map[string]int{}
	for i, d := range docs {
		if d.ID != "" {
			sets.joinFirst(firstWithID, d.ID, i)
		}
		if field == "" || field == "id" {
			continue
		}
		value := fieldValue(d.Extra, field)
		if value == "" {
			return nil, missingField(d, field)
		}
		sets.joinFirst(firstWithValue, value, i)
	}
	return sets.groups(), nil
}

// fieldValue returns a field as text, so that 7 and "7" are the same. It is empty for none, and for null.
func fieldValue(fields map[string]json.RawMessage, name string) string {
	if raw, ok := fields[name]; ok {
		var value string
		if json.Unmarshal(raw, &value) != nil {
			value = string(raw)
		}
		return strings.TrimSpace(value)
	}
	outer, inner, nested := strings.Cut(name, ".")
	var within map[string]json.RawMessage
	if !nested || json.Unmarshal(fields[outer], &within) != nil {
		return ""
	}
	return fieldValue(within, inner)
}

func missingField(d core.Document, field string) error {
	problem := fmt.Sprintf("document %.60q has no value for the field %q to group by", d.ID, field)
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(d.Extra)), func(name string) bool { return name == field })
	if len(others) == 0 {
		return fmt.Errorf("%s; give every record one, beside its id and text", problem)
	}
	return fmt.Errorf("%s%s\n  its fields: %s", problem, core.Suggest(field, others), strings.Join(others, ", "))
}

func (p *Prepared) duplicates() disjointSets {
	sets := make(disjointSets, len(p.texts))
	for i := range sets {
		sets[i] = i
	}
	first := map[string]int{}
	for i, t := range p.texts {
		if sets.joinFirst(first, t.normalized, i) {
			continue
		}
		for _, source := range p.index().sources(i, p.texts) {
			sets.join(i, source)
		}
	}
	return sets
}

// sources returns the other documents that have most of an indexed one. If several far longer ones
// have it, it is boilerplate that should not tie them all together, so only the first is given.
func (x *index) sources(own int, indexed []text) []int {
	t := indexed[own]
	matches := map[int]match{}
	most := 0 // of the bytes that any document has
	left := len(t.normalized)
	for _, s := range t.sentences {
		if 2*(most+left) <= len(t.normalized) {
			return nil
		}
		for _, document := range x.find(s.normalized, own) {
			m := matches[document]
			m.count(s)
			matches[document] = m
			most = max(most, m.bytes)
		}
		left -= len(s.normalized)
	}
	const farLonger = 4
	var alike, longer []int
	for document, m := range matches {
		switch {
		case !m.isShared(t):
		case len(indexed[document].normalized) > farLonger*len(t.normalized):
			longer = append(longer, document)
		default:
			alike = append(alike, document)
		}
	}
	if longer != nil {
		alike = append(alike, slices.Min(longer))
	}
	return alike
}

// disjointSets is a union-find forest. Each element holds its parent, and a set's root is its least element.
type disjointSets []int

func (s disjointSets) root(i int) int {
	for s[i] != i {
		s[i] = s[s[i]]
		i = s[i]
	}
	return i
}

func (s disjointSets) join(a, b int) {
	a, b = s.root(a), s.root(b)
	s[max(a, b)] = min(a, b)
}

// joinFirst joins an element to the first that had its key, and reports whether there was one.
func (s disjointSets) joinFirst(first map[string]int, key string, i int) bool {
	earlier, seen := first[key]
	if seen {
		s.join(i, earlier)
	} else {
		first[key] = i
	}
	return seen
}

func (s disjointSets) groups() [][]int {
	var groups [][]int
	numbers := make([]int, len(s)) // of each root's group
	for i := range s {
		root := s.root(i)
		if root == i {
			numbers[i] = len(groups)
			groups = append(groups, nil)
		}
		groups[numbers[root]] = append(groups[numbers[root]], i)
	}
	return groups
}
