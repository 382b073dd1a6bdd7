package main

import (
	"context"
	"errors"
	"log"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/host"
)

// withoutTypes makes the scores of arguments independent of the types, which PropBank lacks.
var withoutTypes = core.Renaming{core.AnyType: untyped}

// report logs the figures of the model card.
func report(ctx context.Context, model *host.Model, propBank, geneva []core.Document) error {
	return errors.Join(reportEvents(ctx, model, propBank), reportTypes(ctx, model, geneva))
}

func reportEvents(ctx context.Context, model *host.Model, gold []core.Document) error {
	tagged, err := model.Tag(ctx, gold...)
	if err != nil {
		return err
	}
	s := score.System(gold, withoutTypes.Apply(tagged), model.Schema())
	logCounts("PropBank, events", s.Identification)
	logCounts("PropBank, roles", s.Arguments.Attached)
	for _, role := range model.Schema().RoleNames() {
		logCounts("  "+role, s.Arguments.Roles[role])
	}
	logCounts("PropBank, negation", s.Attributes["negated"])

	for i, d := range gold { // the gold events, with the types that the model would give them
		tagged[i].Triggers = typed(d.Triggers, tagged[i].Triggers)
	}
	if tagged, err = model.TagArguments(ctx, tagged...); err != nil {
		return err
	}
	s = score.System(gold, withoutTypes.Apply(tagged), model.Schema())
	logCounts("PropBank, roles of gold events", s.Arguments.Attached)
	return nil
}

// reportTypes leaves out the events that got no type, since GENEVA does not label those.
func reportTypes(ctx context.Context, model *host.Model, gold []core.Document) error {
	tagged, err := model.Tag(ctx, gold...)
	if err != nil {
		return err
	}
	logCounts("GENEVA, typed", score.Documents(gold, core.Renaming{untyped: ""}.Apply(tagged)).Classification)
	return nil
}

func logCounts(what string, c score.Counts) {
	log.Printf("%-31s F1 %s, precision %s, recall %s of %d",
		what, percent(c.F1()), percent(c.Precision()), percent(c.Recall()), c.Gold)
}
