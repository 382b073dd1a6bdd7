package experiment

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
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
}

// Checksums are SHA-256 sums of the texts, words and triggers of a split.
type Checksums struct {
	Train string `json:"train"`
	Dev   string `json:"dev,omitempty"`
	Test  string `json:"test"`
}

// A loaded is a corpus as its files have it.
type loaded struct {
	*corpusTable
	train, dev, test []core.Document
}

// load reads a corpus, or returns nil after reporting why it cannot.
func (c *corpusTable) load(ctx context.Context) *loaded {
	ok := true
	read := func(key string, paths []string) []core.Document {
		if paths == nil {
			return nil
		}
		docs, err := corpus.Read(ctx, c.options, paths...)
		switch {
		case err != nil:
			c.fault(key, "%v", err)
		case len(core.TypesOf(docs)) == 0:
			c.fault(key, "it has no triggers; see how it is read with: evoke convert PATH --to text")
		default:
			return docs
		}
		ok = false
		return nil
	}
	l := &loaded{corpusTable: c, train: read("train", c.train), dev: read("dev", c.dev), test: read("test", c.test)}
	if !ok {
		return nil
	}
	seen := map[string]bool{}
	for _, d := range l.train {
		seen[d.Text] = true
	}
	for key, docs := range map[string][]core.Document{"dev": l.dev, "test": l.test} {
		if twins := len(docs) - len(slices.DeleteFunc(slices.Clone(docs), func(d core.Document) bool { return seen[d.Text] })); twins > 0 {
			core.Say(ctx, "%s: %d of the %d %s documents are also in train, which flatters every score", c.name, twins, len(docs), key)
		}
	}
	return l
}

// scored returns the documents that the corpus's runs are scored on, as its files have them.
func (l *loaded) scored() []core.Document {
	switch {
	case l.folds > 0:
		return l.train
	case l.test == nil:
		return l.dev
	}
	return l.test
}

// tests divides the scored documents, or predictions for them, among the splits.
func (l *loaded) tests(units []core.Document) [][]core.Document {
	if l.folds == 0 {
		return [][]core.Document{units}
	}
	folds := make([][]core.Document, l.folds)
	for i, rank := range ranks(units, "fold") {
		folds[rank%l.folds] = append(folds[rank%l.folds], units[i])
	}
	return folds
}

// ranks numbers the distinct texts from 0, in an order that looks random but depends
// on nothing else. Twins get one number, so that they never fall on both sides of a split.
func ranks(docs []core.Document, purpose string) []int {
	sums := make([]string, len(docs))
	for i, d := range docs {
		sums[i] = digest(purpose, d.Text)
	}
	order, ranks := slices.Compact(slices.Sorted(slices.Values(sums))), make([]int, len(docs))
	for i, sum := range sums {
		ranks[i], _ = slices.BinarySearch(order, sum)
	}
	return ranks
}

// part returns a fraction of a training set. A smaller part lies within each larger one.
func part(docs []core.Document, fraction float64) (kept []core.Document) {
	if fraction == 1 {
		return docs
	}
	units := segment.Units(docs)
	order := ranks(units, "fraction")
	want := max(1, int(math.Round(fraction*float64(slices.Max(order)+1))))
	for i, rank := range order {
		if rank < want {
			kept = append(kept, units[i])
		}
	}
	return kept
}

func (l *loaded) dataset(fraction float64) *Dataset {
	d := &Dataset{Corpus: l.name, Fraction: fraction, OnDev: l.test == nil && l.folds == 0, ByWord: l.byWord}
	tests := l.tests(segment.Units(l.scored()))
	for i, test := range tests {
		s := &Split{Train: l.train, Dev: l.dev, Test: test}
		if len(test) == 0 {
			l.fault("folds", "the corpus is too small for %d folds", l.folds)
			return nil
		} else if l.folds > 0 {
			s.Train = slices.Concat(slices.Concat(tests[:i]...), slices.Concat(tests[i+1:]...))
		}
		if len(s.Train) > 0 {
			s.Train = part(s.Train, fraction)
		}
		if len(core.TypesOf(s.Train)) == 0 {
			l.fault("train", "a fold or a fraction of it has no triggers to learn from; use fewer folds, or larger fractions")
			return nil
		}
		s.Checksums = Checksums{checksum(s.Train), checksum(s.Dev), checksum(s.Test)}
		d.Splits = append(d.Splits, s)
	}
	return d
}

// imported reads one run of another system, as predictions for each split's Test.
func (l *loaded) imported(ctx context.Context, options corpus.Options, path string) ([][]core.Document, error) {
	options.Predictions, options.Texts = true, map[string]string{}
	for _, d := range l.scored() {
		options.Texts[d.ID] = d.Text
	}
	predicted, err := corpus.Read(ctx, options, path)
	if err != nil {
		return nil, err
	}
	for _, gold := range [][]core.Document{l.scored(), segment.Units(l.scored())} {
		if predicted, err = score.Align(ctx, gold, predicted); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return l.tests(predicted), nil
}
