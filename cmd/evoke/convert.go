package main

import (
	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/segment"
)

func (a *app) convert() *cobra.Command {
	var options corpus.Options
	var to string
	var tokenize bool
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
				if tokenize {
					d.Words = segment.Words(d)
				}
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
	cmd.Flags().BoolVar(&tokenize, "tokenize", false, "also write the sentences and words that Evoke splits raw text into")
	formatFlag(cmd, &options)
	return cmd
}
