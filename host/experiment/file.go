// Package experiment compares pipelines on corpora. It plans the runs that an
// experiment file asks for, makes those that are missing, and keeps each in a folder.
package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/host/internal/tomlfile"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

// A file is an experiment as it is written.
type file struct {
	*table
	title     string
	rareBelow int
	set       []pipeline.Change
	corpora   []*corpusTable
	pipelines []*pipelineTable
}

type corpusTable struct {
	*table
	name             string
	train, dev, test []string
	options          corpus.Options
	folds            int
	groupBy          string
	fractions        []float64
	byWord           bool
	set              []pipeline.Change
}

type pipelineTable struct {
	*table
	name    string
	from    string         // a preset or a file, unless there are predictions
	origin  *pipelineTable // the one whose from that is
	set     []pipeline.Change
	grid    [][]pipeline.Change // the choices for each key
	seeds   []uint64
	against []string
	// predictions holds a path for each of another system's runs, by corpus.
	predictions map[string][]string
	options     corpus.Options
}

func readFile(path string) (*file, error) {
	text, err := tomlfile.Read(path, "an experiment file")
	if err != nil {
		return nil, err
	}
	top, positions, err := tomlfile.Decode(path, text)
	if err != nil {
		return nil, err
	}
	t := &table{source: &source{name: path, positions: positions}, values: top}
	if top["discriminator"] != nil && top["pipeline"] == nil {
		return nil, core.Faultf(path, 0,
			"this is a pipeline; an experiment file names it in a [[pipeline]] table, with from = %q",
			filepath.Base(path))
	}
	f := &file{
		table: t, title: cmp.Or(t.text("title"), strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))),
		rareBelow: cmp.Or(t.whole("rare_below", 2, 1e6), 4), set: t.changes("set", true),
	}
	seeds, baseline := readSeeds(t, []uint64{1, 2, 3}), t.text("baseline")
	for _, c := range t.tables("corpus", `train = "PATH"`) {
		f.corpora = append(f.corpora, f.readCorpus(c))
	}
	for _, p := range t.tables("pipeline", `from = "PRESET"`) {
		f.pipelines = append(f.pipelines, f.readPipeline(p, seeds))
	}
	t.done()
	f.resolveBaselines(baseline)
	return f, errors.Join(t.faults...)
}

func readSeeds(t *table, otherwise []uint64) (seeds []uint64) {
	for _, seed := range list[int64](t, "seeds", "a list of whole numbers, such as [1, 2, 3]") {
		if seed < 0 || slices.Contains(seeds, uint64(seed)) {
			t.fault("seeds", "%d is negative or comes twice; each seed is another number from 0 up", seed)
		}
		seeds = append(seeds, uint64(seed))
	}
	if _, isList := t.values["seeds"].([]any); !isList && len(seeds) > 0 {
		t.fault("seeds", "list the seeds themselves, such as [1, 2, 3]")
	}
	if seeds == nil {
		return otherwise
	}
	return seeds
}

func readOptions(t *table) corpus.Options {
	o := corpus.Options{Labelled: true, Format: t.text("format"), SkipMismatches: t.flag("skip_mismatches")}
	if number, ok := t.values["column"].(int64); ok {
		t.values["column"] = fmt.Sprint(number)
	}
	o.Column = t.text("column")
	if sources := t.text("sources"); sources != "" {
		o.Sources = t.resolve(sources)
	}
	return o
}

func (f *file) readCorpus(t *table) *corpusTable {
	defer t.done()
	c := &corpusTable{
		table:     t,
		name:      t.text("name"),
		train:     t.paths("train"),
		dev:       t.paths("dev"),
		test:      t.paths("test"),
		folds:     t.whole("folds", 2, 100),
		groupBy:   t.text("group_by"),
		fractions: list[float64](t, "fractions", "a list of numbers, such as [0.1, 1]"),
		byWord:    t.flag("by_word"),
		set:       t.changes("set", true),
		options:   readOptions(t),
	}
	// A root among the training paths supplies the splits that the file does not name.
	if c.dev == nil {
		c.dev = corpus.RootsWith(corpus.Dev, c.train...)
	}
	if c.test == nil && c.folds == 0 {
		c.test = corpus.RootsWith(corpus.Test, c.train...)
	}
	switch {
	case c.name == "":
		t.fault("name", `each corpus needs one: write name = "NAME"`)
	case slices.ContainsFunc(f.corpora, func(other *corpusTable) bool { return other.name == c.name }):
		t.fault("name", "another corpus is already called %q", c.name)
	}
	switch {
	case c.train == nil:
		t.fault("train", `each corpus needs a training set: write train = "PATH"`)
	case c.folds > 0 && c.test != nil:
		t.fault("folds", "cross-validation tests on parts of train; remove test, or add its path to train")
	case c.folds == 0 && c.groupBy != "":
		t.fault("group_by", "this keeps groups in one fold, so it needs folds; "+
			"for fixed splits, use: evoke split PATH --group-by FIELD --out DIR")
	}
	slices.Sort(c.fractions)
	if c.fractions == nil {
		c.fractions = []float64{1}
	} else if valid := c.fractions[0] > 0 && slices.Max(c.fractions) <= 1; !valid {
		t.fault("fractions", "a fraction is above 0 and at most 1; write a tenth as 0.1")
	}
	c.fractions = slices.Compact(c.fractions)
	return c
}

