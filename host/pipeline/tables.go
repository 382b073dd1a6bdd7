package pipeline

import (
	"fmt"
	"maps"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/internal/tomlfile"
)

// A table is one of a pipeline file's tables, not yet checked.
type table struct {
	path   string // such as "extractor[0]" or "training"
	values map[string]any
}

// text returns a value that is a string, or "".
func (t *table) text(key string) string {
	if o, ok := t.values[key].(override); ok {
		return o.text
	}
	s, _ := t.values[key].(string)
	return s
}

// name returns what --set calls the table's component.
func (t *table) name() string {
	if _, ok := t.values["name"]; ok {
		return t.text("name")
	}
	return t.text("plugin")
}

// tables is a whole file.
type tables struct {
	annotators, extractors         []*table
	discriminator, training, types *table
	arguments                      *table // empty if the file has none
	approximation                  bool
}

// components returns the tables in the order of [Pipeline.Components].
func (f *tables) components() []*table {
	all := slices.Concat(f.annotators, f.extractors, []*table{f.discriminator})
	if f.hasArguments() {
		all = append(all, f.arguments)
	}
	return all
}

// hasArguments reports whether the pipeline has that stage. The change arguments.plugin="" removes it.
func (f *tables) hasArguments() bool {
	_, changed := f.arguments.values["plugin"].(override)
	return len(f.arguments.values) > 0 && (!changed || f.arguments.text("plugin") != "")
}

// fixed returns the tables that every pipeline has, by name.
func (f *tables) fixed() map[string]*table {
	return map[string]*table{
		"training": f.training, "discriminator": f.discriminator, "arguments": f.arguments, "types": f.types,
	}
}

const approximationKey = "approximation"

var tableNames = []string{"annotator", "extractor", "discriminator", "arguments", "training", "types"}

// decode parses the text into its tables. An error is one of syntax, after which
// nothing more can be checked.
func (c *checker) decode(text string) (*tables, error) {
	top, positions, err := tomlfile.Decode(c.source.Name, text)
	if err != nil {
		return nil, err
	}
	c.positions = positions
	approximation, isBoolean := top[approximationKey].(bool)
	if !isBoolean && top[approximationKey] != nil {
		c.fault(approximationKey, "want true or false")
	}
	delete(top, approximationKey)
	for _, key := range slices.Sorted(maps.Keys(top)) {
		if !slices.Contains(tableNames, key) {
			c.fault(key, "unknown table%s\n"+
				"  valid tables: [[annotator]], [[extractor]], [discriminator], [arguments], [training], [types]",
				core.Suggest(key, tableNames))
		}
	}
	if values, isTable := top["arguments"].(map[string]any); isTable && len(values) == 0 {
		c.fault("arguments", `it needs a plugin, such as plugin = "roles"`)
	}
	return &tables{
		arguments:     c.singleTable(top, "arguments"),
		annotators:    c.tableArray(top, "annotator"),
		extractors:    c.tableArray(top, "extractor"),
		discriminator: c.singleTable(top, "discriminator"),
		training:      c.singleTable(top, "training"),
		types:         c.singleTable(top, "types"),
		approximation: approximation,
	}, nil
}

// tableArray returns the tables written as [[name]].
func (c *checker) tableArray(top map[string]any, name string) (found []*table) {
	entries, ok := tomlfile.Entries(top[name])
	if !ok && top[name] != nil {
		c.fault(name, "write [[%s]], with two brackets, above each one", name)
	}
	for i, entry := range entries {
		path := fmt.Sprintf("%s[%d]", name, i)
		if values, ok := entry.(map[string]any); ok {
			found = append(found, &table{path, values})
		} else {
			c.fault(path, `want a table: write [[%s]], and plugin = "NAME" below it`, name)
		}
	}
	return found
}

// singleTable returns the table written as [name], which is empty if the file has none.
func (c *checker) singleTable(top map[string]any, name string) *table {
	t := &table{name, map[string]any{}}
	switch value := top[name].(type) {
	case nil:
	case map[string]any:
		t.values = value
	case []map[string]any:
		c.fault(name, "a pipeline has only one: write [%s], with single brackets", name)
		t.values = value[0]
	default:
		c.fault(name, "want a table: write [%s], and its keys below it", name)
	}
	return t
}
