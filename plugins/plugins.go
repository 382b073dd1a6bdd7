// Package plugins lists Evoke's built-in plugins and its preset pipelines.
package plugins

import (
	"embed"
	"fmt"
	"io/fs"

	"github.com/evoke-nlp/evoke/annotators/spacy"
	"github.com/evoke-nlp/evoke/arguments/roles"
	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/discriminators/branches"
	"github.com/evoke-nlp/evoke/discriminators/crf"
	"github.com/evoke-nlp/evoke/discriminators/evita"
	"github.com/evoke-nlp/evoke/discriminators/frames"
	"github.com/evoke-nlp/evoke/discriminators/gates"
	"github.com/evoke-nlp/evoke/discriminators/joint"
	"github.com/evoke-nlp/evoke/discriminators/memorize"
	"github.com/evoke-nlp/evoke/discriminators/spans"
	"github.com/evoke-nlp/evoke/discriminators/svm"
	"github.com/evoke-nlp/evoke/extractors/dmbert"
	"github.com/evoke-nlp/evoke/extractors/entities"
	"github.com/evoke-nlp/evoke/extractors/graph"
	"github.com/evoke-nlp/evoke/extractors/lexical"
	"github.com/evoke-nlp/evoke/extractors/pooling"
	"github.com/evoke-nlp/evoke/extractors/rnn"
	"github.com/evoke-nlp/evoke/extractors/selection"
	"github.com/evoke-nlp/evoke/extractors/statistics"
	"github.com/evoke-nlp/evoke/extractors/vectors"
	"github.com/evoke-nlp/evoke/sdk"
)

// Builtin returns the built-in plugins.
func Builtin() []core.Plugin {
	return []core.Plugin{
		spacy.Plugin,
		dmbert.Plugin, entities.Plugin, graph.Plugin, lexical.Plugin, pooling.Plugin, rnn.Plugin,
		selection.Plugin, statistics.Plugin, vectors.Plugin,
		branches.Plugin, crf.Plugin, evita.Plugin, frames.Plugin, gates.Plugin, joint.Plugin,
		memorize.Plugin, spans.Plugin, svm.Plugin,
		roles.Plugin,
	}
}

// Serve runs the built-in plugin of that name for the host that started this process.
func Serve(name string) error {
	for _, p := range Builtin() {
		if p.Describe().Name == name {
			sdk.Serve(p)
			return nil
		}
	}
	return fmt.Errorf("there is no built-in plugin %q", name)
}

//go:embed presets
var presets embed.FS

// Presets returns the preset pipelines, as files NAME.toml.
func Presets() fs.FS {
	files, _ := fs.Sub(presets, "presets") // fails only for a malformed name
	return files
}
