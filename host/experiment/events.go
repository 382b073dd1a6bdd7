package experiment

import (
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// StoredEvents holds each test document's triggers with their arguments and attributes, but with no text.
type StoredEvents [][]core.Trigger

func storeEvents(docs []core.Document) StoredEvents {
	stored := make(StoredEvents, len(docs))
	for i, d := range docs {
		for _, t := range d.Triggers {
			event := core.Trigger{Start: t.Start, End: t.End, Type: t.Type, Attributes: t.Attributes}
			for _, a := range t.Arguments {
				event.Arguments = append(event.Arguments, core.Argument{Start: a.Start, End: a.End, Role: a.Role})
			}
			stored[i] = append(stored[i], event)
		}
	}
	return stored
}

// fits reports whether there are none, or they lie within the documents.
func (s StoredEvents) fits(test []core.Document) bool {
	if s == nil {
		return true
	}
	return slices.EqualFunc(s, test, func(triggers []core.Trigger, d core.Document) bool {
		return core.Document{Text: d.Text, Triggers: triggers}.Check() == nil
	})
}

// In returns copies of the test documents with these events.
func (s StoredEvents) In(test []core.Document) []core.Document {
	docs := slices.Clone(test)
	for i := range docs {
		docs[i].Triggers = slices.Clone(s[i])
		docs[i].Tidy()
	}
	return docs
}

// eventsChecksum is of the arguments and attributes, which a split's other [Checksums] leave out.
func (s *Split) eventsChecksum() string {
	if s.eventsDigest == "" {
		s.eventsDigest = digest(storeEvents(s.Train), storeEvents(s.Dev), storeEvents(s.Test))
	}
	return s.eventsDigest
}
