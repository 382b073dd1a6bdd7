package main

import (
	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/host"
)

func (a *app) eval() *cobra.Command {
	options := corpus.Options{Labelled: true}
	var r scoring
	var least threshold
	cmd := &cobra.Command{
		Use:     "eval MODEL PATH...",
		Short:   "Score a model on labelled text",
		Example: "  evoke eval model corpus/test --errors",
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
				keep := least.on(cmd.Context(), model)
				for i := range tagged {
					tagged[i] = keep(tagged[i])
				}
				return r.print(cmd.Context(), model.Gold(gold...), tagged)
			})
		},
	}
	r.flags(cmd)
	least.flag(cmd)
	readingFlags(cmd, &options)
	a.deviceFlag(cmd)
	return cmd
}
