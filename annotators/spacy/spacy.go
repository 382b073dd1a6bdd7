// Package spacy is the annotator that runs spaCy's small English model, as a Python
// plugin process. annotator.py is the plugin; this side describes and installs it.
package spacy

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/cache"
	"github.com/evoke-nlp/evoke/sdk/python"
)

// Plugin is the plugin "spacy".
var Plugin core.Program = program{}

//go:embed annotator.py
var source []byte

type program struct{}

func (program) Describe() core.Description {
	return core.Description{
		Name: "spacy", Version: "1", Kind: core.KindAnnotator,
		Doc: "parts of speech, lemmas, dependencies, time expressions and entities from spaCy's en_core_web_sm",
		Layers: []string{
			core.LayerTag, core.LayerLemma, core.LayerHead, core.LayerDependency, core.LayerTime, core.LayerEntity,
		},
	}
}

func (program) New(map[string]any) (core.Component, error) {
	return nil, errors.New("it runs only as a process")
}

// Command takes the Python that EVOKE_SPACY_PYTHON names, or else installs one.
func (program) Command(ctx context.Context) ([]string, error) {
	interpreter := cache.EnvPath("EVOKE_SPACY_PYTHON")
	if interpreter == "" {
		dir, err := cache.Install(ctx, "spacy-3.8", recipe)
		if err != nil {
			return nil, err
		}
		interpreter = interpreterIn(dir)
	} else if _, err := exec.LookPath(interpreter); err != nil {
		return nil, fmt.Errorf("the Python that EVOKE_SPACY_PYTHON names cannot be run (%w); correct or unset it", err)
	}
	return python.Command(ctx, interpreter, source)
}

func interpreterIn(dir string) string { return filepath.Join(dir, "bin", "python") }

var recipe = cache.Recipe{
	Name: "spaCy 3.8 and en_core_web_sm",
	Conda: cache.Packages{
		Names: []string{"python=3.12", "spacy=3.8", "spacy-model-en_core_web_sm=3.8.0", "grpcio", "protobuf"},
		Size:  "0.5 GB",
	},
	Venv:      cache.Packages{Names: []string{"spacy==3.8.*", "grpcio", "protobuf"}, Size: "0.3 GB"},
	AfterVenv: []string{"-m", "spacy", "download", "--direct", "en_core_web_sm-3.8.0"},
	Check: func(dir string) error {
		_, err := os.Stat(interpreterIn(dir))
		return err
	},
	Otherwise: "name in EVOKE_SPACY_PYTHON a Python that has spacy 3.8, en_core_web_sm, grpcio and protobuf",
}
