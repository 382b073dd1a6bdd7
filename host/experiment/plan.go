package experiment

import (
	"context"
	"io/fs"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/overlap"
	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

// MaxRuns is the most runs that an experiment may ask for.
const MaxRuns = 10000

// A Plan is a checked experiment.
type Plan struct {
	Title string
	// RareBelow is the training count from which a word is frequent.
	RareBelow int
	Datasets  []*Dataset
	// Runs holds each distinct run once, with every pipeline's first seed before any second.
	Runs []*Run
}

// An Entry is one pipeline on one dataset.
type Entry struct {
	Name string
	// Against names the entries that it is compared with.
	Against []string
	Seeds   []uint64
	// Settings has one element for each point of its grid. It is nil for another
	// system, whose Predictions are by run, split and document.
	Settings    []*Setting
	Predictions [][][]core.Document
	// Overlaps holds what its extra_corpus and raw_text share with dev and test.
	Overlaps []overlap.Result
}

// A Setting is a pipeline with a value for each key of its grid.
type Setting struct {
	// Choice spells those values, and is empty if there is no grid.
	Choice   string
	Pipeline *pipeline.Pipeline
	// Runs is by seed and split. The seeds of a pipeline with no randomness all have the same runs.
	Runs [][]*Run
}

// A Run is one model to train and score.
type Run struct {
	Number int    // from 1
	Key    string // a hash of Spec
	Label  string
	Spec   Spec

	pipeline *pipeline.Pipeline
	split    *Split
	round    int // the place of its seed in the list
	// corpus and entry are the places in the file of the tables that it comes from.
	corpus, entry int
}

// A Loader reads experiment files.
type Loader struct {
	Host *host.Host
	// Overrides are of the form NAME.KEY=VALUE. Each changes every pipeline that has a component of that name.
	Overrides []string
	// Code is the source of this module, if all the host's linked plugins are built-in ones. A run's
	// key then follows just the packages that the run uses. If nil, it follows the whole executable.
	Code fs.FS
}

// Load is [Loader.Load] with no Code.
func Load(ctx context.Context, h *host.Host, path string, overrides ...string) (*Plan, error) {
	return Loader{Host: h, Overrides: overrides}.Load(ctx, path)
}

// Load reads an experiment file, with its pipelines and corpora, and checks it all.
func (l Loader) Load(ctx context.Context, path string) (*Plan, error) {
	f, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return l.plan(ctx, f, true)
}
