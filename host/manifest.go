package host

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

const (
	manifestFile = "manifest.json"
	// formatVersion numbers the layout of a model's folder.
	formatVersion = 1
)

// A manifest describes a model's folder.
type manifest struct {
	Format   int                `json:"format"`
	Types    core.Types         `json:"types"`
	Pipeline *pipeline.Pipeline `json:"pipeline"`
	Seed     uint64             `json:"seed"`
	Result   *Result            `json:"result"`
	// Conventions are those of the training corpus's own tokens, by which raw text is split.
	Conventions *segment.Conventions `json:"conventions,omitempty"`
	// Updates holds a hash of each set of sentences that has been added to the counts.
	Updates []string `json:"updates,omitempty"`
	Files   seal     `json:"files"`

	id string // a hash of the file, once it has been read
}

// writeJSON replaces a file whole or not at all.
func writeJSON(path string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, append(data, '\n'), 0o666, renameio.WithTempDir(filepath.Dir(path)))
}

const damagedModel = "copy the model again, or train it again"

// readManifest reads a model's manifest, and checks its files against it.
func readManifest(dir string) (*manifest, error) {
	m, err := parseManifest(dir)
	if err != nil {
		return nil, err
	}
	return m, m.Files.verify(dir, damagedModel)
}

func parseManifest(dir string) (*manifest, error) {
	path := filepath.Join(dir, manifestFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrPermission) {
		return nil, err
	} else if err != nil {
		if _, err := os.Stat(filepath.Clean(dir) + workSuffix); err == nil {
			return nil, core.Faultf(dir, 0, "its training has not finished; if it was stopped, run the same train command again")
		}
		return nil, core.Faultf(dir, 0, "this is not a model's folder (it has no %s); give the folder that train wrote with --out", manifestFile)
	}
	var version struct{ Format int }
	if json.Unmarshal(data, &version) == nil && version.Format > formatVersion {
		return nil, core.Faultf(path, 0, "the model has format %d, but this Evoke reads up to %d; update Evoke", version.Format, formatVersion)
	}
	var m manifest
	if err := json.Unmarshal(data, &m); err != nil {
		return nil, core.Faultf(path, 0, "the file is damaged (%v); %s", err, damagedModel)
	}
	m.id = fmt.Sprintf("%x", sha256.Sum256(data))
	if m.Format < 1 || m.Pipeline == nil || len(m.Types) == 0 {
		return nil, core.Faultf(path, 0, "this is not the manifest of an Evoke model")
	}
	for _, c := range m.Pipeline.Components() {
		if !pipeline.ValidName(c.Name) || !pipeline.ValidName(c.Plugin) {
			return nil, core.Faultf(path, 0, "%q and %q must be plain names; a model never names a path or a command", c.Name, c.Plugin)
		}
	}
	return &m, nil
}
