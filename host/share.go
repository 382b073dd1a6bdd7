package host

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/evoke-nlp/evoke/host/internal/store"
)

// Pack writes a model as one zip archive, which [Host.Load] takes.
func (h *Host) Pack(ctx context.Context, model string, w io.Writer) error {
	m, err := h.locate(ctx, model)
	if err != nil {
		return err
	}
	return m.Pack(w)
}

// Copy writes a model, by any name that [Host.Load] takes, into a new folder.
func (h *Host) Copy(ctx context.Context, model, dir string) error {
	m, err := h.locate(ctx, model)
	if err != nil {
		return err
	}
	return store.Copy(m.Names(), m.Dir, dir)
}

// Card returns a model's description, in Markdown: the one in its folder, or else one made from its manifest.
func (h *Host) Card(ctx context.Context, model string) (string, error) {
	m, err := h.locate(ctx, model)
	if err != nil {
		return "", err
	}
	text, err := os.ReadFile(filepath.Join(m.Dir, store.CardFile))
	if errors.Is(err, fs.ErrNotExist) {
		return m.Card(), nil
	}
	return string(text), err
}

// IsModel reports whether a name is meant as that of a model, rather than of a preset or a pipeline file.
func (h *Host) IsModel(name string) bool {
	if _, noPreset := h.Preset(name); noPreset == nil || filepath.Ext(name) == ".toml" {
		return false
	}
	_, isReady := h.Ready[name]
	return isReady || store.IsModel(name) || store.IsArchive(name) || isOnHub(name)
}
