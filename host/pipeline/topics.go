package pipeline

import (
	"errors"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// Offering returns the first component with an option that offers the topic, and
// that option's name.
func (p *Pipeline) Offering(topic string) (*Component, string) {
	for _, c := range p.Components() {
		for _, o := range c.Description.Options {
			if o.Offers == topic {
				return c, o.Name
			}
		}
	}
	return nil, ""
}

// Follow gives each option that follows a topic, and was not set, the value on offer.
func (p *Pipeline) Follow() {
	for _, c := range p.Components() {
		for _, o := range c.Description.Options {
			if o.Follows == "" || c.given[o.Name] {
				continue
			}
			if leader, option := p.Offering(o.Follows); leader != nil {
				c.Options[o.Name] = leader.Options[option]
			}
		}
	}
}

// Redirect gives a new value to each option that follows a topic and has the old one.
func (p *Pipeline) Redirect(topic string, old, value any) {
	for _, c := range p.Components() {
		for _, o := range c.Description.Options {
			if o.Follows == topic && c.Options[o.Name] == old {
				c.Options[o.Name] = value
			}
		}
	}
}

// WithPrecision returns a copy in which each component that offers a precision has this one.
func (p *Pipeline) WithPrecision(precision string) (_ *Pipeline, err error) {
	if c, _ := p.Offering(core.TopicPrecision); c == nil {
		return nil, errors.New("none of the model's plugins has a precision to choose; " +
			"only models with an encoder have")
	}
	p = p.Clone()
	for _, c := range p.Components() {
		for _, o := range c.Description.Options {
			if o.Offers != core.TopicPrecision {
				continue
			}
			o.Choices = withoutAuto(o.Choices) // only training can choose
			if c.Options[o.Name], err = o.Parse(precision); err != nil {
				return nil, err
			}
		}
	}
	return p, nil
}

// Precisions returns those to choose from, the most exact first, if the pipeline leaves its precision open.
func (p *Pipeline) Precisions() []string {
	c, name := p.Offering(core.TopicPrecision)
	if c == nil || c.Options[name] != core.PrecisionAuto {
		return nil
	}
	option := slices.IndexFunc(c.Description.Options, func(o core.Option) bool { return o.Name == name })
	return withoutAuto(c.Description.Options[option].Choices)
}

func withoutAuto(precisions []string) []string {
	return slices.DeleteFunc(slices.Clone(precisions), func(choice string) bool { return choice == core.PrecisionAuto })
}
