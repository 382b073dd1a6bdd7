package pipeline

import (
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// learnsFrom reports whether a component uses an extractor's features in training.
func learnsFrom(c, source *Component) bool {
	return source.Description.Gives != core.Prior || !slices.Contains(c.Description.Takes, core.Prior) ||
		c.Description.Kind != core.KindDiscriminator
}

// Learns reports whether the pipeline trains by gradient.
func (p *Pipeline) Learns() bool { return slices.ContainsFunc(p.Heads(), p.takesSteps) }

// takesSteps reports whether one of the heads trains by gradient.
func (p *Pipeline) takesSteps(head *Component) bool {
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
	reached := map[string]bool{} // by the gradient of a loss
	for _, head := range p.Heads() {
		reached[head.Name] = p.takesSteps(head)
	}
	// A discriminator that is fitted once needs its features to stay as they were.
	pinned := map[string]bool{p.Discriminator.Name: !reached[p.Discriminator.Name]}
	needed := map[string]bool{}
	for _, c := range slices.Backward(components) {
		reached[c.Name] = reached[c.Name] && !pinned[c.Name]
		for _, source := range p.SourcesOf(c) {
			pinned[source.Name] = pinned[source.Name] || pinned[c.Name]
			if learnsFrom(c, source) {
				needed[source.Name] = true
				reached[source.Name] = reached[source.Name] || reached[c.Name] && source.Description.Learns
			}
		}
	}
	treatments := map[string]Treatment{}
	for _, c := range components {
		passesOn := false
		constantSources := true
		for _, source := range p.SourcesOf(c) {
			passesOn = passesOn || treatments[source.Name].Backward
			constantSources = constantSources && treatments[source.Name].Constant
		}
		backward := reached[c.Name] && (!c.Frozen || passesOn)
		treatments[c.Name] = Treatment{
			Backward: backward,
			Constant: !backward && constantSources,
			Idle:     !needed[c.Name],
		}
	}
	return treatments
}
