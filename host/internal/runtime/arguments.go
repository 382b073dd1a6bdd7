package runtime

import (
	"context"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// highestScore keeps rounding from turning an argument's score into certainty.
const highestScore = 0.9999

// Complete gives the triggers of a batch's sentences their arguments and attributes, if the pipeline finds any.
// The triggers of each sentence stand beside their spans.
func (p *Pipeline) Complete(
	ctx context.Context, batch *core.Batch, f Features, spans [][]core.TokenSpan, triggers [][]core.Trigger,
) error {
	if p.Arguments == nil || !slices.ContainsFunc(spans, func(some []core.TokenSpan) bool { return len(some) > 0 }) {
		return nil
	}
	asked := &core.Batch{Sentences: slices.Clone(batch.Sentences)}
	for i := range asked.Sentences {
		for _, span := range spans[i] {
			asked.Sentences[i].Events = append(asked.Sentences[i].Events, core.Event{Trigger: span})
		}
	}
	var events [][]core.Event
	err := p.Arguments.Call(ctx, func(ctx context.Context, s *Stage) (err error) {
		if events, err = s.Running.(core.ArgumentFinder).FindArguments(ctx, asked, f.For(s)); err != nil {
			return err
		}
		return s.withOutput(p.Schema.CheckEvents(events, asked.Sentences))
	})
	if err != nil {
		return err
	}
	for i, s := range batch.Sentences {
		for k, e := range events[i] {
			t := e.Complete(triggers[i][k], s.Tokens)
			for n, a := range t.Arguments {
				t.Arguments[n].Score = min(RoundScore(a.Score), highestScore)
			}
			triggers[i][k] = t
		}
	}
	return nil
}

// TagArguments returns copies of the documents that keep their triggers, with
// predicted arguments and attributes in place of their own.
func (p *Pipeline) TagArguments(ctx context.Context, docs []core.Document) ([]core.Document, error) {
	given := slices.Clone(docs)
	for i := range given {
		d := &given[i]
		if err := d.Check(); err != nil {
			return nil, err
		}
		d.Triggers = slices.Clone(d.Triggers)
		for k, t := range d.Triggers {
			d.Triggers[k] = t.Bare()
		}
		d.Tidy()
	}
	complete := func(ctx context.Context, batch *core.Batch, f Features) ([][]core.Trigger, error) {
		spans := make([][]core.TokenSpan, len(batch.Sentences))
		triggers := make([][]core.Trigger, len(batch.Sentences))
		for i := range batch.Sentences {
			all := given[batch.Sentences[i].Document].Triggers
			events, indices := p.Types.EventsIn(&batch.Sentences[i], all)
			for k, e := range events {
				spans[i] = append(spans[i], e.Trigger)
				triggers[i] = append(triggers[i], all[indices[k]])
			}
		}
		return triggers, p.Complete(ctx, batch, f, spans, triggers)
	}
	tagged, err := p.tagWith(ctx, docs, complete)
	for i := range tagged { // this keeps the triggers that no sentence has, or whose type is unknown
		tagged[i].Triggers = append(tagged[i].Triggers, given[i].Triggers...)
		tagged[i].Unlabelled = given[i].Unlabelled
		tagged[i].Tidy()
	}
	return tagged, err
}
