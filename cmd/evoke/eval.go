package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/host"
)

func (a *app) eval() *cobra.Command {
	options := corpus.Options{Labelled: true}
	var asJSON, byWord bool
	cmd := &cobra.Command{
		Use:     "eval MODEL PATH...",
		Short:   "Score a model on labelled text",
		Example: "  evoke eval model corpus/test",
		Args:    arguments(2, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			gold, err := corpus.Read(cmd.Context(), options, args[1:]...)
			if err != nil {
				return err
			}
			return a.withModel(cmd.Context(), args[0], func(model *host.Model) error {
				tagged, err := model.Tag(cmd.Context(), gold...)
				if err != nil {
					return err
				}
				if gold = model.Gold(gold...); byWord {
					gold, tagged = score.ByWord(gold), score.ByWord(tagged)
				}
				return printScores(score.Documents(gold, tagged), asJSON)
			})
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON, with rates from 0 to 1")
	cmd.Flags().BoolVar(&byWord, "by-word", false, "count the words of triggers, as the STEP paper does, and not whole triggers")
	formatFlag(cmd, &options)
	a.deviceFlag(cmd)
	return cmd
}

func printScores(scores *score.Scores, asJSON bool) error {
	if asJSON {
		encoder := json.NewEncoder(os.Stdout)
		encoder.SetIndent("", "  ")
		return encoder.Encode(scores)
	}
	names := slices.Sorted(maps.Keys(scores.Types))
	width := len("identification")
	for _, name := range names {
		width = max(width, len([]rune(name))+2)
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	var text strings.Builder
	fmt.Fprintf(&text, "%*s\tprecision\trecall\tF1\tgold\tpredicted\tcorrect\t\n", width, "")
	row := func(name string, c score.Counts) {
		fmt.Fprintf(&text, "%-*s\t%.1f\t%.1f\t%.1f\t%d\t%d\t%d\t\n", width, name, 100*c.Precision(), 100*c.Recall(), 100*c.F1(), c.Gold, c.Predicted, c.Correct)
	}
	row("identification", scores.Identification)
	row("classification", scores.Classification)
	for _, name := range names {
		row("  "+strings.Join(strings.Fields(printable(name)), " "), scores.Types[name])
	}
	if _, err := table.Write([]byte(text.String())); err != nil {
		return err
	}
	return table.Flush()
}
