package runtime

import (
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// Offering returns the stages that have an option which offers the topic.
func (p *Pipeline) Offering(topic string) []*Stage {
	return filter(p.Stages, func(s *Stage) bool {
		return slices.ContainsFunc(s.Description.Options, func(o core.Option) bool { return o.Offers == topic })
	})
}
