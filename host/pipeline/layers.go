package pipeline

import (
	"fmt"
	"slices"
	"strings"
)

// A need is layers that a component reads because of one key of its table.
type need struct {
	key    string
	layers []string
}

func (c *Component) needs() []need {
	needs := []need{{"plugin", c.Description.Needs}}
	for _, o := range c.Description.Options {
		if c.Options[o.Name] == true {
			needs = append(needs, need{o.Name, o.Needs})
		}
	}
	return needs
}

// checkLayers checks that an annotator before each component adds the layers that it reads.
func (c *checker) checkLayers(p *Pipeline, tables []*table) {
	if slices.ContainsFunc(p.Annotators, func(a Component) bool { return a.Plugin == "" }) {
		return // what it would add is not known
	}
	var added []string
	isAdded := func(layer string) bool { return slices.Contains(added, layer) }
	for i, component := range p.Components() {
		for _, n := range component.needs() {
			missing := slices.DeleteFunc(slices.Clone(n.layers), isAdded)
			if len(missing) > 0 {
				c.keyFault(tables[i], n.key, "this reads layers that no annotator adds (%s)%s",
					strings.Join(missing, ", "), c.suggestAnnotator(missing[0]))
			}
		}
		added = append(added, component.Description.Layers...)
	}
}

func (c *checker) suggestAnnotator(layer string) string {
	for _, name := range c.plugins.Names() {
		if d, err := c.plugins.Describe(name); err == nil && slices.Contains(d.Layers, layer) {
			return fmt.Sprintf("; write [[annotator]], and plugin = %q below it", name)
		}
	}
	return ""
}

// dropUnusedAnnotators leaves out those whose layers nothing reads.
func (p *Pipeline) dropUnusedAnnotators() {
	var read []string
	for _, c := range p.Components() {
		for _, n := range c.needs() {
			read = append(read, n.layers...)
		}
	}
	isRead := func(layer string) bool { return slices.Contains(read, layer) }
	p.Annotators = slices.DeleteFunc(p.Annotators, func(a Component) bool {
		unused := !slices.ContainsFunc(a.Description.Layers, isRead)
		if unused {
			p.Unused = append(p.Unused, a.Name)
		}
		return unused
	})
}
