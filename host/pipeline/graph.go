package pipeline

import (
	"fmt"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// extractor returns the extractor of that name, or nil.
func (p *Pipeline) extractor(name string) *Component {
	if i := slices.IndexFunc(p.Extractors, func(x Component) bool { return x.Name == name }); i >= 0 {
		return &p.Extractors[i]
	}
	return nil
}

// SourcesOf returns the extractors whose features one of the pipeline's components takes.
// A discriminator with no input takes every extractor that no other one takes.
func (p *Pipeline) SourcesOf(c *Component) (sources []*Component) {
	if c == &p.Discriminator && c.Input == nil {
		for i, x := range p.Extractors {
			takes := func(other Component) bool { return slices.Contains(other.Input, x.Name) }
			if !slices.ContainsFunc(p.Extractors, takes) {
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
// It leaves out those whose features never reach the discriminator. There must be no cycle.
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
	if len(p.Discriminator.Description.Takes) > 0 {
		use(&p.Discriminator)
	} else {
		p.Discriminator.Input = nil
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

// learnsFrom reports whether a component uses an extractor's features in training.
func learnsFrom(c, source *Component) bool {
	return source.Description.Gives != core.Prior || !slices.Contains(c.Description.Takes, core.Prior) ||
		c.Description.Kind != core.KindDiscriminator
}

// Learns reports whether the pipeline trains by gradient.
func (p *Pipeline) Learns() bool {
	head := &p.Discriminator
	sources := p.SourcesOf(head)
	needsSteps := func(source *Component) bool {
		return learnsFrom(head, source) && (!head.Description.Solves || source.Description.Gives != core.Sparse)
	}
	return head.Description.Learns && (len(sources) == 0 || slices.ContainsFunc(sources, needsSteps))
}

// A Treatment says what training does with a component.
type Treatment struct {
	// Backward says that a training step runs it backward: it learns, or passes gradients on to one that does.
	Backward bool
	// Constant says that an extractor's features stay the same throughout training.
	Constant bool
	// Idle says that an extractor's features are needed only in tagging.
	Idle bool
}

// Treatments returns each component's treatment, by its name.
func (p *Pipeline) Treatments() map[string]Treatment {
	components := p.Components()
	reached := map[string]bool{p.Discriminator.Name: p.Learns()} // by the gradient of the loss
	needed := map[string]bool{}
	for _, c := range slices.Backward(components) {
		for _, source := range p.SourcesOf(c) {
			if learnsFrom(c, source) {
				needed[source.Name] = true
				reached[source.Name] = reached[source.Name] || reached[c.Name] && source.Description.Learns
			}
		}
	}
	treatments := map[string]Treatment{}
	for _, c := range components {
		passesOn, constantSources := false, true
		for _, source := range p.SourcesOf(c) {
			passesOn = passesOn || treatments[source.Name].Backward
			constantSources = constantSources && treatments[source.Name].Constant
		}
		backward := reached[c.Name] && (!c.Frozen || passesOn)
		treatments[c.Name] = Treatment{Backward: backward, Constant: !backward && constantSources, Idle: !needed[c.Name]}
	}
	return treatments
}
