package main

import (
	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core/corpus"
)

func (a *app) convert() *cobra.Command {
	var options corpus.Options
	var to string
	cmd := &cobra.Command{
		Use:     "convert PATH... --to FORMAT",
		Short:   "Rewrite a corpus in another format",
		Example: "  evoke convert corpus/train --to jsonl > train.jsonl",
		Args:    arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			emit, err := printer(to)
			if err != nil {
				return err
			}
			for d, err := range corpus.Documents(cmd.Context(), options, args...) {
				if err == nil {
					err = emit(d)
				}
				if err != nil {
					return err
				}
			}
			return nil
		},
	}
	toFlag(cmd, &to)
	formatFlag(cmd, &options)
	return cmd
}
