package core

import (
	"maps"
	"slices"
)

// A Schema lists the roles and the attributes that events have. All its lists are sorted.
type Schema struct {
	// Roles lists the roles of each event type that has any.
	Roles map[string][]string `json:"roles,omitempty"`
	// Attributes lists the values that each attribute has when it is held.
	Attributes map[string][]string `json:"attributes,omitempty"`
}

// SchemaOf returns the schema of the documents' triggers.
func SchemaOf(docs []Document) (s Schema) {
	for _, d := range docs {
		s.Add(d.Triggers)
	}
	return s
}

// Add takes in the roles and attributes of some triggers.
func (s *Schema) Add(triggers []Trigger) {
	for _, t := range triggers {
		for _, a := range t.Arguments {
			insert(&s.Roles, t.Type, a.Role)
		}
		for name, value := range t.Attributes.Held() {
			insert(&s.Attributes, name, value)
		}
	}
}

func insert(lists *map[string][]string, key, value string) {
	if *lists == nil {
		*lists = map[string][]string{}
	}
	if at, found := slices.BinarySearch((*lists)[key], value); !found {
		(*lists)[key] = slices.Insert((*lists)[key], at, value)
	}
}

// IsZero reports whether there are neither roles nor attributes.
func (s Schema) IsZero() bool { return len(s.Roles)+len(s.Attributes) == 0 }

// RoleNames returns the roles of all types together.
func (s Schema) RoleNames() []string {
	all := slices.Concat(slices.Collect(maps.Values(s.Roles))...)
	slices.Sort(all)
	return slices.Compact(all)
}

// AttributeNames returns the names of the attributes.
func (s Schema) AttributeNames() []string { return slices.Sorted(maps.Keys(s.Attributes)) }
