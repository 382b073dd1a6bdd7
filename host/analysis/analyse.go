package analysis

import (
	"maps"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/inspect"
	"github.com/evoke-nlp/evoke/core/overlap"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/host/experiment"
)

// Analyse returns the results of the plan's runs that have finished. A pipeline with none gets
// the runs that other code has made with the same settings, if there are any, and is then
// marked as [System].Outdated.
func Analyse(plan *experiment.Plan, store experiment.Store) (*Results, error) {
	return analyse(plan, store, store.Earlier(store.Missing(plan)))
}

// AnalyseCurrent is like [Analyse], but uses no run that other code has made.
func AnalyseCurrent(plan *experiment.Plan, store experiment.Store) (*Results, error) {
	return analyse(plan, store, nil)
}

func analyse(plan *experiment.Plan, store experiment.Store, earlier earlierRuns) (*Results, error) {
	results := &Results{Title: plan.Title, Evoke: host.Version(), RareBelow: plan.RareBelow, Missing: []string{}}
	finished, err := readRecords(plan, store, earlier)
	if err != nil {
		return nil, err
	}
	for _, run := range plan.Runs {
		if finished[run] == nil {
			results.Missing = append(results.Missing, run.Label)
		}
	}
	for _, d := range plan.Datasets {
		results.Datasets = append(results.Datasets, newScorer(d, plan.RareBelow).dataset(finished))
	}
	results.compareAll()
	return results, nil
}

// A scorer scores predictions on one dataset.
type scorer struct {
	*experiment.Dataset
	gold      []*goldDocument // of all folds, in order
	documents []core.Document
	ambiguity [4]int
}

func newScorer(d *experiment.Dataset, rareBelow int) *scorer {
	sc := &scorer{Dataset: d}
	for fold, split := range d.Splits {
		v := inspect.Count(d.Renaming.Apply(split.Train))
		if fold == 0 {
			sc.ambiguity = v.Ambiguity()
		}
		for _, doc := range sc.asScored(d.Renaming.Apply(split.Test)) {
			sc.gold = append(sc.gold, &goldDocument{doc, segment.Tokens(doc), v, rareBelow})
			sc.documents = append(sc.documents, doc)
		}
	}
	return sc
}

func (sc *scorer) asScored(docs []core.Document) []core.Document {
	if sc.ByWord {
		return score.ByWord(docs)
	}
	return docs
}

func (sc *scorer) dataset(finished records) *Dataset {
	d := &Dataset{
		Name:        sc.Name(),
		Corpus:      sc.Corpus,
		Fraction:    sc.Fraction,
		ScoredOn:    "test",
		ByWord:      sc.ByWord,
		Documents:   len(sc.gold),
		Overlaps:    append([]overlap.Result{}, sc.Overlaps...),
		FromRoot:    sc.FromRoot,
		Sizes:       map[string]int{},
		Types:       map[string]int{},
		Ambiguity:   sc.ambiguity,
		Systems:     []*System{},
		Comparisons: []*Comparison{},
	}
	if sc.OnDev {
		d.ScoredOn = "dev"
	} else if len(sc.Splits) > 1 {
		d.ScoredOn = "cross-validation"
	}
	for _, split := range sc.Splits {
		d.Checksums = append(d.Checksums, split.Checksums)
	}
	for name, c := range score.Documents(sc.documents, sc.documents).Types {
		d.Types[name] = c.Gold
	}
	var firsts [][]core.Document
	for _, e := range sc.Entries {
		s := &System{Name: e.Name, Imported: e.Settings == nil, Overlaps: e.Overlaps, against: e.Against}
		predictions := sc.imported(e)
		if !s.Imported {
			predictions = sc.trained(s, e, finished)
		}
		for _, predicted := range predictions {
			t := sc.count(predicted)
			s.counts = append(s.counts, t)
			maps.Copy(d.Sizes, t.sizes)
		}
		s.Seeds = len(predictions)
		if s.Seeds > 0 {
			s.summarise(slices.Sorted(maps.Keys(d.Types)))
			d.Systems = append(d.Systems, s)
			firsts = append(firsts, predictions[0].documents)
		}
	}
	d.Disagreements = disagreements(sc.documents, firsts)
	return d
}

// A prediction is what one run of a system gives, over all the folds.
type prediction struct {
	documents []core.Document
	schema    core.Schema
	// The rest is nil where the run does not have it.
	onGoldTriggers []core.Document
	swaps          []experiment.Swaps
}

// imported returns another system's predictions, by run. Their types may have the old
// names or the new.
func (sc *scorer) imported(e *experiment.Entry) (predictions []prediction) {
	renaming := maps.Clone(sc.Renaming)
	for _, name := range sc.Renaming {
		if _, renamed := renaming[name]; !renamed {
			renaming[name] = name
		}
	}
	for _, folds := range e.Predictions {
		docs := sc.asScored(renaming.Apply(slices.Concat(folds...)))
		predictions = append(predictions, prediction{documents: docs, schema: core.SchemaOf(docs)})
	}
	return predictions
}

// trained fills in a system's runs, and returns the predictions of each seed whose folds have all finished.
func (sc *scorer) trained(s *System, e *experiment.Entry, finished records) (predictions []prediction) {
	chosen, tried := finished.choose(e, len(sc.Splits))
	s.Tried = tried
	for seed := range e.Seeds {
		var runs []Run
		var predicted prediction
		for fold, setting := range chosen {
			run := setting.Runs[seed][fold]
			record := finished[run]
			if record == nil {
				continue
			}
			own := sc.asScored(record.Predicted(sc.Splits[fold].Test))
			gold := sc.documents[len(predicted.documents):][:len(own)]
			r := summarise(run, record)
			r.Spec.Seed = e.Seeds[seed] // one run may serve several
			r.Fold = fold + 1
			r.Choice = setting.Choice
			r.F1 = score.Documents(gold, own).Classification.F1()
			runs = append(runs, r)
			predicted.documents = append(predicted.documents, own...)
			predicted.swaps = append(predicted.swaps, record.Swaps...)
			if record.GoldTriggers != nil {
				predicted.schema = record.Schema
				predicted.onGoldTriggers = append(predicted.onGoldTriggers, record.GoldTriggers.In(own)...)
			}
			s.learns = s.learns || setting.Pipeline.Learns()
			s.Approximation = s.Approximation || setting.Pipeline.Approximation
			s.Outdated = s.Outdated || record.key != run.Key
		}
		if len(runs) == len(chosen) {
			s.Runs = append(s.Runs, runs...)
			predictions = append(predictions, predicted)
		}
	}
	return predictions
}

func (sc *scorer) count(p prediction) *seedCounts {
	t := newSeedCounts(len(sc.gold))
	for i, gold := range sc.gold {
		t.addDocument(i, gold, p.documents[i].Triggers)
	}
	for i, swaps := range p.swaps {
		t.addSwaps(i, swaps)
	}
	t.addEvents(EventMeasures, p.schema, sc.documents, p.documents)
	t.addEvents(GoldTriggerMeasures, p.schema, sc.documents, p.onGoldTriggers)
	t.errors = score.Errors(sc.documents, p.documents)
	return t
}
