// Package store keeps models on the disk: their manifests and checksums, and the workspaces
// in which they are made, so that a model appears whole or not at all.
package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/host/internal/rules"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

const (
	// ManifestFile is the manifest's name in a model's folder.
	ManifestFile = "manifest.json"
	// Format numbers the layout of a model's folder. Format 2 added what a reader of format 1
	// would pass over and so tag wrongly: inputs of extractors, conventions, phrases, arguments and rules.
	Format = 2
	// FixDamage is the end of a message about a damaged model.
	FixDamage = "copy the model again, or train it again"
)

// A Manifest describes a model's folder.
type Manifest struct {
	Format   int                `json:"format"`
	Types    core.Types         `json:"types"`
	Pipeline *pipeline.Pipeline `json:"pipeline"`
	Seed     uint64             `json:"seed"`
	Result   *Result            `json:"result"`
	// Schema is zero unless the pipeline finds arguments.
	Schema core.Schema `json:"schema,omitzero"`
	// Conventions are those of the training corpus's own tokens, by which raw text is split.
	Conventions *segment.Conventions `json:"conventions,omitempty"`
	// Rules come from the word list and the updates.
	Rules *rules.Rules `json:"rules,omitempty"`
	// Updates holds a hash of each set of sentences that the model has been updated with.
	Updates []string  `json:"updates,omitempty"`
	Files   Checksums `json:"files"`
	// CardSHA256 tells whether anyone has changed the card.
	CardSHA256 string `json:"card_sha256,omitempty"`

	// ID is a hash of the manifest's file, and Dir the model's folder, once it has been read.
	ID  string `json:"-"`
	Dir string `json:"-"`
}

// writeJSON replaces a file whole or not at all.
func writeJSON(path string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, append(data, '\n'), 0o666, renameio.WithTempDir(filepath.Dir(path)))
}

// Read reads a model's manifest, and checks its files against it.
func Read(dir string) (*Manifest, error) {
	m, err := parse(dir)
	if err != nil {
		return nil, err
	}
	if err := m.Files.verify(dir, FixDamage); err != nil {
		return nil, err
	}
	for _, c := range m.Pipeline.Components() {
		if stray := m.Files.unlisted(dir, c.Name, isClutter); stray != "" {
			return nil, core.Faultf(stray, 0,
				"this file is not part of the model, but its plugin might read it and tag otherwise; move it out")
		}
	}
	return m, nil
}

// IsModel reports whether a path is the folder of a model, which may be damaged or still in training.
func IsModel(dir string) bool {
	return exists(filepath.Join(dir, ManifestFile)) || exists(filepath.Clean(dir)+WorkspaceSuffix)
}

// isClutter reports whether a file is one that file managers and archivers leave in folders.
func isClutter(name string) bool {
	hidden := strings.HasPrefix(name, ".") || strings.Contains(name, "/.")
	base := strings.ToLower(filepath.Base(name))
	return hidden || base == "thumbs.db" || base == "desktop.ini" || strings.HasSuffix(base, ":zone.identifier")
}

func parse(dir string) (*Manifest, error) {
	path := filepath.Join(dir, ManifestFile)
	data, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrPermission):
		return nil, err
	case err != nil && exists(filepath.Clean(dir)+WorkspaceSuffix):
		return nil, core.Faultf(dir, 0,
			"its training has not finished; if it was stopped, run the same train command again")
	case err != nil:
		return nil, core.Faultf(dir, 0,
			"this is not a model's folder (it has no %s); give the folder that train wrote with --out", ManifestFile)
	}
	m, err := Decode(path, data)
	if err == nil {
		m.Dir = dir
	}
	return m, err
}

// Decode reads the bytes of a manifest, and checks that it names nothing outside its folder.
func Decode(path string, data []byte) (*Manifest, error) {
	var version struct{ Format int }
	if json.Unmarshal(data, &version) == nil && version.Format > Format {
		return nil, core.Faultf(path, 0,
			"the model has format %d, but this Evoke reads up to %d; update Evoke", version.Format, Format)
	}
	m := &Manifest{ID: hashOf(data)}
	if err := json.Unmarshal(data, m); err != nil {
		return nil, core.Faultf(path, 0, "the file is damaged (%v); %s", err, FixDamage)
	}
	if m.Format < 1 || m.Pipeline == nil || len(m.Types) == 0 {
		return nil, core.Faultf(path, 0, "this is not the manifest of an Evoke model")
	}
	for _, c := range m.Pipeline.Components() {
		if !pipeline.ValidName(c.Name) || !pipeline.ValidName(c.Plugin) {
			return nil, core.Faultf(path, 0,
				"%q and %q must be plain names; a model never names a path or a command", c.Name, c.Plugin)
		}
	}
	for name := range m.Files {
		if !filepath.IsLocal(name) {
			return nil, core.Faultf(path, 0, "it lists %q, which is outside the folder; %s", name, FixDamage)
		}
	}
	if err := m.Pipeline.CheckOrder(); err != nil {
		return nil, core.Faultf(path, 0, "the file is damaged (%v); %s", err, FixDamage)
	}
	if m.Result == nil {
		m.Result = &Result{}
	}
	return m, nil
}

// Describe fills in the descriptions of the pipeline's plugins, and resolves its paths.
func (m *Manifest) Describe(plugins pipeline.Plugins) error {
	p, dir := m.Pipeline, m.Dir
	for i, c := range p.Components() {
		d, err := plugins.Describe(c.Plugin)
		if err != nil {
			return fmt.Errorf("%s was trained with version %q of %w", dir, c.Version, err)
		}
		c.Description = d.With(c.Options)
		role := "extractor"
		if i < len(p.Annotators) {
			role = "annotator"
		} else if c == &p.Discriminator {
			role = "discriminator"
		} else if c == p.Arguments {
			role = "arguments"
		}
		if pipeline.Role(d.Kind) != role {
			return core.Faultf(filepath.Join(dir, ManifestFile), 0,
				"the %s plugin %q is in the wrong place", d.Kind, c.Plugin)
		}
	}
	dir, err := filepath.Abs(dir)
	m.Pipeline = p.WithPaths(func(path string) string {
		if strings.HasPrefix(path, besideModel) {
			return filepath.Join(dir, path)
		}
		return path
	})
	return err
}

// besideModel starts a stored path. It is relative to the model's folder.
const besideModel = "../"

// portable returns a path as a model at dir stores it, so that it tells nothing of this machine.
// A file in or below the folder that holds the model keeps its place. Any other keeps only its name.
func portable(path, dir string) string {
	if !filepath.IsAbs(path) {
		return path // a name, such as an encoder's on the hub
	}
	parent := filepath.Dir(dir)
	within, err := filepath.Rel(parent, path)
	if err != nil || !filepath.IsLocal(within) || parent == filepath.Dir(parent) {
		within = filepath.Base(path)
	}
	return besideModel + within
}
