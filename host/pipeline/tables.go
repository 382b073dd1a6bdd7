package pipeline

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/evoke-nlp/evoke/core"
)

// A table is one of a pipeline file's tables, not yet checked.
type table struct {
	path   string // such as "extractor[0]" or "training"
	values map[string]any
}

// An override is a value from the command line, which has no type until its option is known.
type override struct {
	argument, text string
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
}

// components returns the tables in the order of [Pipeline.Components].
func (f *tables) components() []*table {
	return slices.Concat(f.annotators, f.extractors, []*table{f.discriminator})
}

var tableNames = []string{"annotator", "extractor", "discriminator", "training", "types"}

// decode parses the text into its tables. An error is one of syntax, after which
// nothing more can be checked.
func (c *checker) decode(text string) (*tables, error) {
	var top map[string]any
	if _, err := toml.Decode(text, &top); err != nil {
		if syntax, ok := errors.AsType[toml.ParseError](err); ok {
			return nil, &core.Fault{File: c.source.Name, Line: syntax.Position.Line, Column: syntax.Position.Col, Message: "this is not valid TOML: " + syntax.Message}
		}
		return nil, core.Faultf(c.source.Name, 0, "%v", err)
	}
	c.positions = locate(text)
	for _, key := range slices.Sorted(maps.Keys(top)) {
		if !slices.Contains(tableNames, key) {
			c.fault(key, "unknown table%s\n  valid tables: [[annotator]], [[extractor]], [discriminator], [training], [types]", core.Suggest(key, tableNames))
		}
	}
	return &tables{
		annotators: c.several(top, "annotator"), extractors: c.several(top, "extractor"),
		discriminator: c.single(top, "discriminator"), training: c.single(top, "training"), types: c.single(top, "types"),
	}, nil
}

func (c *checker) several(top map[string]any, name string) (found []*table) {
	var entries []any
	switch value := top[name].(type) {
	case nil:
	case []any:
		entries = value
	case []map[string]any:
		for _, entry := range value {
			entries = append(entries, entry)
		}
	default:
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

func (c *checker) single(top map[string]any, name string) *table {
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

// override applies the arguments of --set, each NAME.KEY=VALUE. A component answers to
// the name that it has in the file, and to the one that it has been given since.
func (c *checker) override(file *tables, arguments []string) {
	targets := map[string]*table{"training": file.training, "discriminator": file.discriminator, "types": file.types}
	for _, argument := range arguments {
		for _, t := range file.components() {
			if targets[t.name()] == nil && t.name() != "" {
				targets[t.name()] = t
			}
		}
		names := slices.Sorted(maps.Keys(targets))
		path, text, assigns := strings.Cut(argument, "=")
		name, key, dotted := strings.Cut(strings.TrimSpace(path), ".")
		switch {
		case !assigns || !dotted:
			c.argumentFault(argument, "want NAME.KEY=VALUE, such as training.epochs=3\n  valid names: %s", strings.Join(names, ", "))
		case targets[name] == nil:
			c.argumentFault(argument, "the pipeline has nothing named %q%s\n  valid names: %s", name, core.Suggest(name, names), strings.Join(names, ", "))
		default:
			text = strings.TrimSpace(text)
			if len(text) > 1 && text[0] == '"' && text[len(text)-1] == '"' {
				text = text[1 : len(text)-1]
			}
			targets[name].values[key] = override{argument, text}
		}
	}
}
