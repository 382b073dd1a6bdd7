package host

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/segment"
)

// data is a corpus made ready for training.
type data struct {
	types      core.Types
	sentences  []core.Sentence
	unlabelled []core.Sentence
	extra      []core.Sentence // for the counts alone
	dev        []core.Document // empty if there is nothing to choose an epoch by
}

func countTriggers(docs []core.Document) int {
	n := 0
	for _, d := range docs {
		n += len(d.Triggers)
	}
	return n
}

func prepareData(ctx context.Context, job *Job) (*data, error) {
	renaming, present := job.Pipeline.Types, core.TypesOf(slices.Concat(job.Train, job.Dev))
	for _, old := range slices.Sorted(maps.Keys(renaming)) {
		if old != core.AnyType && !slices.Contains(present, old) {
			core.Say(ctx, "[types] names %q, which no training or dev trigger has%s", old, core.Suggest(old, present))
		}
	}
	job.Train, job.Dev = renaming.Apply(job.Train), renaming.Apply(job.Dev)
	if countTriggers(job.Train) == 0 {
		return nil, errors.New("the training set has no triggers, so there is nothing to learn; see how it is read with: evoke convert PATH --to text")
	}
	if job.Dev != nil && countTriggers(job.Dev) == 0 {
		return nil, errors.New("the dev set has no triggers, so it cannot tell one epoch from another; give another, or none")
	}
	units, what := segment.Units(job.Train), "documents"
	if len(job.Train) < segment.FewDocuments {
		what = "blocks of sentences"
	}
	d := &data{dev: job.Dev}
	switch share := job.Pipeline.Training.DevShare; {
	case d.dev != nil:
	case !job.Pipeline.Learns():
		core.Say(ctx, "no dev set, and no epoch to choose: nothing is held out")
	default:
		all := len(units)
		if units, d.dev = HoldOut(units, share); len(d.dev) > 0 {
			core.Say(ctx, "no dev set: holding out %d of the %d training %s (%d triggers)", len(d.dev), all, what, countTriggers(d.dev))
		} else {
			core.Say(ctx, "no dev set, and none held out: the last epoch will be kept")
		}
	}

	d.types = core.TypesOf(units)
	var lost []core.Trigger
	for i, unit := range units {
		sentences := segment.Sentences(unit)
		lost = append(lost, d.types.Encode(sentences, unit.Triggers)...)
		for _, s := range sentences {
			s.Document = i
			d.sentences = append(d.sentences, s)
		}
	}
	triggers := countTriggers(units)
	if len(lost) == triggers {
		return nil, errors.New("no training trigger starts and ends at the edges of words; see them with: evoke inspect PATH")
	}
	core.Say(ctx, "training on %d %s: %d sentences, %d triggers of %d type(s)", len(units), what, len(d.sentences), triggers, len(d.types))
	if len(lost) > 0 {
		core.Say(ctx, "%d trigger(s), such as %q, overlap another or do not fit the words; they are not learnt from", len(lost), lost[0].Text)
	}
	if path := job.Pipeline.Training.RawText; path != "" {
		for doc, err := range corpus.Documents(ctx, corpus.Options{}, path) {
			if err != nil {
				return nil, err
			}
			d.unlabelled = append(d.unlabelled, segment.Sentences(doc)...)
		}
	}
	var err error
	d.extra, err = extraSentences(ctx, job, d)
	return d, err
}

// HoldOut sets a share of the units aside, the same ones whatever the seed. It leaves
// each type in training, and sets none aside unless some of them have triggers.
func HoldOut(units []core.Document, share float64) (train, dev []core.Document) {
	if share == 0 {
		return units, nil
	}
	having := map[string]int{} // how many units in training have each type
	order, keys := make([]int, len(units)), make([]uint64, len(units))
	for i := range units {
		order[i], keys[i] = i, derive(0, units[i].Text)
		for _, t := range core.TypesOf(units[i : i+1]) {
			having[t]++
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
	want, held, triggers := int(math.Round(share*float64(len(units)))), map[int]bool{}, 0
	for _, i := range order {
		types := core.TypesOf(units[i : i+1])
		enough := len(held) >= want && (triggers > 0 || len(types) == 0)
		if enough || slices.ContainsFunc(types, func(t string) bool { return having[t] == 1 }) {
			continue
		}
		held[i], triggers = true, triggers+len(units[i].Triggers)
		for _, t := range types {
			having[t]--
		}
	}
	for i, unit := range units {
		if held[i] && triggers > 0 {
			dev = append(dev, unit)
		} else {
			train = append(train, unit)
		}
	}
	return train, dev
}
