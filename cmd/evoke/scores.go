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

func (r *scoring) result(ctx context.Context, gold, predicted []core.Document) scoreResult {
	if len(core.TypesOf(gold)) == 0 {
		core.Say(ctx, "the gold documents have no triggers; see how they are read with: evoke convert PATH --to text")
	}
	gold = r.counted(gold)
	predicted = r.counted(predicted)
	errs := score.Errors(gold, predicted)
	result := scoreResult{Scores: score.Documents(gold, predicted), Confusions: score.Confusions(errs)}
	if r.errors {
		result.Errors = errs
	}
	return result
}

// print scores the predictions, and prints the result.
func (r *scoring) print(ctx context.Context, gold, predicted []core.Document) error {
	return r.printResult(r.result(ctx, gold, predicted))
}

func (r *scoring) printResult(result scoreResult) error {
	if r.asJSON {
		return printJSON(result)
	}
	stdout.print(scoreTable(result.Scores))
	printConfusions(result.Confusions)
	for _, e := range result.Errors {
		stdout.printf("\n%s at %d: gold %s, predicted %s\n",
			inline(e.Document), e.Start, typeOrNone(e.Gold), typeOrNone(e.Predicted))
		stdout.printf("  %s[%s]%s\n", inline(e.Before), inline(e.Text), inline(e.After))
	}
	if raw := result.RawText; raw != nil {
		stdout.println("\nThe scores above are on the corpus's own tokens. On the same text raw, split by the model:")
		stdout.print(scoreTable(&score.Scores{Identification: raw.Identification, Classification: raw.Classification}))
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
