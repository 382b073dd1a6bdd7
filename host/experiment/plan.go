package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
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
}

// A Setting is a pipeline with a value for each key of its grid.
type Setting struct {
	// Choice spells those values, and is empty if there is no grid.
	Choice   string
	Pipeline *pipeline.Pipeline
	Runs     [][]*Run // by seed and split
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

type planner struct {
	*file
	host      *host.Host
	plugins   pipeline.Plugins
	arguments []pipeline.Change
	plan      *Plan
	byKey     map[string]*Run
	sums      map[string]string // by path
	named     map[string]bool   // what a change may name, in any pipeline
}

// Load reads an experiment file, with its pipelines and corpora, and checks it all. Each
// override, NAME.KEY=VALUE, changes every pipeline that has a component of that name.
func Load(ctx context.Context, h *host.Host, path string, overrides ...string) (*Plan, error) {
	f, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return f.load(ctx, h, overrides, true)
}

// load plans the file's tables. Whole says that none has been taken out.
func (f *file) load(ctx context.Context, h *host.Host, overrides []string, whole bool) (*Plan, error) {
	if runs := f.count(); runs > MaxRuns {
		return nil, core.Faultf(f.name, 0, "this asks for %.6g runs, and the most is %d; use a smaller grid, or fewer seeds", runs, MaxRuns)
	}
	p := &planner{
		file: f, host: h, plugins: h.Catalogue(ctx), arguments: pipeline.Arguments(overrides), plan: &Plan{Title: f.title, RareBelow: f.rareBelow},
		byKey: map[string]*Run{}, sums: map[string]string{}, named: map[string]bool{},
	}
	for _, name := range pipeline.FixedNames() {
		p.named[name] = true
	}
	for i := range p.arguments {
		p.arguments[i].Shared = true
	}
	for _, c := range f.corpora {
		p.addCorpus(ctx, c)
	}
	if len(f.faults) == 0 && whole {
		p.checkShared()
	}
	if err := cmp.Or(ctx.Err(), errors.Join(f.faults...)); err != nil {
		return nil, err
	}
	slices.SortStableFunc(p.plan.Runs, func(a, b *Run) int { return a.round - b.round })
	for i, run := range p.plan.Runs {
		run.Number = i + 1
	}
	return p.plan, nil
}

func (f *file) count() float64 {
	splits, runs := 0.0, 0.0
	for _, c := range f.corpora {
		splits += float64(len(c.fractions) * max(1, c.folds))
	}
	for _, p := range f.pipelines {
		own := float64(len(p.seeds))
		for _, choices := range p.grid {
			own *= float64(len(choices))
		}
		runs += own
	}
	return splits * runs
}

// addCorpus checks the pipelines even if the corpus cannot be read, so that all faults show at once.
func (p *planner) addCorpus(ctx context.Context, c *corpusTable) {
	l, settings := c.load(ctx), map[*pipelineTable][]*Setting{}
	var first *pipelineTable
	var renaming core.Renaming
	for _, t := range p.pipelines {
		settings[t] = p.settings(t, c)
		for _, s := range settings[t] {
			if first == nil {
				first, renaming = t, s.Pipeline.Types
			} else if !maps.Equal(renaming, s.Pipeline.Types) {
				t.fault("set", "%q and %q rename the types differently, so their scores cannot be compared; rename them in the corpus's set", first.name, t.name)
			}
		}
	}
	if l == nil {
		return
	}
	for _, fraction := range c.fractions {
		d := l.dataset(fraction)
		if d == nil {
			return
		}
		d.Renaming, p.plan.Datasets = renaming, append(p.plan.Datasets, d)
		for _, t := range p.pipelines {
			e := &Entry{Name: t.name, Against: t.against, Seeds: t.seeds}
			for _, s := range settings[t] {
				e.Settings = append(e.Settings, p.addRuns(c, d, t, *s))
			}
			for _, path := range t.predictions[c.name] {
				if fraction == slices.Max(c.fractions) { // the other system had all the data
					predicted, err := l.imported(ctx, t.options, path)
					if e.Predictions = append(e.Predictions, predicted); err != nil {
						t.fault("predictions", "%v", err)
					}
				}
			}
			if e.Settings != nil || e.Predictions != nil {
				d.Entries = append(d.Entries, e)
			}
		}
	}
}

// settings resolves a pipeline for a corpus, once for each point of its grid.
func (p *planner) settings(t *pipelineTable, c *corpusTable) (settings []*Setting) {
	if t.predictions != nil {
		return nil
	}
	source, err := p.host.Source(t.from, filepath.Dir(p.name))
	if err != nil {
		t.origin.fault("from", "%v", err)
		return nil
	}
	points := [][]pipeline.Change{nil}
	for _, choices := range t.grid {
		var more [][]pipeline.Change
		for _, point := range points {
			for _, choice := range choices {
				more = append(more, append(slices.Clone(point), choice))
			}
		}
		if points = more; slices.ContainsFunc(p.arguments, func(a pipeline.Change) bool { return a.Key() == choices[0].Key() }) {
			p.report(choices[0].Fault("this key is both in a grid and in --set; remove it from one"))
		}
	}
	for _, point := range points {
		changes := slices.Concat(p.set, c.set, t.set, point, p.arguments)
		slices.SortStableFunc(changes, func(a, b pipeline.Change) int { return stage(a) - stage(b) })
		resolved, err := pipeline.Parse(source, changes, p.plugins)
		if p.report(err); err != nil {
			continue
		}
		for _, component := range resolved.Components() {
			p.named[component.Name] = true
		}
		var choice []string
		for _, change := range point {
			choice = append(choice, strings.ReplaceAll(change.Assignment, `"`, ""))
		}
		settings = append(settings, &Setting{Choice: strings.Join(choice, ", "), Pipeline: resolved})
	}
	return settings
}

// stage puts first the changes that decide what a component is called, since the keys
// of a TOML table have no order.
func stage(c pipeline.Change) int {
	if _, key, _ := strings.Cut(c.Key(), "."); key == "plugin" || key == "name" {
		return 0
	}
	return 1
}

// checkShared reports the shared changes that no pipeline took.
func (p *planner) checkShared() {
	shared := slices.Concat(p.set, p.arguments)
	for _, c := range p.corpora {
		shared = append(shared, c.set...)
	}
	names := slices.Sorted(maps.Keys(p.named))
	for _, change := range shared {
		if name, _, _ := strings.Cut(change.Key(), "."); !p.named[name] && stage(change) > 0 {
			p.report(change.Fault("no pipeline has anything named %q%s\n  valid names: %s", name, core.Suggest(name, names), strings.Join(names, ", ")))
		}
	}
}

func (p *planner) addRuns(c *corpusTable, d *Dataset, t *pipelineTable, s Setting) *Setting {
	spec, err := p.specify(s.Pipeline)
	if err != nil {
		t.fault("from", "%v", err)
	}
	for round, seed := range t.seeds {
		var runs []*Run
		for fold, split := range d.Splits {
			spec.Data, spec.Seed, spec.HoldOut = split.Checksums, seed, split.Dev == nil && t.grid != nil && !s.Pipeline.Learns()
			if split.Dev == nil && t.grid != nil && s.Pipeline.Training.DevShare == 0 {
				t.fault("grid", "a grid is chosen on dev, but %s has no dev set and training.dev_share is 0; give one of them", d.Corpus)
			}
			key, label := spec.key(), t.name
			if s.Choice != "" {
				label += " (" + s.Choice + ")"
			}
			if label += " on " + d.Name(); len(d.Splits) > 1 {
				label += fmt.Sprintf(", fold %d", fold+1)
			}
			if p.byKey[key] == nil {
				p.byKey[key] = &Run{
					Key: key, Label: fmt.Sprintf("%s, seed %d", label, seed), Spec: spec, pipeline: s.Pipeline, split: split, round: round,
					corpus: slices.Index(p.corpora, c), entry: slices.Index(p.pipelines, t),
				}
				p.plan.Runs = append(p.plan.Runs, p.byKey[key])
			}
			runs = append(runs, p.byKey[key])
		}
		s.Runs = append(s.Runs, runs)
	}
	return &s
}