func (f *file) pipeline(name string) *pipelineTable {
	if i := slices.IndexFunc(f.pipelines, func(p *pipelineTable) bool { return p.name == name }); i >= 0 {
		return f.pipelines[i]
	}
	return nil
}

func (f *file) readPipeline(t *table, seeds []uint64) *pipelineTable {
	defer t.done()
	p := &pipelineTable{
		table: t, name: t.text("name"), from: t.text("from"), set: t.changes("set", false), grid: t.choices("grid"),
		seeds: readSeeds(t, seeds), against: list[string](t, "against", "a pipeline's name, or a list of them"),
	}
	p.origin, p.name = p, cmp.Or(p.name, p.from)
	switch {
	case p.name == "":
		t.fault("from", `each pipeline needs one: write from = "PRESET", or give it a name and predictions`)
	case f.pipeline(p.name) != nil:
		t.fault("name",
			`another pipeline is already called %q; give this one a name of its own, with name = "NAME"`, p.name)
	}
	if t.take("predictions") != nil {
		f.readPredictions(p)
		return p
	}
	p.from = cmp.Or(p.from, p.name)
	if parent := f.pipeline(p.from); parent != nil && parent.predictions != nil {
		t.fault("from", "%q holds predictions, so it has no variants", p.from)
	} else if parent != nil {
		own := slices.Concat(p.set, slices.Concat(p.grid...))
		inherited := slices.DeleteFunc(slices.Clone(parent.grid), func(choices []pipeline.Change) bool {
			return slices.ContainsFunc(own, func(c pipeline.Change) bool { return c.Key() == choices[0].Key() })
		})
		p.from, p.origin = parent.from, parent.origin
		p.set = slices.Concat(parent.set, p.set)
		p.grid = slices.Concat(inherited, p.grid)
	}
	return p
}

func (f *file) readPredictions(p *pipelineTable) {
	p.options, p.predictions = readOptions(p.table), map[string][]string{}
	if p.from != "" || p.set != nil || p.grid != nil {
		p.fault("predictions", "these are another system's output, so there is no from, set or grid beside them")
	}
	var names []string
	for _, c := range f.corpora {
		names = append(names, c.name)
	}
	if values, byCorpus := p.values["predictions"].(map[string]any); byCorpus {
		t := &table{source: p.source, path: p.path + ".predictions", values: values}
		for _, name := range names {
			p.predictions[name] = t.paths(name)
		}
		t.done()
	} else if len(names) == 1 {
		p.predictions[names[0]] = p.paths("predictions")
	} else if len(names) > 1 {
		p.fault("predictions", `say which corpus they are for: predictions = { %q = "PATH" }`, names[0])
	}
}

// resolveBaselines gives each pipeline those that it is compared with.
func (f *file) resolveBaselines(baseline string) {
	var names []string
	for _, p := range f.pipelines {
		names = append(names, p.name)
	}
	check := func(t *table, key, name string) {
		if !slices.Contains(names, name) {
			t.fault(key, "no pipeline is called %q%s\n  valid names: %s",
				name, core.Suggest(name, names), strings.Join(names, ", "))
		}
	}
	if baseline != "" {
		check(f.table, "baseline", baseline)
	}
	for _, p := range f.pipelines {
		for _, name := range p.against {
			check(p.table, "against", name)
		}
		if p.against == nil {
			p.against = []string{cmp.Or(baseline, names[0])}
		}
		p.against = slices.DeleteFunc(slices.Compact(p.against), func(name string) bool { return name == p.name })
	}
}
