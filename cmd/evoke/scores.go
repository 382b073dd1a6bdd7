package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/score"
)

// A scoring is how eval and score show their result.
type scoring struct {
	asJSON, byWord, errors bool
}

func (r *scoring) flags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&r.asJSON, "json", false, "print JSON, with rates from 0 to 1")
	cmd.Flags().BoolVar(&r.errors, "errors", false, "also list each error in its sentence")
	cmd.Flags().BoolVar(&r.byWord, "by-word", false, "count the words of triggers, as the STEP paper does, and not whole triggers")
}

// shownConfusions is how many are printed. JSON has them all.
const shownConfusions = 12

func (r *scoring) print(ctx context.Context, gold, predicted []core.Document) error {
	if len(core.TypesOf(gold)) == 0 {
		core.Say(ctx, "the gold documents have no triggers; see how they are read with: evoke convert PATH --to text")
	}
	if r.byWord {
		gold, predicted = score.ByWord(gold), score.ByWord(predicted)
	}
	scores, errs := score.Documents(gold, predicted), score.Errors(gold, predicted)
	confusions := score.Confusions(errs)
	if !r.errors {
		errs = nil
	}
	if r.asJSON {
		return printJSON(struct {
			*score.Scores
			Confusions []score.Confusion `json:"confusions"`
			Errors     []score.Error     `json:"errors,omitzero"`
		}{scores, confusions, errs})
	}
	const none = "(none)"
	stdout.print(scoreTable(scores))
	if len(confusions) > 0 {
		t := &table{textColumns: 2}
		t.add("gold", "predicted", "errors")
		for _, c := range confusions[:min(len(confusions), shownConfusions)] {
			t.add(cmp.Or(c.Gold, none), cmp.Or(c.Predicted, none), c.Count)
		}
		stdout.print("\n", t)
	}
	if more := len(confusions) - shownConfusions; more > 0 {
		stdout.printf("and %d rarer confusions, which --json lists\n", more)
	}
	for _, e := range errs {
		stdout.printf("\n%s at %d: gold %s, predicted %s\n  %s[%s]%s\n", inline(e.Document), e.Start,
			inline(cmp.Or(e.Gold, none)), inline(cmp.Or(e.Predicted, none)), inline(e.Before), inline(e.Text), inline(e.After))
	}
	return nil
}

func scoreTable(scores *score.Scores) *table {
	t := &table{textColumns: 1}
	t.add("", "precision", "recall", "F1", "gold", "predicted", "correct")
	row := func(name string, c score.Counts) {
		t.add(name, percent(c.Precision()), percent(c.Recall()), percent(c.F1()), c.Gold, c.Predicted, c.Correct)
	}
	row("identification", scores.Identification)
	row("classification", scores.Classification)
	for _, name := range slices.Sorted(maps.Keys(scores.Types)) {
		row("  "+name, scores.Types[name])
	}
	return t
}

// changeTable sets a model's dev scores beside those of its copy.
func changeTable(copyName string, before, after *score.Scores) *table {
	t := &table{textColumns: 1}
	t.add("dev F1", "before", copyName, "change")
	row := func(name string, before, after float64) {
		t.add(name, percent(before), percent(after), fmt.Sprintf("%+.2f", 100*(after-before)))
	}
	row("identification", before.Identification.F1(), after.Identification.F1())
	row("classification", before.Classification.F1(), after.Classification.F1())
	return t
}
