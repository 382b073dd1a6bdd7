// Package host trains pipelines, and tags text with the models that come of it. It
// knows no plugin by name.
//
// This package is the front. The work is done below it, in internal/registry (finding plugins),
// runtime (running a pipeline), trainer, store (models on the disk) and explain.
package host

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"regexp"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/internal/registry"
	"github.com/evoke-nlp/evoke/host/internal/runtime"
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
	// Ready holds models by name. It may be nil.
	Ready map[string]ReadyModel
	// Device is "cpu", "cuda", "cuda:N", or "auto" or "" for a GPU if there is one.
	Device string
	// Precision, if set, is the one in which [Host.Load] makes a model tag, in place of its own.
	Precision string
	// Words, if set, is the path of a word list. [Host.Load] then makes a model keep only
	// the events that the list names, under the list's types.
	Words string

	idle registry.IdleProcesses
}

// Close ends the outside plugins that were started to describe themselves, and then not used.
// Otherwise they end after a minute, or with this program. Models stay open.
func (h *Host) Close() error { return h.idle.Close() }

func (h *Host) registry() registry.Registry {
	return registry.Registry{Linked: h.Plugins, Command: h.Command, Idle: &h.idle}
}

var devicePattern = regexp.MustCompile(`^(auto|cpu|cuda(:\d{1,3})?)$`)

func (h *Host) device() (string, error) {
	device := cmp.Or(h.Device, "auto")
	if !devicePattern.MatchString(device) {
		return "", fmt.Errorf("unknown device %q; valid devices: auto, cpu, cuda, cuda:N", device)
	}
	return device, nil
}

// start starts a pipeline's components.
func (h *Host) start(ctx context.Context, p *pipeline.Pipeline, setup runtime.Setup) (_ *runtime.Pipeline, err error) {
	if setup.Device, err = h.device(); err != nil {
		return nil, err
	}
	setup.Start = h.registry().Start
	return runtime.Start(ctx, p, setup)
}
