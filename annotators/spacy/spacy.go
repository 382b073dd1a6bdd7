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
		Doc:    "parts of speech, lemmas, dependencies and time expressions from spaCy's en_core_web_sm",
		Layers: []string{core.LayerTag, core.LayerLemma, core.LayerHead, core.LayerDependency, core.LayerTime},
	}
}

func (program) New(map[string]any) (core.Component, error) {
	return nil, errors.New("it runs only as a process")
}

// Command takes the Python that EVOKE_SPACY_PYTHON names, or else installs one.
func (program) Command(ctx context.Context) ([]string, error) {
	interpreter := os.Getenv("EVOKE_SPACY_PYTHON")
	if interpreter == "" {
		dir, err := cache.Ensure(ctx, "spacy-3.8", func(dir string) error {
			if err := install(ctx, dir); err != nil {
				return fmt.Errorf("cannot install spaCy; check the network, put micromamba, mamba or conda on PATH, or name in "+
					"EVOKE_SPACY_PYTHON a Python that has spacy 3.8, en_core_web_sm, grpcio and protobuf: %w", err)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		interpreter = filepath.Join(dir, "bin", "python")
	}
	return python.Command(ctx, interpreter, source)
}

func install(ctx context.Context, dir string) error {
	if conda := cache.Conda(dir, "python=3.12", "spacy=3.8", "spacy-model-en_core_web_sm=3.8.0", "grpcio", "protobuf"); conda != nil {
		core.Say(ctx, "installing spaCy 3.8 and en_core_web_sm from conda-forge with %s (0.5 GB) into %s", filepath.Base(conda[0]), dir)
		return cache.Run(ctx, conda...)
	}
	if _, err := exec.LookPath("python3"); err != nil {
		return errors.New("there is neither conda nor python3")
	}
	core.Say(ctx, "installing spaCy 3.8 and en_core_web_sm with pip (0.3 GB) into %s", dir)
	interpreter := filepath.Join(dir, "bin", "python")
	for _, command := range [][]string{
		{"python3", "-m", "venv", dir},
		{interpreter, "-m", "pip", "install", "--quiet", "spacy==3.8.*", "grpcio", "protobuf"},
		{interpreter, "-m", "spacy", "download", "--direct", "en_core_web_sm-3.8.0"},
	} {
		if err := cache.Run(ctx, command...); err != nil {
			return err
		}
	}
	return nil
}
