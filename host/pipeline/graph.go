package pipeline

import (
	"fmt"
	"slices"
)

// extractor returns the extractor of that name, or nil.
func (p *Pipeline) extractor(name string) *Component {
	if i := slices.IndexFunc(p.Extractors, func(x Component) bool { return x.Name == name }); i >= 0 {
		return &p.Extractors[i]
	}
	return nil
}

// SourcesOf returns the extractors whose features one of the pipeline's components takes.
// A discriminator with no input takes every extractor that no other one takes. A finder
// of arguments with no input takes those of them whose form it lists.
func (p *Pipeline) SourcesOf(c *Component) (sources []*Component) {
	if c == &p.Discriminator && p.Arguments != nil && len(c.Description.Takes) == 0 {
		return nil // any extractors are for the arguments
	}
	if c.Input == nil && slices.Contains(p.Heads(), c) {
		for i, x := range p.Extractors {
			takes := func(other Component) bool { return slices.Contains(other.Input, x.Name) }
			suits := c == &p.Discriminator || slices.Contains(c.Description.Takes, x.Description.Gives)
			if suits && !slices.ContainsFunc(p.Extractors, takes) {
				sources = append(sources, &p.Extractors[i])
			}
		}
		return sources
	}
	for _, name := range c.Input {
		if x := p.extractor(name); x != nil {
			sources = append(sources, x)
		}
	}
	return sources
}

// CheckOrder reports an input that is no earlier extractor. [Parse] leaves none, but a stored pipeline may be damaged.
func (p *Pipeline) CheckOrder() error {
	var earlier []string
	for i, c := range p.Components() {
		for _, name := range c.Input {
			if !slices.Contains(earlier, name) {
				return fmt.Errorf("the input %q of %q is no extractor before it", name, c.Name)
			}
		}
		if i >= len(p.Annotators) {
			earlier = append(earlier, c.Name)
		}
	}
	return nil
}

// sortExtractors puts each extractor after its sources, and otherwise keeps their order.
// It leaves out those whose features reach no head. There must be no cycle.
func (p *Pipeline) sortExtractors() {
	used := map[string]bool{}
	var use func(c *Component)
	use = func(c *Component) {
		for _, source := range p.SourcesOf(c) {
			if !used[source.Name] {
				used[source.Name] = true
				use(source)
			}
		}
	}
	for _, head := range p.Heads() {
		if len(head.Description.Takes) > 0 {
			use(head)
		} else {
			head.Input = nil
		}
	}
	var sorted []Component
	placed := map[string]bool{}
	var place func(x *Component)
	place = func(x *Component) {
		if placed[x.Name] {
			return
		}
		placed[x.Name] = true
		for _, source := range p.SourcesOf(x) {
			place(source)
		}
		sorted = append(sorted, *x)
	}
	for i, x := range p.Extractors {
		if used[x.Name] {
			place(&p.Extractors[i])
		} else {
			p.Unused = append(p.Unused, x.Name)
		}
	}
	p.Extractors = sorted
}
