package core

import "slices"

// A Renaming gives event types new names. The key [AnyType] stands for each type that
// has no entry of its own, and the new name "" drops a type's triggers.
type Renaming map[string]string

// AnyType is the key of a [Renaming] for all other types.
const AnyType = "*"

// Apply returns copies of the documents with their triggers renamed.
func (r Renaming) Apply(docs []Document) []Document {
	if len(r) == 0 {
		return docs
	}
	docs = slices.Clone(docs)
	for i := range docs {
		var kept []Trigger
		for _, t := range docs[i].Triggers {
			if name, ok := r[t.Type]; ok {
				t.Type = name
			} else if name, ok := r[AnyType]; ok {
				t.Type = name
			}
			if t.Type != "" {
				kept = append(kept, t)
			}
		}
		docs[i].Triggers = kept
		docs[i].Tidy()
	}
	return docs
}
