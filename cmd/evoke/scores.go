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
	cmd.Flags().BoolVar(&r.byWord, "by-word", false,
		"count the words of triggers, as the STEP paper does, and not whole triggers")
}

// A scoreResult is what eval and score print, as text or as JSON.
type scoreResult struct {
	*score.Scores
	// GoldTriggers holds the scores of arguments and attributes when the gold triggers are given.
	GoldTriggers *score.Events `json:"gold_triggers,omitempty"`
	// RawText holds the scores on the same text without the corpus's tokens. It is nil unless they differ.
	RawText    *score.Scores     `json:"raw_text,omitempty"`
	Confusions []score.Confusion `json:"confusions"`
	// Errors is nil unless --errors asks for them.
	Errors []score.Error `json:"errors,omitzero"`
}

// counted returns the documents with the triggers that are counted: whole ones, or their words.
func (r *scoring) counted(docs []core.Document) []core.Document {
	if r.byWord {
		return score.ByWord(docs)
	}
	return docs
}

func (r *scoring) result(ctx context.Context, gold, predicted []core.Document, schema core.Schema) scoreResult {
	if len(core.TypesOf(gold)) == 0 {
		core.Say(ctx, "the gold documents have no triggers; see how they are read with: evoke convert PATH --to text")
	}
	gold = r.counted(gold)
	predicted = r.counted(predicted)
	errs := score.Errors(gold, predicted)
	result := scoreResult{Scores: score.System(gold, predicted, schema), Confusions: score.Confusions(errs)}
	if !schema.IsZero() && result.IsEmpty() && !r.byWord {
		core.Say(ctx, "only triggers are scored, since the gold lacks the system's arguments or attributes")
	}
	if r.errors {
		result.Errors = errs
	}
	return result
}

func (r *scoring) printResult(result scoreResult) error {
	if r.asJSON {
		return printJSON(result)
	}
	t := scoreTable(result.Scores)
	addEventRows(t, "", result.Events)
	if given := result.GoldTriggers; given != nil && given != &result.Events {
		addEventRows(t, ", with gold triggers", *given)
	}
	stdout.print(t)
	printConfusions(result.Confusions)
	for _, e := range result.Errors {
		stdout.printf("\n%s at %d: gold %s, predicted %s\n",
			inline(e.Document), e.Start, typeOrNone(e.Gold), typeOrNone(e.Predicted))
		stdout.printf("  %s[%s]%s\n", inline(e.Before), inline(e.Text), inline(e.After))
	}
	if raw := result.RawText; raw != nil {
		stdout.println("\nThe scores above are on the corpus's own tokens. On the same text raw, split by the model:")
		t := scoreTable(&score.Scores{Identification: raw.Identification, Classification: raw.Classification})
		if raw.Arguments != nil {
			addCounts(t, "arguments attached", raw.Arguments.Attached)
		}
		stdout.print(t)
	}
	return nil
}

func typeOrNone(eventType string) string { return inline(cmp.Or(eventType, "(none)")) }

// shownConfusions is how many confusions are printed as text. JSON has them all.
const shownConfusions = 12

func printConfusions(confusions []score.Confusion) {
	if len(confusions) > 0 {
		t := &table{textColumns: 2}
		t.add("gold", "predicted", "errors")
		for _, c := range confusions[:min(len(confusions), shownConfusions)] {
			t.add(typeOrNone(c.Gold), typeOrNone(c.Predicted), c.Count)
		}
		stdout.print("\n", t)
	}
	if more := len(confusions) - shownConfusions; more > 0 {
		stdout.printf("and %d rarer confusions, which --json lists\n", more)
	}
}

func scoreTable(scores *score.Scores) *table {
	t := &table{textColumns: 1}
	t.add("", "precision", "recall", "F1", "gold", "predicted", "correct")
	addCounts(t, "identification", scores.Identification)
	addCounts(t, "classification", scores.Classification)
	addParts(t, "  ", scores.Types)
	return t
}

func addCounts(t *table, name string, c score.Counts) {
	t.add(name, percent(c.Precision()), percent(c.Recall()), percent(c.F1()), c.Gold, c.Predicted, c.Correct)
}

func addParts(t *table, indent string, parts map[string]score.Counts) {
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		addCounts(t, indent+name, parts[name])
	}
}

// addEventRows lists the roles only for the scores from end to end, whose condition is empty.
func addEventRows(t *table, condition string, e score.Events) {
	if a := e.Arguments; a != nil {
		t.add("")
		t.add("arguments" + condition)
		addCounts(t, "  identification", a.Identification)
		addCounts(t, "  classification", a.Classification)
		addCounts(t, "  attached", a.Attached)
		if condition == "" {
			addParts(t, "    ", a.Roles)
		}
	}
	if e.Attributes != nil {
		t.add("")
		t.add("attributes" + condition)
		addParts(t, "  ", e.Attributes)
	}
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
	if after.Headline().Gold > 0 {
		row("whole events", before.Headline().F1(), after.Headline().F1())
	}
	return t
}
