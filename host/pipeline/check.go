package pipeline

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/internal/tomlfile"
	"github.com/evoke-nlp/evoke/sdk"
)

// A Source is the text of a pipeline file or a preset.
type Source struct {
	Name string // for messages
	Text string
	Dir  string // what paths in the text are relative to; "" for the working folder
}

// Plugins is where a check looks plugins up.
type Plugins interface {
	// Names lists the plugins that there are.
	Names() []string
	Describe(name string) (core.Description, error)
}

// Parse reads a pipeline, applies the changes in order, and checks the result.
// Its error joins a [core.Fault] for each thing that is wrong.
func Parse(source Source, changes []Change, plugins Plugins) (*Pipeline, error) {
	c := &checker{source: source, plugins: plugins}
	file, err := c.decode(source.Text)
	if err != nil {
		return nil, err
	}
	c.applyChanges(file.fixed(), append(file.components(), file.arguments), changes) // a change may add that one

	p := &Pipeline{Types: c.renaming(file.types), Approximation: file.approximation}
	for _, t := range file.annotators {
		p.Annotators = append(p.Annotators, c.component(t))
	}
	for _, t := range file.extractors {
		p.Extractors = append(p.Extractors, c.component(t))
	}
	p.Discriminator = c.component(file.discriminator)
	if file.hasArguments() {
		p.Arguments = new(c.component(file.arguments))
	}
	training, err := sdk.Configure[Training](c.options(file.training, "[training]", sdk.Options[Training]()))
	if err != nil {
		return nil, err
	}
	p.Training = *training
	c.checkNames(p, file.components())
	c.checkGraph(p, file)
	c.checkLayers(p, file.components())
	if len(c.faults) > 0 {
		return nil, c.joined()
	}
	p.sortExtractors()
	p.dropUnusedAnnotators()
	p.Follow()
	return p, nil
}

// Alone returns a component of a plugin outside any pipeline, with the changes made.
func Alone(plugin string, changes []Change, plugins Plugins) (*Component, error) {
	d, err := plugins.Describe(plugin)
	if err != nil {
		return nil, err
	}
	c := &checker{source: Source{Name: "plugin " + plugin}, plugins: plugins}
	t := &table{Role(d.Kind), map[string]any{"plugin": plugin}}
	c.applyChanges(map[string]*table{}, []*table{t}, changes)
	component := c.component(t)
	return &component, c.joined()
}

// A checker gathers the faults of one pipeline.
type checker struct {
	source    Source
	plugins   Plugins
	positions tomlfile.Positions
	faults    []*core.Fault
}

func (c *checker) fault(path, format string, args ...any) {
	at := c.positions.Of(path)
	c.faults = append(c.faults, &core.Fault{
		File:    c.source.Name,
		Line:    at.Line,
		Column:  at.Column,
		Message: path + ": " + fmt.Sprintf(format, args...),
	})
}

// keyFault blames the file or the change, whichever gave the key its value.
func (c *checker) keyFault(t *table, key, format string, args ...any) {
	if o, ok := t.values[key].(override); ok {
		c.changeFault(o.Change, format, args...)
	} else {
		c.fault(t.path+"."+key, format, args...)
	}
}

func (c *checker) joined() error {
	slices.SortStableFunc(c.faults, func(a, b *core.Fault) int { return a.Line - b.Line })
	errs := make([]error, len(c.faults))
	for i, f := range c.faults {
		errs[i] = f
	}
	return errors.Join(errs...)
}

func (c *checker) checkNames(p *Pipeline, tables []*table) {
	used := map[string]string{}
	for _, name := range FixedNames() {
		used[name] = "[" + name + "]"
	}
	for i, component := range p.Components() {
		folded := strings.ToLower(component.Name) // names become folders
		switch {
		case component.Plugin == "":
		case !ValidName(component.Name):
			c.keyFault(tables[i], "name", "a name starts with a letter, and has only letters, digits, - and _")
		case used[folded] != "":
			c.keyFault(tables[i], "name",
				`%s is already called %q; give this one a name of its own, such as name = "%s2"`,
				used[folded], component.Name, component.Name)
		default:
			used[folded] = tables[i].path
		}
	}
}

// renaming reads [types], whose keys are the corpus's own types.
func (c *checker) renaming(t *table) core.Renaming {
	if len(t.values) == 0 {
		return nil
	}
	r := core.Renaming{}
	for _, old := range slices.Sorted(maps.Keys(t.values)) {
		switch t.values[old].(type) {
		case string, override:
			r[old] = strings.TrimSpace(t.text(old))
		default:
			c.keyFault(t, old,
				`want its new name in quotes, or "" to drop it; a type with a dot in it needs quotes too`)
		}
	}
	return r
}
