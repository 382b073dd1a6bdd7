package pipeline

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// A Change sets one key of a pipeline from outside its file.
type Change struct {
	// Assignment has the form NAME.KEY=VALUE.
	Assignment string
	// File and Line say where it was written, and Dir what a path in it is relative to.
	// They are empty for the command line.
	File, Dir string
	Line      int
	// Shared marks a change that is meant for several pipelines. One that has no
	// component of that name ignores it.
	Shared bool
}

// FixedNames returns the names that a change can use in every pipeline, and so no component may have.
func FixedNames() []string { return slices.Collect(maps.Keys(new(tables).fixed())) }

// Arguments returns the changes that arguments of --set make.
func Arguments(assignments []string) []Change {
	changes := make([]Change, len(assignments))
	for i, assignment := range assignments {
		changes[i].Assignment = assignment
	}
	return changes
}

// Key returns the NAME.KEY that the change sets.
func (c Change) Key() string {
	key, _, _ := strings.Cut(c.Assignment, "=")
	return strings.TrimSpace(key)
}

// Fault returns a fault at the place of the change.
func (c Change) Fault(format string, args ...any) *core.Fault {
	message := fmt.Sprintf(format, args...)
	if c.File == "" {
		return &core.Fault{File: "--set " + c.Assignment, Message: message}
	}
	return &core.Fault{File: c.File, Line: c.Line, Message: c.Key() + ": " + message}
}

// An override is the value of a change, which has no type until its option is known.
type override struct {
	Change
	text string
}

func (c *checker) changeFault(change Change, format string, args ...any) {
	c.faults = append(c.faults, change.Fault(format, args...))
}

// applyChanges changes the tables with fixed names, and those of components. A component answers
// to the name that it has in the file, and to the one that it has been given since.
func (c *checker) applyChanges(fixed map[string]*table, components []*table, changes []Change) {
	targets := maps.Clone(fixed)
	for _, change := range changes {
		for _, t := range components {
			if targets[t.name()] == nil && t.name() != "" {
				targets[t.name()] = t
			}
		}
		names := slices.Sorted(maps.Keys(targets))
		validNames := strings.Join(names, ", ")
		_, text, assigns := strings.Cut(change.Assignment, "=")
		name, key, dotted := strings.Cut(change.Key(), ".")
		switch {
		case !assigns || !dotted:
			c.changeFault(change, "want NAME.KEY=VALUE, such as training.epochs=3\n  valid names: %s", validNames)
		case change.Shared && name == "arguments" && key != "plugin" && len(targets[name].values) == 0,
			change.Shared && fixed[name] == nil && (targets[name] == nil || targets[name].name() != name):
		// The change is meant for another pipeline.
		case targets[name] == nil:
			c.changeFault(change, "the pipeline has nothing named %q%s\n  valid names: %s",
				name, core.Suggest(name, names), validNames)
		default:
			text = strings.TrimSpace(text)
			if len(text) > 1 && text[0] == '"' && text[len(text)-1] == '"' {
				text = text[1 : len(text)-1]
			}
			targets[name].values[key] = override{change, text}
		}
	}
}
