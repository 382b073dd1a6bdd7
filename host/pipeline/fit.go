package pipeline

import (
	"fmt"
	"slices"
	"strings"
)

// checkFeatures checks that the discriminator can use what the extractors give.
func (c *checker) checkFeatures(p *Pipeline, file *tables) {
	head := p.Discriminator.Description
	if p.Discriminator.Plugin == "" || len(head.Takes) == 0 {
		return
	}
	if len(p.Extractors) == 0 {
		c.keyFault(file.discriminator, "plugin", "%q labels words from features, so it needs at least one [[extractor]]", head.Name)
	}
	for i, x := range p.Extractors {
		if x.Plugin != "" && !slices.Contains(head.Takes, x.Description.Gives) {
			c.keyFault(file.extractors[i], "plugin", "%q gives %s features, but %q takes only %s", x.Plugin, x.Description.Gives, head.Name, head.Takes)
		}
	}
}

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
	for i, component := range p.Components() {
		for _, n := range component.needs() {
			missing := slices.DeleteFunc(slices.Clone(n.layers), func(layer string) bool { return slices.Contains(added, layer) })
			if len(missing) > 0 {
				c.keyFault(tables[i], n.key, "this reads layers that no annotator adds (%s)%s", strings.Join(missing, ", "), c.suggestAnnotator(missing[0]))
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

// dropUnused leaves out the components whose output nothing reads.
func (p *Pipeline) dropUnused() {
	if len(p.Discriminator.Description.Takes) == 0 {
		for _, x := range p.Extractors {
			p.Unused = append(p.Unused, x.Name)
		}
		p.Extractors = nil
	}
	var read []string
	for _, c := range p.Components() {
		for _, n := range c.needs() {
			read = append(read, n.layers...)
		}
	}
	p.Annotators = slices.DeleteFunc(p.Annotators, func(a Component) bool {
		unused := !slices.ContainsFunc(a.Description.Layers, func(layer string) bool { return slices.Contains(read, layer) })
		if unused {
			p.Unused = append(p.Unused, a.Name)
		}
		return unused
	})
}
