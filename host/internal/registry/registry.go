// Package registry finds plugins, asks them to describe themselves, and starts their components.
package registry

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/pipeline"
	"github.com/evoke-nlp/evoke/internal/wire"
)

// A Registry is where plugins come from. Linked and Command are as Plugins and Command of host.Host.
type Registry struct {
	Linked  []core.Plugin
	Command []string
	Idle    *IdleProcesses
}

// Lookup returns a linked plugin, or nil. One that the user has installed hides a linked one of
// its name, so that a new built-in never takes its place.
func (r Registry) Lookup(name string) core.Plugin {
	for _, p := range r.Linked {
		if p.Describe().Name == name && installed(name) == "" {
			return p
		}
	}
	return nil
}

// IsProgram reports whether a linked plugin is written in another language than Go.
func (r Registry) IsProgram(name string) bool {
	_, is := r.Lookup(name).(core.Program)
	return is
}

// Describe returns what a plugin says of itself. An outside plugin's process then waits
// for a while, so that [Registry.Start] need not start it again.
func (r Registry) Describe(ctx context.Context, name string) (core.Description, error) {
	if p := r.Lookup(name); p != nil {
		return p.Describe(), nil
	}
	process, err := r.process(ctx, name)
	if err != nil {
		return core.Description{}, fmt.Errorf("plugin %q: %w", name, err)
	}
	d, err := process.Describe(ctx)
	if path, noPath := r.Executable(name); err == nil && noPath == nil {
		r.Idle.put(path, process)
		return d, nil
	}
	if err := errors.Join(err, process.Close()); err != nil {
		return d, fmt.Errorf("plugin %q: %w", name, err)
	}
	return d, nil
}

// Start makes a component, in this process or in one of its own.
func (r Registry) Start(ctx context.Context, c *pipeline.Component) (core.Component, error) {
	if p := r.Lookup(c.Plugin); p != nil && r.Command == nil && !r.IsProgram(c.Plugin) {
		return p.New(c.Options)
	}
	process, err := r.process(ctx, c.Plugin)
	if err != nil {
		return nil, err
	}
	if err := process.Configure(ctx, c.Options); err != nil {
		return nil, errors.Join(err, process.Close())
	}
	return process, nil
}

// process starts a plugin's process, takes an idle one, or attaches to one under a debugger.
func (r Registry) process(ctx context.Context, name string) (*wire.Process, error) {
	if program, ok := r.Lookup(name).(core.Program); ok {
		command, err := program.Command(ctx)
		if err != nil {
			return nil, err
		}
		return wire.Start(ctx, command)
	}
	path, err := r.Executable(name)
	switch {
	case errors.Is(err, ErrAttached):
		attached, _ := wire.Attached()
		return wire.Attach(attached[name])
	case err != nil:
		return nil, err
	case path == "":
		return wire.Start(ctx, append(slices.Clone(r.Command), name))
	}
	if idle := r.Idle.take(path); idle != nil {
		return idle, nil
	}
	return wire.Start(ctx, []string{path})
}

// Catalogue returns the plugins for checking pipelines. It asks each only once.
func (r Registry) Catalogue(ctx context.Context) pipeline.Plugins {
	return &catalogue{ctx: ctx, registry: r, names: sync.OnceValue(r.Names), answers: map[string]answer{}}
}

type catalogue struct {
	ctx      context.Context
	registry Registry
	names    func() []string
	answers  map[string]answer
}

type answer struct {
	description core.Description
	err         error
}

func (c *catalogue) Names() []string { return slices.Clone(c.names()) }

func (c *catalogue) Describe(name string) (core.Description, error) {
	a, asked := c.answers[name]
	if !asked {
		a.description, a.err = c.registry.Describe(c.ctx, name)
		c.answers[name] = a
	}
	return a.description, a.err
}
