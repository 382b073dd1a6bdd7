package experiment

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/overlap"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/core/segment"
)

// A Dataset is a corpus with one fraction of its training set.
type Dataset struct {
	Corpus   string
	Fraction float64
	// Splits has one entry or, in cross-validation, one for each fold.
	Splits []*Split
	// OnDev says that the corpus has no test set, so that its dev set is scored.
	OnDev bool
	// ByWord says that the words of triggers are scored, and not whole triggers.
	ByWord bool
	// Renaming is that of all its pipelines. The Splits have the corpus's own types.
	Renaming core.Renaming
	Entries  []*Entry
	// Overlaps holds the text that its splits share. A large overlap is refused instead.
	Overlaps []overlap.Result
	// FromRoot says that train names a corpus's root, of which only the train split is trained on.
	FromRoot bool

	furtherOverlaps map[furtherText][]overlap.Result
}

// Name tells the dataset from the experiment's others.
func (d *Dataset) Name() string {
	if d.Fraction < 1 {
		return fmt.Sprintf("%s, %.4g%% of train", d.Corpus, 100*d.Fraction)
	}
	return d.Corpus
}

// A Split is the data of one run.
type Split struct {
	// Dev may be nil. Test is cut into [segment.Units], which the bootstrap draws from.
	Train, Dev, Test []core.Document
	Checksums        Checksums

	eventsDigest string // computed when a run first needs it
}

// Checksums are SHA-256 sums of the texts, words and triggers of a split.
type Checksums struct {
	Train string `json:"train"`
	Dev   string `json:"dev,omitempty"`
	Test  string `json:"test"`
	// Events is that of their arguments and attributes. Only the runs that use those have it.
	Events string `json:"events,omitempty"`
}

// A loadedCorpus is a corpus as its files have it.
type loadedCorpus struct {
	*corpusTable
	train, dev, test []core.Document
	// units are the scored documents, or blocks of them. In cross-validation, foldOf has the fold of each.
	units  []core.Document
	foldOf []int
}

// load reads a corpus, or returns nil after reporting why it cannot.
func (c *corpusTable) load(ctx context.Context) *loadedCorpus {
	ok := true
	read := func(role corpus.Role, paths []string) []core.Document {
		docs, err := c.read(ctx, role, paths)
		if err != nil {
			c.fault(string(role), "%v", err)
			ok = false
		}
		return docs
	}
	l := &loadedCorpus{
		corpusTable: c,
		train:       read(corpus.Train, c.train),
		dev:         read(corpus.Dev, c.dev),
		test:        read(corpus.Test, c.test),
	}
	if !ok {
		return nil
	}
	if l.scored() == nil {
		c.fault("test", `there is nothing to score on: write test = "PATH", dev = "PATH" or folds = 5`)
		return nil
	}
	l.units = l.scored()
	if c.groupBy == "" { // blocks of a document would not have its fields
		l.units = segment.Units(l.units)
	}
	if c.folds > 0 {
		var err error
		if l.foldOf, err = assignFolds(l.units, c.folds, c.groupBy); err != nil {
			c.fault("group_by", "%v", err)
			return nil
		}
	}
	return l
}

// read reads a split, and of a root only the split of that role. With no paths it returns nil.
func (c *corpusTable) read(ctx context.Context, role corpus.Role, paths []string) ([]core.Document, error) {
	paths, err := corpus.SplitPaths(ctx, role, paths...)
	if err != nil || paths == nil {
		return nil, err
	}
	docs, err := corpus.Read(ctx, c.options, paths...)
	if err == nil && len(core.TypesOf(docs)) == 0 {
		err = errors.New("it has no triggers; see how it is read with: evoke convert PATH --to text")
	}
	return docs, err
}

// scored returns the documents that the corpus's runs are scored on, as its files have them.
func (l *loadedCorpus) scored() []core.Document {
	switch {
	case l.folds > 0:
		return l.train
	case l.test == nil:
		return l.dev
	}
	return l.test
}

// tests divides the units, or predictions for them, among the splits.
func (l *loadedCorpus) tests(units []core.Document) [][]core.Document {
	if l.folds == 0 {
		return [][]core.Document{units}
	}
	folds := make([][]core.Document, l.folds)
	for i, fold := range l.foldOf {
		folds[fold] = append(folds[fold], units[i])
	}
	return folds
}

func (l *loadedCorpus) dataset(fraction float64) *Dataset {
	d := &Dataset{
		Corpus:          l.name,
		Fraction:        fraction,
		OnDev:           l.test == nil && l.folds == 0,
		ByWord:          l.byWord,
		FromRoot:        corpus.RootsWith(corpus.Train, l.corpusTable.train...) != nil,
		furtherOverlaps: map[furtherText][]overlap.Result{},
	}
	tests := l.tests(l.units)
	if slices.ContainsFunc(tests, func(test []core.Document) bool { return len(test) == 0 }) {
		l.fault("folds", "the corpus is too small for %d folds, "+
			"counting as one the documents that must share a fold", l.folds)
		return nil
	}
	for i, test := range tests {
		s := &Split{Train: l.train, Dev: l.dev, Test: test}
		if l.folds > 0 {
			s.Train = slices.Concat(slices.Concat(tests[:i]...), slices.Concat(tests[i+1:]...))
		}
		s.Train = sample(s.Train, fraction)
		if len(core.TypesOf(s.Train)) == 0 {
			l.fault("train", "a fold or a fraction of it has no triggers to learn from; "+
				"use fewer folds, or larger fractions")
			return nil
		}
		s.Checksums = Checksums{Train: checksum(s.Train), Dev: checksum(s.Dev), Test: checksum(s.Test)}
		d.Splits = append(d.Splits, s)
	}
	return d
}

// imported reads one run of another system, as predictions for each split's Test.
func (l *loadedCorpus) imported(ctx context.Context, options corpus.Options, path string) ([][]core.Document, error) {
	options.Predictions, options.Texts = true, map[string]string{}
	for _, d := range l.scored() {
		options.Texts[d.ID] = d.Text
	}
	predicted, err := corpus.Read(ctx, options, path)
	if err != nil {
		return nil, err
	}
	for _, gold := range [][]core.Document{l.scored(), l.units} {
		if predicted, err = score.Align(ctx, gold, predicted); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return l.tests(predicted), nil
}
