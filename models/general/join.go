package main

import (
	"context"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/host"
)

// PropBank leaves types unlabelled, and GENEVA most events and these roles. Neither gap may be
// learnt as "none", so a model that was trained on the other corpus alone fills it.

// confident is the calibrated score from which one of GENEVA's types is given.
const confident = 0.7

func spanOf(t core.Trigger) core.Span { return core.Span{Start: t.Start, End: t.End} }

// withTypes gives the events the types that a model of GENEVA is confident of.
func withTypes(ctx context.Context, ofTypes *host.Model, events []core.Document) ([]core.Document, error) {
	docs, err := ofTypes.Tag(ctx, events...)
	if err != nil {
		return nil, err
	}
	for i, d := range docs {
		docs[i].Triggers = typed(events[i].Triggers, d.Surest(confident).Triggers)
	}
	return docs, nil
}

// typed returns the events, each with the type of any of the triggers that has its span.
func typed(events, triggers []core.Trigger) []core.Trigger {
	types := map[core.Span]string{}
	for _, t := range triggers {
		types[spanOf(t)] = t.Type
	}
	events = slices.Clone(events)
	for i, e := range events {
		if eventType, found := types[spanOf(e)]; found {
			events[i].Type = eventType
		}
	}
	return events
}

// withEvents gives GENEVA's documents the events and arguments that a model of PropBank finds. GENEVA's own
// triggers keep their types. They are events too, unless PropBank says otherwise of their words.
func withEvents(ctx context.Context, ofEvents *host.Model, geneva, propBank []core.Document) ([]core.Document, error) {
	docs, err := ofEvents.Tag(ctx, geneva...)
	if err != nil {
		return nil, err
	}
	docs = onlyEvents(docs)
	seldom := seldomEvents(propBank)
	for i, d := range geneva {
		for _, t := range d.Triggers {
			if !seldom[strings.ToLower(t.Text)] && !strings.Contains(t.Text, " ") {
				t.Type = untyped
				docs[i].Triggers = append(docs[i].Triggers, t.Bare())
			}
		}
	}
	if docs, err = ofEvents.TagArguments(ctx, docs...); err != nil {
		return nil, err
	}
	docs = onlyEvents(docs)
	for i, d := range geneva {
		docs[i].Triggers = typed(docs[i].Triggers, d.Triggers)
	}
	return docs, nil
}

// seldomEvents returns the words, in lower case, that are an event in under a third of their occurrences.
func seldomEvents(docs []core.Document) map[string]bool {
	all, asEvent := map[string]int{}, map[string]int{}
	for _, d := range docs {
		for _, token := range segment.Tokens(d) {
			all[strings.ToLower(token.Text)]++
		}
		for _, t := range d.Triggers {
			asEvent[strings.ToLower(t.Text)]++
		}
	}
	seldom := map[string]bool{}
	for word, times := range all {
		seldom[word] = 3*asEvent[word] < times
	}
	return seldom
}
