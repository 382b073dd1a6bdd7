package analysis

import (
	"maps"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/inspect"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/host/experiment"
)

// Analyse returns the results of the plan's runs that have finished.
func Analyse(plan *experiment.Plan, store experiment.Store) (*Results, error) {
	results := &Results{Title: plan.Title, Evoke: experiment.Version(), RareBelow: plan.RareBelow, Missing: []string{}}
	finished := records{}
	for _, run := range plan.Runs {
		record, err := store.Record(run)
		if err != nil {
			return nil, err
		}
		if finished[run] = record; record == nil {
			results.Missing = append(results.Missing, run.Label)
		}
	}
	for _, d := range plan.Datasets {
		results.Datasets = append(results.Datasets, newJudge(d, plan.RareBelow).dataset(finished))
	}
	results.judge()
	return results, nil
}

// A judge scores predictions on one dataset.
type judge struct {
	*experiment.Dataset
	gold      []*scored // of all folds, in order
	documents []core.Document
	ambiguity [4]int
}

func newJudge(d *experiment.Dataset, rareBelow int) *judge {
	j := &judge{Dataset: d}
	for fold, split := range d.Splits {
		v := inspect.Count(d.Renaming.Apply(split.Train))
		if fold == 0 {
			j.ambiguity = v.Ambiguity()
		}
		for _, doc := range j.asScored(d.Renaming.Apply(split.Test)) {
			j.gold, j.documents = append(j.gold, &scored{doc, segment.Tokens(doc), v, rareBelow}), append(j.documents, doc)
		}
	}
	return j
}

func (j *judge) asScored(docs []core.Document) []core.Document {
	if j.ByWord {
		return score.ByWord(docs)
	}
	return docs
}

func (j *judge) dataset(finished records) *Dataset {
	d := &Dataset{
		Name: j.Name(), Corpus: j.Corpus, Fraction: j.Fraction, ScoredOn: "test", ByWord: j.ByWord, Documents: len(j.gold),
		Sizes: map[string]int{}, Types: map[string]int{}, Ambiguity: j.ambiguity, Systems: []*System{}, Comparisons: []*Comparison{},
	}
	if j.OnDev {
		d.ScoredOn = "dev"
	} else if len(j.Splits) > 1 {
		d.ScoredOn = "cross-validation"
	}
	for _, split := range j.Splits {
		d.Checksums = append(d.Checksums, split.Checksums)
	}
	for name, c := range score.Documents(j.documents, j.documents).Types {
		d.Types[name] = c.Gold
	}
	var firsts [][]core.Document
	for _, e := range j.Entries {
		s := &System{Name: e.Name, Imported: e.Settings == nil, against: e.Against}
		predictions, swaps := j.imported(e), [][]experiment.Swaps(nil)
		if !s.Imported {
			predictions, swaps = j.trained(s, e, finished)
		}
		for seed, predicted := range predictions {
			t := j.tally(predicted)
			for i := 0; swaps != nil && i < len(predicted); i++ {
				t.addSwaps(i, swaps[seed][i])
			}
			s.tallies = append(s.tallies, t)
			maps.Copy(d.Sizes, t.sizes)
		}
		if s.Seeds = len(predictions); s.Seeds > 0 {
			s.summarise(slices.Sorted(maps.Keys(d.Types)))
			d.Systems, firsts = append(d.Systems, s), append(firsts, predictions[0])
		}
	}
	d.Disagreements = disagreements(j.documents, firsts)
	return d
}

// imported returns another system's predictions, by run. Their types may have the old
// names or the new.
func (j *judge) imported(e *experiment.Entry) (predictions [][]core.Document) {
	renaming := maps.Clone(j.Renaming)
	for _, name := range j.Renaming {
		if _, renamed := renaming[name]; !renamed {
			renaming[name] = name
		}
	}
	for _, folds := range e.Predictions {
		predictions = append(predictions, j.asScored(renaming.Apply(slices.Concat(folds...))))
	}
	return predictions
}

// trained fills in a system's runs, and returns the predictions of each seed whose folds have all finished.
func (j *judge) trained(s *System, e *experiment.Entry, finished records) (predictions [][]core.Document, swaps [][]experiment.Swaps) {
	chosen, tried := finished.choose(e, len(j.Splits))
	s.Tried = tried
	for seed := range e.Seeds {
		var runs []Run
		var predicted []core.Document
		var swapped []experiment.Swaps
		for fold, setting := range chosen {
			run := setting.Runs[seed][fold]
			if record := finished[run]; record != nil {
				own, r := j.asScored(record.Predicted(j.Splits[fold].Test)), summarise(run, record)
				r.Fold, r.Choice, r.F1 = fold+1, setting.Choice, score.Documents(j.documents[len(predicted):][:len(own)], own).Classification.F1()
				runs, predicted, swapped = append(runs, r), append(predicted, own...), append(swapped, record.Swaps...)
				s.learns = s.learns || setting.Pipeline.Learns()
			}
		}
		if len(runs) == len(chosen) {
			s.Runs, predictions, swaps = append(s.Runs, runs...), append(predictions, predicted), append(swaps, swapped)
		}
	}
	return predictions, swaps
}

func (j *judge) tally(predicted []core.Document) *tally {
	t := newTally(len(j.gold))
	for i, gold := range j.gold {
		t.addDocument(i, gold, predicted[i].Triggers)
	}
	t.errors = score.Errors(j.documents, predicted)
	return t
}
