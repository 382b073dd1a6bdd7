package experiment

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/internal/tomlfile"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

// A source is an experiment file, with the faults found in it so far.
type source struct {
	name      string
	positions tomlfile.Positions
	faults    []error
}

// report adds an error, or each of several joined ones, unless it is already there.
func (s *source) report(err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range joined.Unwrap() {
			s.report(each)
		}
	} else if err != nil && !slices.ContainsFunc(s.faults, func(old error) bool { return old.Error() == err.Error() }) {
		s.faults = append(s.faults, err)
	}
}

// resolve returns a path of the file as one from the working folder.
func (s *source) resolve(path string) string {
	path, _ = tomlfile.Path(filepath.Dir(s.name), path) // reading it will say that it is not there
	return path
}

// A table is part of an experiment file. Its methods read keys, and report those of the
// wrong type.
type table struct {
	*source
	path   string // such as "corpus[0]", or "" for the top
	values map[string]any
	valid  []string // the keys asked for
}

func (t *table) at(key string) string { return strings.TrimPrefix(t.path+"."+key, ".") }

func (t *table) fault(key, format string, args ...any) {
	at := t.positions.Of(t.at(key))
	message := t.at(key) + ": " + fmt.Sprintf(format, args...)
	t.report(&core.Fault{File: t.name, Line: at.Line, Column: at.Column, Message: message})
}

func (t *table) take(key string) any {
	if !slices.Contains(t.valid, key) {
		t.valid = append(t.valid, key)
	}
	return t.values[key]
}

// done reports the keys that nothing has asked for.
func (t *table) done() {
	for _, key := range slices.Sorted(maps.Keys(t.values)) {
		if !slices.Contains(t.valid, key) {
			t.fault(key, "unknown key%s\n  valid keys: %s", core.Suggest(key, t.valid), strings.Join(t.valid, ", "))
		}
	}
}

func (t *table) checked(o core.Option) (value any) {
	if raw := t.take(o.Name); raw != nil {
		var err error
		if value, err = o.Check(raw); err != nil {
			t.fault(o.Name, "%v", err)
			return nil
		}
	}
	return value
}

func (t *table) text(key string) string {
	text, _ := t.checked(core.Option{Name: key, Type: core.String}).(string)
	return strings.TrimSpace(text)
}

func (t *table) flag(key string) bool {
	return t.checked(core.Option{Name: key, Type: core.Boolean}) == true
}

func (t *table) whole(key string, least, most float64) int {
	n, _ := t.checked(core.Option{Name: key, Type: core.Integer, Min: &least, Max: &most}).(int64)
	return int(n)
}

// list reads a list that is not empty, or a single value as a list of one.
func list[T string | int64 | float64](t *table, key, want string) (values []T) {
	raw := t.take(key)
	entries, isList := raw.([]any)
	if !isList && raw != nil {
		entries = []any{raw}
	}
	for _, entry := range entries {
		value, ok := entry.(T)
		if n, isWhole := entry.(int64); isWhole && !ok {
			value, ok = any(float64(n)).(T)
		}
		if ok {
			values = append(values, value)
		}
	}
	if raw != nil && len(values) < max(1, len(entries)) {
		t.fault(key, "want %s", want)
	}
	return values
}

// paths reads corpus paths. Both halves of PATH@LIST are relative to the file.
func (t *table) paths(key string) []string {
	paths := list[string](t, key, "a path in quotes, or a list of them")
	for i, path := range paths {
		paths[i] = t.resolve(path)
		if exists(paths[i]) {
			continue
		}
		for at, c := range path { // a folder's name may have an @ too
			if c == '@' && exists(t.resolve(path[at+1:])) {
				paths[i] = t.resolve(path[:at]) + "@" + t.resolve(path[at+1:])
				break
			}
		}
	}
	return paths
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// tables reads an array of tables, of which there must be at least one.
func (t *table) tables(key, example string) (found []*table) {
	entries, _ := tomlfile.Entries(t.take(key))
	for i, entry := range entries {
		if values, ok := entry.(map[string]any); ok {
			found = append(found, &table{source: t.source, path: fmt.Sprintf("%s[%d]", key, i), values: values})
		}
	}
	if len(found) < max(1, len(entries)) {
		t.fault(key, "write [[%s]], with two brackets, above each one, and %s below it", key, example)
	}
	return found
}

// leaves calls visit for each NAME.KEY of a table of settings, however its dots are quoted.
func (t *table) leaves(key string, visit func(name string, value any)) {
	var walk func(name string, value any)
	walk = func(name string, value any) {
		values, nested := value.(map[string]any)
		if !nested {
			visit(name, value)
		}
		for _, part := range slices.Sorted(maps.Keys(values)) {
			walk(strings.TrimPrefix(name+"."+part, "."), values[part])
		}
	}
	if raw := t.take(key); raw != nil {
		if _, ok := raw.(map[string]any); !ok {
			example := map[string]string{"set": "3", "grid": "[3, 6]"}[key]
			t.fault(key, "want a table, such as %s = { training.epochs = %s }", key, example)
			return
		}
		walk("", raw)
	}
}

func (t *table) change(key, name string, value any) pipeline.Change {
	switch value.(type) {
	case string:
		value = fmt.Sprintf(`"%s"`, value) // so that its own quotes and spaces stay
	case []any, []map[string]any, map[string]any:
		t.fault(key+"."+name, "want a single value; a list of values to choose from belongs in a pipeline's grid")
	}
	return pipeline.Change{
		Assignment: fmt.Sprintf("%s=%v", name, value),
		File:       t.name, Dir: filepath.Dir(t.name), Line: t.positions.Of(t.at(key + "." + name)).Line,
	}
}

func (t *table) changes(key string, shared bool) (changes []pipeline.Change) {
	t.leaves(key, func(name string, value any) {
		c := t.change(key, name, value)
		c.Shared = shared
		changes = append(changes, c)
	})
	return changes
}

func (t *table) choices(key string) (grid [][]pipeline.Change) {
	t.leaves(key, func(name string, value any) {
		values, _ := value.([]any)
		if len(values) == 0 {
			t.fault(key+"."+name, "want a list of the values to try, such as [1e-4, 2e-4]")
			return
		}
		var choices []pipeline.Change
		for _, each := range values {
			if c := t.change(key, name, each); !slices.Contains(choices, c) {
				choices = append(choices, c)
			}
		}
		grid = append(grid, choices)
	})
	return grid
}
