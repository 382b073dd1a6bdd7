// Package host trains pipelines, and tags text with the models that come of it. It
// knows no plugin by name.
package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"regexp"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

// A Host says where plugins come from and how they run.
type Host struct {
	// Plugins are those linked into this program. Any other is an executable named
	// evoke-plugin-NAME, in [PluginFolder] or on PATH, and runs as a process of its own.
	Plugins []core.Plugin
	// Command, if set, runs the linked plugins as processes too: with a plugin's name
	// added, it must start a program that serves that plugin. If nil, they run in
	// this process.
	Command []string
	// Presets holds pipelines by name, as files NAME.toml. It may be nil.
	Presets fs.FS
	// Device is "cpu", "cuda", "cuda:N", or "auto" or "" for a GPU if there is one.
	Device string
}

var devicePattern = regexp.MustCompile(`^(auto|cpu|cuda(:\d{1,3})?)$`)

func (h *Host) device() (string, error) {
	if h.Device == "" {
		return "auto", nil
	}
	if !devicePattern.MatchString(h.Device) {
		return "", fmt.Errorf("unknown device %q; valid devices: auto, cpu, cuda, cuda:N", h.Device)
	}
	return h.Device, nil
}

func (h *Host) linked(name string) core.Plugin {
	for _, p := range h.Plugins {
		if p.Describe().Name == name {
			return p
		}
	}
	return nil
}

// instantiate makes a component, in this process or in one of its own.
func (h *Host) instantiate(ctx context.Context, c *pipeline.Component) (core.Component, error) {
	p := h.linked(c.Plugin)
	if _, foreign := p.(core.Program); p != nil && !foreign && h.Command == nil {
		return p.New(c.Options)
	}
	process, err := h.spawn(ctx, c.Plugin)
	if err != nil {
		return nil, err
	}
	if err := process.Configure(ctx, c.Options); err != nil {
		return nil, errors.Join(err, process.Close())
	}
	return process, nil
}

func release(c core.Component) error {
	if closer, ok := c.(io.Closer); ok {
		return closer.Close()
	}
	return nil
}
