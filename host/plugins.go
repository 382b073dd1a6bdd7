package host

import (
	"context"
	"errors"
	"fmt"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/internal/registry"
	"github.com/evoke-nlp/evoke/host/internal/runtime"
	"github.com/evoke-nlp/evoke/host/pipeline"
	"github.com/evoke-nlp/evoke/internal/wire"
	"github.com/evoke-nlp/evoke/sdk/conformance"
)

// ExecutablePrefix and a plugin's name are the name of its executable.
const ExecutablePrefix = registry.ExecutablePrefix

// ErrAttached is why a plugin that runs under a debugger has no executable.
var ErrAttached = registry.ErrAttached

// PluginFolder returns the user's own folder of plugins: EVOKE_PLUGINS, or evoke/plugins
// in their configuration folder. It may not exist.
func PluginFolder() (string, error) { return registry.Folder() }

// PluginNames lists the linked plugins and the outside ones.
func (h *Host) PluginNames() []string { return h.registry().Names() }

// Executable returns the path of an outside plugin, or "" for a linked one.
func (h *Host) Executable(name string) (string, error) { return h.registry().Executable(name) }

// RunsInProcess reports whether a plugin is linked into this program, and needs no other.
func (h *Host) RunsInProcess(name string) bool {
	return h.registry().Lookup(name) != nil && !h.registry().IsProgram(name)
}

// Describe returns what a plugin says of itself.
func (h *Host) Describe(ctx context.Context, name string) (core.Description, error) {
	return h.registry().Describe(ctx, name)
}

// Catalogue returns the host's plugins for checking pipelines. It asks each only once.
func (h *Host) Catalogue(ctx context.Context) pipeline.Plugins { return h.registry().Catalogue(ctx) }

// Prepare finds or installs what a pipeline's plugins need, and tells with [core.Say] what it found.
func (h *Host) Prepare(ctx context.Context, p *pipeline.Pipeline) error {
	running, err := h.start(ctx, p, runtime.Setup{})
	if err != nil {
		return err
	}
	for _, c := range p.Components() {
		if h.registry().IsProgram(c.Plugin) {
			core.Say(ctx, "found %s: %s", c.Plugin, c.Description.Doc)
		}
	}
	return errors.Join(running.Prepare(ctx), running.Close())
}

// A TestResult is the outcome of one check of a plugin.
type TestResult = conformance.Result

// Test runs the conformance kit on a plugin, and passes each result to report. Each
// override, NAME.KEY=VALUE, sets one of its options.
func (h *Host) Test(ctx context.Context, name string, overrides []string, report func(TestResult)) error {
	device, err := h.device()
	if err != nil {
		return err
	}
	plugins := h.registry()
	c, err := pipeline.Alone(name, pipeline.Arguments(overrides), plugins.Catalogue(ctx))
	if err != nil {
		return err
	}
	if own := c.Description.Name; own != name {
		const fix = "give it the name that ends its executable's name"
		report(TestResult{Check: "name", Err: fmt.Errorf("it calls itself %q", own), Fix: fix})
	}
	alone := &pipeline.Pipeline{Discriminator: *c}
	if precisions := alone.Precisions(); precisions != nil { // finite differences need the most exact
		_, option := alone.Offering(core.TopicPrecision)
		c.Options[option] = precisions[0]
	}
	subject := conformance.Subject{
		Description: c.Description,
		Device:      device,
		New:         func(ctx context.Context) (core.Component, error) { return plugins.Start(ctx, c) },
	}
	if !h.RunsInProcess(name) { // Python is slow to start
		subject.Renew = func(ctx context.Context, old core.Component) error {
			return old.(*wire.Process).Configure(ctx, c.Options)
		}
	}
	return conformance.Check(ctx, subject, func(r TestResult) {
		if !errors.Is(r.Err, context.Canceled) {
			report(r)
		}
	})
}
