package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host"
)

func (a *app) explain() *cobra.Command {
	var focus host.Focus
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "explain MODEL TEXT",
		Short: "Say why the words of a text get their labels",
		Long: `Say why the words of a text get their labels: the triggers and the words that nearly were,
unless --word or --all picks others. A trigger is explained whole, with the score that predict gives it.`,
		Example: `  evoke explain model "The general was fired." --word fired`,
		Args:    arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withModel(cmd.Context(), args[0], func(model *host.Model) error {
				doc := core.Document{Text: strings.ToValidUTF8(args[1], "\uFFFD")}
				words, err := model.Explain(cmd.Context(), doc, focus)
				switch {
				case err != nil:
					return err
				case len(words) == 0 && focus.Words != nil:
					return fmt.Errorf("the text has no word %q; --all shows its words", focus.Words[0])
				case asJSON:
					return printJSON(map[string]any{"words": words})
				}
				return a.printReasons(cmd.Context(), model, doc, words)
			})
		},
	}
	cmd.Flags().StringArrayVar(&focus.Words, "word", nil, "explain this `WORD` or phrase; may be repeated")
	cmd.Flags().BoolVar(&focus.All, "all", false, "explain every word")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	a.deviceFlag(cmd)
	return cmd
}

// printReasons prints the tagged text, and then the explanations of its words.
func (a *app) printReasons(ctx context.Context, model *host.Model, doc core.Document, words []host.Explanation) error {
	tagged, err := model.Tag(ctx, doc)
	if err != nil {
		return err
	}
	stdout.println(highlight(tagged[0]))
	if len(words) == 0 {
		a.console.say("no word is a trigger, or near to one; to ask about a word, use --word")
	}
	for _, word := range words {
		stdout.print(spellOut(word))
	}
	return nil
}
