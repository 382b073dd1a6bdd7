package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

// PresetNames lists the presets in order.
func (h *Host) PresetNames() []string {
	if h.Presets == nil {
		return nil
	}
	names, _ := fs.Glob(h.Presets, "*.toml") // fails only for a bad pattern
	for i := range names {
		names[i] = strings.TrimSuffix(names[i], ".toml")
	}
	return names
}

// Preset returns a preset's text.
func (h *Host) Preset(name string) (string, error) {
	if h.Presets != nil {
		if text, err := fs.ReadFile(h.Presets, name+".toml"); err == nil {
			return string(text), nil
		}
	}
	return "", fmt.Errorf("there is no preset %q%s\n  valid presets: %s", name, core.Suggest(name, h.PresetNames()), strings.Join(h.PresetNames(), ", "))
}

// Pipeline reads and checks the preset of that name, or else the file at that path.
// Each override has the form NAME.KEY=VALUE.
func (h *Host) Pipeline(ctx context.Context, name string, overrides ...string) (*pipeline.Pipeline, error) {
	source := pipeline.Source{Name: "preset " + name}
	var noPreset, err error
	if source.Text, noPreset = h.Preset(name); noPreset != nil {
		source = pipeline.Source{Name: name, Dir: filepath.Dir(name)}
		if source.Text, err = readPipeline(name); errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("there is no file %s, and %w", name, noPreset)
		} else if err != nil {
			return nil, err
		}
	}
	return pipeline.Parse(source, overrides, catalogue{ctx, h})
}

func readPipeline(path string) (string, error) {
	const limit = 64 << 10
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(f, unicode.BOMOverride(transform.Nop)), limit+1))
	if err == nil && len(text) > limit {
		err = core.Faultf(path, 0, "a pipeline file is at most %d KiB; is this a corpus?", limit>>10)
	}
	return string(text), err
}

// catalogue is a host as [pipeline.Plugins].
type catalogue struct {
	ctx  context.Context
	host *Host
}

func (c catalogue) Names() []string { return c.host.PluginNames() }

func (c catalogue) Describe(name string) (core.Description, error) {
	return c.host.Describe(c.ctx, name)
}
