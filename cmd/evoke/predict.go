package main

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/host"
)

func (a *app) predict() *cobra.Command {
	var options corpus.Options
	var out output
	var least threshold
	cmd := &cobra.Command{
		Use:   "predict MODEL [PATH...]",
		Short: "Tag files, folders or standard input",
		Long: `Tag files, folders or standard input. On a terminal the triggers are highlighted in
their text; otherwise the output is jsonl.`,
		Example: `  echo "Two men died." | evoke predict model
  evoke predict model articles/ > events.jsonl
  evoke predict model reviews.csv --column body --to csv > triggers.csv`,
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if out == (output{}) && isTerminal(os.Stdout) {
				out.to = highlighted
			}
			paths := args[1:]
			if len(paths) == 0 {
				paths = []string{corpus.Stdin}
			}
			return a.withModel(cmd.Context(), args[0], func(model *host.Model) error {
				if len(args) == 1 && isTerminal(os.Stdin) {
					a.console.say("type or paste a text, then press Ctrl-D")
				}
				return out.with(cmd.Context(), func(emit func(core.Document) error) error {
					keep := least.on(cmd.Context(), model)
					return model.TagStream(cmd.Context(), corpus.Documents(cmd.Context(), options, paths...), func(d core.Document) error { return emit(keep(d)) })
				})
			})
		},
	}
	out.flags(cmd)
	least.flag(cmd)
	readingFlags(cmd, &options)
	a.deviceFlag(cmd)
	return cmd
}

func (a *app) withModel(ctx context.Context, dir string, use func(*host.Model) error) error {
	model, err := a.host.Load(ctx, dir)
	if err != nil {
		return err
	}
	return errors.Join(use(model), model.Close())
}
