package host

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/pipeline"
	"github.com/evoke-nlp/evoke/internal/wire"
)

// ExecutablePrefix and a plugin's name are the name of its executable.
const ExecutablePrefix = "evoke-plugin-"

// PluginFolder returns the user's own folder of plugins: EVOKE_PLUGINS, or evoke/plugins
// in their configuration folder. It may not exist.
func PluginFolder() (string, error) {
	dir := os.Getenv("EVOKE_PLUGINS")
	if dir == "" {
		config, err := os.UserConfigDir()
		return filepath.Join(config, "evoke", "plugins"), err
	} else if !filepath.IsAbs(dir) {
		return "", fmt.Errorf("EVOKE_PLUGINS is %q; it must be an absolute path", dir)
	}
	return dir, nil
}

// searched leaves out relative entries, by which a folder that someone sent could supply a plugin.
func searched() []string {
	dirs := filepath.SplitList(os.Getenv("PATH"))
	if own, err := PluginFolder(); err == nil {
		dirs = append([]string{own}, dirs...)
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) })
}

// PluginNames lists the linked plugins and the outside ones.
func (h *Host) PluginNames() []string {
	attached, _ := wire.Attached() // a mistake in it shows when a plugin is started
	names := slices.Collect(maps.Keys(attached))
	for _, p := range h.Plugins {
		names = append(names, p.Describe().Name)
	}
	for _, dir := range searched() {
		entries, _ := os.ReadDir(dir) // PATH often lists folders that are not there
		for _, e := range entries {
			if name, ok := strings.CutPrefix(e.Name(), ExecutablePrefix); ok && pipeline.ValidName(name) && !e.IsDir() {
				names = append(names, name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// ErrAttached is why a plugin that runs under a debugger has no executable.
var ErrAttached = errors.New("it is attached through " + wire.AttachVariable + ", so its code is not known; unset that")

// Executable returns the path of an outside plugin, or "" for a linked one.
func (h *Host) Executable(name string) (string, error) {
	if h.linked(name) != nil {
		return "", nil
	}
	if !pipeline.ValidName(name) {
		return "", errors.New("that is not a plugin's name")
	}
	if attached, err := wire.Attached(); err != nil {
		return "", err
	} else if attached[name] != "" {
		return "", ErrAttached
	}
	for _, dir := range searched() {
		path := filepath.Join(dir, ExecutablePrefix+name)
		if _, err := exec.LookPath(path); err == nil {
			return path, nil
		} else if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return "", fmt.Errorf("%s is not executable; allow that with chmod +x", path)
		}
	}
	own, err := PluginFolder()
	if err != nil {
		return "", fmt.Errorf("it is not built in, no %s%s is on PATH, and there is no plugin folder: %w", ExecutablePrefix, name, err)
	}
	return "", fmt.Errorf("it is not built in%s\n  install %s%s in %s or on PATH", core.Suggest(name, h.PluginNames()), ExecutablePrefix, name, own)
}

// spawn starts a plugin's process, or attaches to it.
func (h *Host) spawn(ctx context.Context, name string) (*wire.Process, error) {
	if program, ok := h.linked(name).(core.Program); ok {
		command, err := program.Command(ctx)
		if err != nil {
			return nil, err
		}
		return wire.Start(ctx, command)
	}
	switch path, err := h.Executable(name); {
	case errors.Is(err, ErrAttached):
		attached, _ := wire.Attached()
		return wire.Attach(attached[name])
	case err != nil:
		return nil, err
	case path == "":
		return wire.Start(ctx, append(slices.Clone(h.Command), name))
	default:
		return wire.Start(ctx, []string{path})
	}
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
