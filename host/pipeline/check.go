package pipeline

import (
	"cmp"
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
	c.change(file.fixed(), file.components(), changes)

	p := &Pipeline{Types: c.renaming(file.types)}
	for _, t := range file.annotators {
		p.Annotators = append(p.Annotators, c.component(t))
	}
	for _, t := range file.extractors {
		p.Extractors = append(p.Extractors, c.component(t))
	}
	p.Discriminator = c.component(file.discriminator)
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
	c.change(map[string]*table{}, []*table{t}, changes)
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
	c.faults = append(c.faults, &core.Fault{File: c.source.Name, Line: at.Line, Column: at.Column, Message: path + ": " + fmt.Sprintf(format, args...)})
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

// CommonKeys are the keys of every component's table, beside its plugin's options and input.
type CommonKeys struct {
	Plugin     string  `toml:"plugin" help:"the plugin's name"`
	Name       string  `toml:"name" help:"what --set and messages call this component, if not by its plugin's name"`
	RateFactor float64 `toml:"learning_rate_factor" default:"1" min:"0" help:"multiplies the learning rate for this component"`
	Frozen     bool    `toml:"frozen" help:"keep an extractor's weights as they start, and compute its features once for all epochs"`
}

// component checks a table. If its plugin is unknown, the result has no Plugin.
func (c *checker) component(t *table) Component {
	d, ok := c.describe(t)
	if !ok {
		return Component{}
	}
	options := slices.Concat(d.Options, sdk.Options[CommonKeys]())
	isOption := func(key string) bool {
		return slices.ContainsFunc(options, func(o core.Option) bool { return o.Name == key })
	}
	if _, swapped := t.values["plugin"].(override); swapped { // the file's options were for another plugin
		maps.DeleteFunc(t.values, func(key string, value any) bool {
			_, typed := value.(override)
			return !typed && !isOption(key) && (key != inputKey || len(d.Takes) == 0)
		})
	}
	out := Component{
		Name: t.name(), Plugin: t.text("plugin"), Version: d.Version,
		Options: map[string]any{}, given: map[string]bool{},
	}
	rest := &table{t.path, maps.Clone(t.values)}
	if !isOption(inputKey) {
		out.Input = c.takeInput(t, rest.values)
	}
	values := c.options(rest, fmt.Sprintf("%q", d.Name), options)
	out.RateFactor = values["learning_rate_factor"].(float64)
	out.Frozen = values["frozen"] == true
	if out.Frozen && Role(d.Kind) != "extractor" {
		c.keyFault(t, "frozen", "only an extractor can be frozen")
	}
	for _, o := range d.Options {
		out.Options[o.Name] = values[o.Name]
		_, out.given[o.Name] = t.values[o.Name]
	}
	out.Description = d.With(out.Options)
	return out
}

func (c *checker) describe(t *table) (d core.Description, ok bool) {
	role := strings.TrimRight(t.path, "[]0123456789")
	fits := func(d core.Description) bool { return Role(d.Kind) == role }
	name := t.text("plugin")
	known := slices.Contains(c.plugins.Names(), name)
	if known {
		var err error
		if d, err = c.plugins.Describe(name); err != nil {
			c.keyFault(t, "plugin", "%v", err)
			return d, false
		} else if fits(d) {
			return d, true
		}
	}
	valid := slices.DeleteFunc(c.plugins.Names(), func(name string) bool {
		other, err := c.plugins.Describe(name)
		return err != nil || !fits(other)
	})
	choices := fmt.Sprintf("\n  valid %ss: %s", role, strings.Join(valid, ", "))
	switch {
	case known:
		c.keyFault(t, "plugin", "%q is among the %ss, not the %ss%s", name, Role(d.Kind), role, choices)
	case name != "":
		c.keyFault(t, "plugin", "unknown plugin %q%s%s\n  an outside plugin must be installed: see evoke plugins list", name, core.Suggest(name, valid), choices)
	case len(t.values) == 0 && role == "discriminator":
		c.fault(t.path, `a pipeline needs one: write [discriminator], and plugin = "NAME" below it%s`, choices)
	default:
		c.fault(t.path, `it needs plugin = "NAME"%s`, choices)
	}
	return d, false
}

// options returns a value for each option: the table's if it is valid, or the default.
func (c *checker) options(t *table, owner string, options []core.Option) map[string]any {
	values := map[string]any{}
	var names, lines []string
	for _, o := range options {
		values[o.Name] = o.Default
		names, lines = append(names, o.Name), append(lines, o.String())
	}
	help := "\n  valid keys:\n    " + strings.Join(lines, "\n    ")
	for _, key := range slices.SortedFunc(maps.Keys(t.values), func(a, b string) int {
		return cmp.Or(c.positions.Of(t.path+"."+a).Line-c.positions.Of(t.path+"."+b).Line, cmp.Compare(a, b))
	}) {
		i := slices.Index(names, key)
		if i < 0 {
			c.keyFault(t, key, "unknown key for %s%s%s", owner, core.Suggest(key, names), help)
			help = "" // once is enough
		} else if value, err := c.value(options[i], t.values[key]); err != nil {
			c.keyFault(t, key, "%v\n  %s", err, options[i])
		} else {
			values[key] = value
		}
	}
	return values
}

func (c *checker) value(o core.Option, raw any) (value any, err error) {
	dir := c.source.Dir
	if typed, ok := raw.(override); ok {
		dir = typed.Dir
		value, err = o.Parse(typed.text)
	} else {
		value, err = o.Check(raw)
	}
	if path, ok := value.(string); ok && err == nil && o.Path != "" && path != "" {
		return resolve(o.Path, dir, path)
	}
	return value, err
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
			c.keyFault(tables[i], "name", `%s is already called %q; give this one a name of its own, such as name = "%s2"`, used[folded], component.Name, component.Name)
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
			c.keyFault(t, old, `want its new name in quotes, or "" to drop it; a type with a dot in it needs quotes too`)
		}
	}
	return r
}
