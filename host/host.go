// Package host trains pipelines, and tags text with the models that come of it. It
// knows no plugin by name.
package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/pipeline"
	"github.com/evoke-nlp/evoke/internal/wire"
)

// A Host says where plugins come from and how they run.
type Host struct {
	// Plugins are those linked into this program. Any other is looked for on PATH,
	// as an executable named evoke-plugin-NAME, and runs as a process of its own.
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

const executablePrefix = "evoke-plugin-"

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

// PluginNames lists the linked plugins and those on PATH.
func (h *Host) PluginNames() []string {
	names := map[string]bool{}
	for _, p := range h.Plugins {
		names[p.Describe().Name] = true
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		entries, _ := os.ReadDir(dir) // PATH often lists folders that are not there
		for _, e := range entries {
			if name, ok := strings.CutPrefix(e.Name(), executablePrefix); ok && filepath.IsAbs(dir) && pipeline.ValidName(name) {
				names[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// spawn starts a plugin's process.
func (h *Host) spawn(ctx context.Context, name string) (*wire.Process, error) {
	if program, ok := h.linked(name).(core.Program); ok {
		command, err := program.Command(ctx)
		if err != nil {
			return nil, err
		}
		return wire.Start(command)
	}
	if h.linked(name) != nil {
		return wire.Start(append(slices.Clone(h.Command), name))
	}
	path, err := h.Executable(name)
	if err != nil {
		return nil, err
	}
	return wire.Start([]string{path})
}

// Executable returns the path of an outside plugin, or "" for a linked one.
func (h *Host) Executable(name string) (string, error) {
	if h.linked(name) != nil {
		return "", nil
	}
	if !pipeline.ValidName(name) {
		return "", errors.New("that is not a plugin's name")
	}
	path, err := exec.LookPath(executablePrefix + name) // which refuses the working folder
	if err != nil {
		return "", fmt.Errorf("it is not built in, and no %s%s is on PATH", executablePrefix, name)
	}
	return path, nil
}

// Describe returns what a plugin says of itself.
func (h *Host) Describe(ctx context.Context, name string) (d core.Description, err error) {
	if p := h.linked(name); p != nil {
		return p.Describe(), nil
	}
	process, err := h.spawn(ctx, name)
	if err == nil {
		d, err = process.Describe(ctx)
		err = errors.Join(err, process.Close())
	}
	if err != nil {
		return d, fmt.Errorf("plugin %q: %w", name, err)
	}
	return d, nil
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
