package pipeline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
)

// CommonKeys are the keys of every component's table, beside its plugin's options and input.
type CommonKeys struct {
	Plugin     string  `toml:"plugin" help:"the plugin's name"`
	Name       string  `toml:"name" help:"the component's name in --set and in messages; by default, its plugin's name"`
	RateFactor float64 `toml:"learning_rate_factor" default:"1" min:"0" help:"multiplies the learning rate for this component"`
	Frozen     bool    `toml:"frozen" help:"do not train this extractor's weights, and compute its features once for all epochs"`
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
		}
		if fits(d) {
			return d, true
		}
	}
	valid := slices.DeleteFunc(c.plugins.Names(), func(name string) bool {
		other, err := c.plugins.Describe(name)
		return err != nil || !fits(other)
	})
	choices := fmt.Sprintf("\n  valid %s: %s", plural(role), strings.Join(valid, ", "))
	switch {
	case known:
		c.keyFault(t, "plugin", "%q is among the %s, not the %s%s", name, plural(Role(d.Kind)), plural(role), choices)
	case name != "":
		c.keyFault(t, "plugin", "unknown plugin %q%s%s\n  an outside plugin must be installed: see evoke plugins list",
			name, core.Suggest(name, valid), choices)
	case len(t.values) == 0 && role == "discriminator":
		c.fault(t.path, `a pipeline needs one: write [discriminator], and plugin = "NAME" below it%s`, choices)
	default:
		c.fault(t.path, `it needs plugin = "NAME"%s`, choices)
	}
	return d, false
}

func plural(role string) string {
	if role == string(core.KindArguments) {
		return "finders of arguments"
	}
	return role + "s"
}

// options returns a value for each option: the table's if it is valid, or the default.
func (c *checker) options(t *table, owner string, options []core.Option) map[string]any {
	values := map[string]any{}
	var names, lines []string
	for _, o := range options {
		values[o.Name] = o.Default
		names = append(names, o.Name)
		lines = append(lines, o.String())
	}
	help := "\n  valid keys:\n    " + strings.Join(lines, "\n    ")
	lineOf := func(key string) int { return c.positions.Of(t.path + "." + key).Line }
	inFileOrder := func(a, b string) int { return cmp.Or(lineOf(a)-lineOf(b), cmp.Compare(a, b)) }
	for _, key := range slices.SortedFunc(maps.Keys(t.values), inFileOrder) {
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
