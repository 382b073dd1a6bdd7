package distill

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/host"
)

// faintest is the least probability of a label that is passed on.
const faintest = 0.01

// A candidate is a span with a type, as the gold names it.
type candidate struct {
	core.Span
	eventType string
}

// softLabels gathers what the teachers make of some documents.
type softLabels struct {
	docs []core.Document
	// goldName gives, for each of the student's types, a type of the gold that its pipeline renames to that.
	goldName map[string]string
	sums     []map[candidate]float64 // of the teachers' probabilities, for each document
	teachers int
}

// newSoftLabels splits the raw text as the gold is split, so that all models read the same tokens.
func newSoftLabels(raw, gold []core.Document, renaming core.Renaming) *softLabels {
	l := &softLabels{goldName: map[string]string{}}
	for _, name := range core.TypesOf(gold) {
		for _, t := range renaming.Apply([]core.Document{{Triggers: []core.Trigger{{Type: name}}}})[0].Triggers {
			l.goldName[t.Type] = name
		}
	}
	conventions := segment.Learn(gold)
	for _, d := range raw {
		l.docs = append(l.docs, core.Document{ID: d.ID, Text: d.Text, Layout: d.Layout, Words: conventions.Words(d)})
		l.sums = append(l.sums, map[candidate]float64{})
	}
	return l
}

func (l *softLabels) add(ctx context.Context, teacher *host.Model) error {
	for _, name := range teacher.Types() {
		if l.goldName[name] == "" {
			return fmt.Errorf("it has the type %q, which no training trigger has; "+
				"train the student on the teacher's corpus, with the same [types]", name)
		}
	}
	l.teachers++
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(3) // so that each component has work
	for i, d := range l.docs {
		group.Go(func() error {
			words, err := teacher.Explain(ctx, d, host.Focus{})
			for _, word := range words {
				l.addWord(l.sums[i], word)
			}
			return err
		})
	}
	return group.Wait()
}

// addWord counts the likely labels of a word. Those of a trigger's first word stand for the whole trigger.
func (l *softLabels) addWord(sums map[candidate]float64, word host.Explanation) {
	span := core.Span{Start: word.Start, End: word.End}
	if t := word.Trigger; t != nil {
		if t.Start != word.Start {
			return
		}
		span.End = t.End
	}
	if word.RuledBy != "" {
		word.Leading = word.Leading[:1]
	}
	for _, choice := range word.Leading {
		if choice.Type != "" {
			sums[candidate{span, l.goldName[choice.Type]}] += choice.RawScore
		}
	}
}

// documents returns the text with the teachers' mean probabilities as its triggers' scores.
// Unless they are to be soft, it keeps only the triggers that are likelier than not.
func (l *softLabels) documents(soft bool) []core.Document {
	docs := slices.Clone(l.docs)
	for i := range docs {
		d := &docs[i]
		for c, sum := range l.sums[i] {
			p := min(sum/float64(l.teachers), 1)
			if p > 0.5 || soft && p >= faintest {
				d.Triggers = append(d.Triggers, core.Trigger{Start: c.Start, End: c.End, Type: c.eventType, Score: p})
			}
		}
		d.Tidy()
	}
	return docs
}

// withArguments has a teacher give the documents' triggers their arguments and attributes.
func (l *softLabels) withArguments(
	ctx context.Context, h *host.Host, teacher string, docs []core.Document,
) ([]core.Document, error) {
	model, err := h.Load(ctx, teacher)
	if err != nil {
		return nil, err
	}
	docs, err = model.TagArguments(ctx, model.Gold(docs...)...)
	return core.Renaming(l.goldName).Apply(docs), errors.Join(err, model.Close())
}
