package host

import (
	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/core/wordlist"
	"github.com/evoke-nlp/evoke/host/internal/store"
)

// A wordFilter keeps the events that a word list names, under the list's types.
type wordFilter struct {
	list        *wordlist.List
	conventions *segment.Conventions
	types       core.Types
	schema      core.Schema
}

func readWordFilter(path string, m *store.Manifest) (*wordFilter, error) {
	rows, err := corpus.WordList(path)
	if err != nil {
		return nil, err
	}
	entries := wordlist.Entries(rows, m.Conventions)
	f := &wordFilter{list: wordlist.New(entries), conventions: m.Conventions, types: wordlist.TypesOf(entries)}
	if len(f.types) == 0 {
		return nil, core.Faultf(path, 0, "every row has the type O, so no event would be kept")
	}
	f.schema.Attributes = m.Schema.Attributes
	if roles := m.Schema.RoleNames(); len(roles) > 0 {
		f.schema.Roles = map[string][]string{}
		for _, name := range f.types {
			f.schema.Roles[name] = roles
		}
	}
	return f, nil
}

func (f *wordFilter) apply(d *core.Document) {
	if len(d.Triggers) > 0 {
		d.Triggers = f.list.Keep(d.Triggers, f.conventions.Sentences(*d))
		d.Tidy()
	}
}
