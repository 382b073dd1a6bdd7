package experiment

import (
	"context"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/overlap"
)

// A splitPart picks one part of each of a dataset's splits.
type splitPart struct {
	name string
	of   func(*Split) []core.Document
}

var (
	trainPart = splitPart{"train", func(s *Split) []core.Document { return s.Train }}
	devPart   = splitPart{"dev", func(s *Split) []core.Document { return s.Dev }}
	testPart  = splitPart{"test", func(s *Split) []core.Document { return s.Test }}
)

// scoredParts returns the parts that nothing may learn from.
func (d *Dataset) scoredParts() []splitPart {
	if d.OnDev {
		return []splitPart{devPart}
	}
	return []splitPart{testPart, devPart}
}

// overlap measures how much of one part is in another, over all folds.
func (d *Dataset) overlap(part, other splitPart) overlap.Result {
	var folds []overlap.Result
	for _, s := range d.Splits {
		if part.of(s) == nil || other.of(s) == nil {
			continue
		}
		folds = append(folds, overlap.Measure(
			overlap.Split{Name: part.name, Documents: part.of(s)},
			overlap.Split{Name: other.name, Documents: other.of(s)}))
	}
	if part.name != testPart.name && len(folds) > 1 { // every fold has the same dev set
		return slices.MaxFunc(folds, func(a, b overlap.Result) int { return a.Sentences.Shared - b.Sentences.Shared })
	}
	return overlap.Sum(folds...)
}

// checkSplits notes what a dataset's splits share, and reports those that are mostly shared.
func (c *corpusTable) checkSplits(d *Dataset) {
	var results []overlap.Result
	for _, part := range d.scoredParts() {
		results = append(results, d.overlap(part, trainPart))
	}
	if !d.OnDev {
		results = append(results, d.overlap(testPart, devPart))
	}
	for _, r := range results {
		switch {
		case r.Mostly() && r.Other == devPart.name:
			c.fault(r.Split, "%v\n  or, to score on dev, leave test out", r.Err())
		case r.Mostly():
			c.fault(r.Split, "%v", r.Err())
		case r.Found():
			d.Overlaps = append(d.Overlaps, r)
		}
	}
}

// A furtherText is text that a pipeline reads beside the training set.
type furtherText struct {
	key, path string
	labelled  bool
}

// checkFurtherText notes what the extra_corpus and the raw_text of a pipeline share with dev and
// test. Raw text gives no labels away, so only an extra_corpus is refused if it is mostly shared.
func (p *planner) checkFurtherText(ctx context.Context, d *Dataset, t *pipelineTable, e *Entry) {
	var texts []furtherText
	for _, s := range e.Settings {
		training := s.Pipeline.Training
		for _, text := range []furtherText{
			{"extra_corpus", training.ExtraCorpus, true},
			{"raw_text", training.RawText, false},
		} {
			if text.path != "" && !slices.Contains(texts, text) {
				texts = append(texts, text)
			}
		}
	}
	for _, text := range texts {
		results, err := d.overlapsWith(ctx, text)
		if err != nil {
			t.fault("set", "training.%s: %v", text.key, err)
		}
		for _, r := range results {
			if r.Mostly() && text.labelled {
				t.fault("set", "%q on %s: %v", t.name, d.Corpus, r.Err())
			} else if r.Found() {
				e.Overlaps = append(e.Overlaps, r)
			}
		}
	}
}

// overlapsWith reads and measures a text once, however many pipelines name it.
func (d *Dataset) overlapsWith(ctx context.Context, text furtherText) ([]overlap.Result, error) {
	if results, ok := d.furtherOverlaps[text]; ok {
		return results, nil
	}
	docs, err := corpus.Read(ctx, corpus.Options{Labelled: text.labelled}, text.path)
	if err != nil {
		return nil, err
	}
	further := splitPart{text.key, func(*Split) []core.Document { return docs }}
	for _, part := range d.scoredParts() {
		d.furtherOverlaps[text] = append(d.furtherOverlaps[text], d.overlap(part, further))
	}
	return d.furtherOverlaps[text], nil
}
