package registry

import (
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

// Folder returns the user's own folder of plugins: EVOKE_PLUGINS, or evoke/plugins
// in their configuration folder. It may not exist.
func Folder() (string, error) {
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
	if own, err := Folder(); err == nil {
		dirs = append([]string{own}, dirs...)
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) })
}

// installed returns the file of an outside plugin, or "".
func installed(name string) string {
	for _, dir := range searched() {
		path := filepath.Join(dir, ExecutablePrefix+name)
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return path
		}
	}
	return ""
}

// Names lists the linked plugins and the outside ones.
func (r Registry) Names() []string {
	attached, _ := wire.Attached() // a mistake in it shows when a plugin is started
	names := slices.Collect(maps.Keys(attached))
	for _, p := range r.Linked {
		names = append(names, p.Describe().Name)
	}
	for _, dir := range searched() {
		entries, _ := os.ReadDir(dir) // PATH often lists folders that are not there
		for _, e := range entries {
			name, ok := strings.CutPrefix(e.Name(), ExecutablePrefix)
			if ok && pipeline.ValidName(name) && !e.IsDir() {
				names = append(names, name)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// ErrAttached is why a plugin that runs under a debugger has no executable.
var ErrAttached = errors.New("it is attached through " + wire.AttachVariable + ", so its code is not known; unset that")

// Executable returns the path of an outside plugin, or "" for a linked one.
func (r Registry) Executable(name string) (string, error) {
	if r.Lookup(name) != nil {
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
	if path := installed(name); path != "" {
		if _, err := exec.LookPath(path); err != nil {
			return "", fmt.Errorf("%s is not executable; allow that with chmod +x", path)
		}
		return path, nil
	}
	own, err := Folder()
	if err != nil {
		return "", fmt.Errorf("it is not built in, no %s%s is on PATH, and there is no plugin folder: %w",
			ExecutablePrefix, name, err)
	}
	return "", fmt.Errorf("it is not built in%s\n  install %s%s in %s or on PATH",
		core.Suggest(name, r.Names()), ExecutablePrefix, name, own)
}
