package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/host"
)

func (a *app) update() *cobra.Command {
	var u host.Update
	var dev []string
	var asJSON bool
	options := corpus.Options{Labelled: true}
	cmd := &cobra.Command{
		Use:     "update MODEL PATH... --out DIR",
		Short:   "Make a copy of a model that follows your corrections, without training",
		Example: "  evoke update model corrections.jsonl --dev corpus/dev --out model-2",
		Args:    arguments(2, -1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			u.Model = args[0]
			if u.Out == "" {
				return misused(cmd, errors.New("--out is needed"))
			}
			u.Documents, u.Dev, err = readTrainAndDev(cmd.Context(), options, args[1:], dev)
			if err != nil {
				return err
			}
			result, err := a.host.Update(cmd.Context(), u)
			if err != nil {
				return err
			}
			defer a.console.say("saved " + u.Out)
			if asJSON {
				return printJSON(result)
			}
			printUpdated(result)
			return nil
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&u.Out, "out", "", "the `DIR` to save the copy as")
	flags.StringArrayVar(&dev, "dev", nil, "the labelled text at `PATH` to compare the two models on")
	flags.StringArrayVar(&u.Paths, "set", nil,
		"say with `NAME.KEY=PATH` where a file that the model was trained with is now, such as statistics.vectors")
	flags.BoolVar(&u.Overwrite, "overwrite", false, "replace a model that is already at --out")
	flags.BoolVar(&asJSON, "json", false, "print JSON, with every word that changed")
	readingFlags(cmd, &options)
	a.deviceFlag(cmd)
	return cmd
}

func printUpdated(r *host.Updated) {
	const shown = 15
	stdout.printf("counted %d sentence(s) with %d distinct words, %d of them new; %d now have another commonest type\n",
		r.Sentences, r.Words, r.New, len(r.Changed))
	stdout.printf("corrected %d mistake(s) that the counts left\n", r.Corrected)
	if len(r.Changed) > 0 {
		t := &table{textColumns: 3}
		t.add("word", "before", "after")
		for _, c := range r.Changed[:min(len(r.Changed), shown)] {
			t.add(c.Word, spellCounts(c.Before), spellCounts(c.After))
		}
		stdout.print("\n", t)
	}
	if more := len(r.Changed) - shown; more > 0 {
		stdout.printf("and %d more, which --json lists\n", more)
	}
	if r.Before != nil {
		stdout.print("\n", changeTable("after", r.Before, r.After))
	}
}
