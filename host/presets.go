package host

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/internal/tomlfile"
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
	valid := h.PresetNames()
	return "", fmt.Errorf("there is no preset %q%s\n  valid presets: %s",
		name, core.Suggest(name, valid), strings.Join(valid, ", "))
}

// Pipeline reads and checks the preset of that name, or else the file at that path.
// Each override has the form NAME.KEY=VALUE.
func (h *Host) Pipeline(ctx context.Context, name string, overrides ...string) (*pipeline.Pipeline, error) {
	source, err := h.Source(name, "")
	if err != nil {
		return nil, err
	}
	return pipeline.Parse(source, pipeline.Arguments(overrides), h.Catalogue(ctx))
}

// Source returns the preset of that name, or else the file at that path from dir.
func (h *Host) Source(name, dir string) (pipeline.Source, error) {
	text, noPreset := h.Preset(name)
	if noPreset == nil {
		return pipeline.Source{Name: "preset " + name, Text: text}, nil
	}
	if dir != "" && !filepath.IsAbs(name) {
		name = filepath.Join(dir, name)
	}
	text, err := tomlfile.Read(name, "a pipeline file")
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("there is no file %s, and %w", name, noPreset)
	}
	return pipeline.Source{Name: name, Text: text, Dir: filepath.Dir(name)}, err
}
