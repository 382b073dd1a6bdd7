package host

import (
	"context"
	"errors"
	"fmt"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/pipeline"
	"github.com/evoke-nlp/evoke/internal/wire"
	"github.com/evoke-nlp/evoke/sdk/conformance"
)

// A TestResult is the outcome of one check of a plugin.
type TestResult = conformance.Result

// Test runs the conformance kit on a plugin, and passes each result to report. Each
// override, NAME.KEY=VALUE, sets one of its options.
func (h *Host) Test(ctx context.Context, name string, overrides []string, report func(TestResult)) error {
	device, err := h.device()
	if err != nil {
		return err
	}
	plugins := h.Catalogue(ctx)
	d, err := plugins.Describe(name)
	if err != nil {
		return err
	}
	if d.Name != name {
		report(conformance.Result{Check: "name", Err: fmt.Errorf("it calls itself %q", d.Name), Fix: "give it the name that ends its executable's name"})
	}
	c, err := pipeline.Alone(name, pipeline.Arguments(overrides), plugins)
	if err != nil {
		return err
	}
	s := conformance.Subject{Description: d, Device: device, New: func(ctx context.Context) (core.Component, error) { return h.instantiate(ctx, c) }}
	if _, foreign := h.linked(name).(core.Program); foreign || h.linked(name) == nil { // Python is slow to start
		s.Renew = func(ctx context.Context, old core.Component) error {
			return old.(*wire.Process).Configure(ctx, c.Options)
		}
	}
	return conformance.Check(ctx, s, func(r conformance.Result) {
		if !errors.Is(r.Err, context.Canceled) {
			report(r)
		}
	})
}
