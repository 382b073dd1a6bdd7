package host

import (
	"context"
	"errors"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

// Prepare finds or installs what a pipeline's plugins need, and tells with
// [core.Say] what it found.
func (h *Host) Prepare(ctx context.Context, p *pipeline.Pipeline) (err error) {
	t, err := h.start(ctx, p, nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, t.close()) }()
	for _, m := range t.members {
		if _, foreign := h.linked(m.Plugin).(core.Program); foreign {
			core.Say(ctx, "found %s: %s", m.Plugin, m.Description.Doc)
		}
		if m.Description.Prepares {
			if err := m.running.(core.Preparer).Prepare(ctx); err != nil {
				return m.blame(err)
			}
		}
	}
	return nil
}
