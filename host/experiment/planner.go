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
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

// A planner turns the tables of a file into runs.
type planner struct {
	*file
	host      *host.Host
	plugins   pipeline.Plugins
	arguments []pipeline.Change
	plan      *Plan
	code      *sourceHasher // or nil
	// whole says that no table has been taken out of the file. If one has, the plan is for a
	// single run of an experiment that has been checked.
	whole bool
	byKey map[string]*Run
	sums  map[string]string // by path
	named map[string]bool   // what a change may name, in any pipeline
}

func (l Loader) plan(ctx context.Context, f *file, whole bool) (*Plan, error) {
	if runs := f.count(); runs > MaxRuns {
		return nil, core.Faultf(f.name, 0,
			"this asks for %.6g runs, and the most is %d; use a smaller grid, or fewer seeds", runs, MaxRuns)
	}
	p := &planner{
		file:      f,
		host:      l.Host,
		plugins:   l.Host.Catalogue(ctx),
		arguments: pipeline.Arguments(l.Overrides),
		plan:      &Plan{Title: f.title, RareBelow: f.rareBelow},
		whole:     whole,
		byKey:     map[string]*Run{},
		sums:      map[string]string{},
		named:     map[string]bool{},
	}
	if l.Code != nil {
		p.code = newSourceHasher(l.Code)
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
	settings := map[*pipelineTable][]*Setting{}
	var first *pipelineTable
	var renaming core.Renaming
	for _, t := range p.pipelines {
		settings[t] = p.settings(ctx, t, c)
		for _, s := range settings[t] {
			c.options.NeedsArguments = c.options.NeedsArguments || s.Pipeline.Arguments != nil
			if first == nil {
				first, renaming = t, s.Pipeline.Types
			} else if !maps.Equal(renaming, s.Pipeline.Types) {
				t.fault("set", "%q and %q rename the types differently, so their scores cannot be compared; "+
					"rename them in the corpus's set", first.name, t.name)
			}
		}
	}
	l := c.load(ctx)
	if l == nil {
		return
	}
	for _, fraction := range c.fractions {
		d := l.dataset(fraction)
		if d == nil {
			return
		}
		d.Renaming = renaming
		p.plan.Datasets = append(p.plan.Datasets, d)
		if p.whole {
			c.checkSplits(d)
		}
		for _, t := range p.pipelines {
			p.addEntry(ctx, l, d, t, settings[t])
		}
	}
}

func (p *planner) addEntry(ctx context.Context, l *loadedCorpus, d *Dataset, t *pipelineTable, settings []*Setting) {
	e := &Entry{Name: t.name, Against: t.against, Seeds: t.seeds}
	for _, s := range settings {
		e.Settings = append(e.Settings, p.addRuns(l.corpusTable, d, t, *s))
	}
	if p.whole {
		p.checkFurtherText(ctx, d, t, e)
	}
	if d.Fraction == slices.Max(l.fractions) { // another system had all the data
		for _, path := range t.predictions[l.name] {
			predicted, err := l.imported(ctx, t.options, path)
			if err != nil {
				t.fault("predictions", "%v", err)
			}
			e.Predictions = append(e.Predictions, predicted)
		}
	}
	if e.Settings != nil || e.Predictions != nil {
		d.Entries = append(d.Entries, e)
	}
}

// settings resolves a pipeline for a corpus, once for each point of its grid.
func (p *planner) settings(ctx context.Context, t *pipelineTable, c *corpusTable) (settings []*Setting) {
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
		points = more
		if slices.ContainsFunc(p.arguments, func(a pipeline.Change) bool { return a.Key() == choices[0].Key() }) {
			p.report(choices[0].Fault("this key is both in a grid and in --set; remove it from one"))
		}
	}
	for _, point := range points {
		changes := slices.Concat(p.set, c.set, t.set, point, p.arguments)
		slices.SortStableFunc(changes, func(a, b pipeline.Change) int { return stage(a) - stage(b) })
		resolved, err := pipeline.Parse(source, changes, p.plugins)
		if err == nil {
			err = corpus.KeepToTrain(ctx, &resolved.Training.ExtraCorpus, &resolved.Training.RawText)
		}
		if err != nil {
			p.report(err)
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
			p.report(change.Fault("no pipeline has anything named %q%s\n  valid names: %s",
				name, core.Suggest(name, names), strings.Join(names, ", ")))
		}
	}
}

func (p *planner) addRuns(c *corpusTable, d *Dataset, t *pipelineTable, s Setting) *Setting {
	spec, err := p.specify(s.Pipeline)
	if err != nil {
		t.fault("from", "%v", err)
	}
	oneServesAll := len(t.seeds) > 1 && ignoresSeed(s.Pipeline)
	for round, seed := range t.seeds {
		seedLabel := fmt.Sprint("seed ", seed)
		if oneServesAll {
			seed = t.seeds[0]
			seedLabel = "any seed"
		}
		var runs []*Run
		for fold, split := range d.Splits {
			needsDev := split.Dev == nil && t.grid != nil
			if needsDev && s.Pipeline.Training.DevShare == 0 {
				t.fault("grid", "a grid is chosen on dev, but %s has no dev set and training.dev_share is 0; "+
					"give one of them", d.Corpus)
			}
			spec.Data = split.Checksums
			if s.Pipeline.Arguments != nil {
				spec.Data.Events = split.eventsChecksum()
			}
			spec.Seed = seed
			spec.HoldOut = needsDev && !s.Pipeline.Learns()
			key := spec.key()
			if p.byKey[key] == nil {
				p.byKey[key] = &Run{
					Key:      key,
					Label:    runLabel(t.name, s.Choice, d, fold, seedLabel),
					Spec:     spec,
					pipeline: s.Pipeline,
					split:    split,
					round:    round,
					corpus:   slices.Index(p.corpora, c),
					entry:    slices.Index(p.pipelines, t),
				}
				p.plan.Runs = append(p.plan.Runs, p.byKey[key])
			}
			runs = append(runs, p.byKey[key])
		}
		s.Runs = append(s.Runs, runs)
	}
	return &s
}

// ignoresSeed reports whether a pipeline's plugins promise the same model for any seed.
func ignoresSeed(p *pipeline.Pipeline) bool {
	return !p.Learns() && !slices.ContainsFunc(p.Components(), func(c *pipeline.Component) bool {
		return c.Description.Fits && !c.Description.Seedless
	})
}

func runLabel(name, choice string, d *Dataset, fold int, seed string) string {
	if choice != "" {
		name += " (" + choice + ")"
	}
	name += " on " + d.Name()
	if len(d.Splits) > 1 {
		name += fmt.Sprintf(", fold %d", fold+1)
	}
	return name + ", " + seed
}
