package main

import (
	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/segment"
)

func (a *app) convert() *cobra.Command {
	options := corpus.Options{ReportDropped: true}
	var out output
	var tokenize bool
	cmd := &cobra.Command{
		Use:   "convert PATH... --to FORMAT",
		Short: "Rewrite a corpus in another format",
		Long:  "Rewrite a corpus in another format. What that format cannot hold is counted and reported.",
		Example: `  evoke convert corpus/train --to jsonl > train.jsonl
  evoke convert train.jsonl --to brat --out for-brat`,
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return out.with(cmd.Context(), func(emit func(core.Document) error) error {
				for d, err := range corpus.Documents(cmd.Context(), options, args...) {
					if err != nil {
						return err
					}
					if tokenize {
						d.Words = segment.Words(d)
					}
					if err := emit(d); err != nil {
						return err
					}
				}
				return nil
			})
		},
	}
	out.flags(cmd)
	cmd.Flags().BoolVar(&tokenize, "tokenize", false,
		"also write the sentences and words that Evoke splits raw text into")
	readingFlags(cmd, &options)
	return cmd
}
