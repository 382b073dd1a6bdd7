package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/host"
)

func (a *app) quantize() *cobra.Command {
	var q host.Quantization
	var dev []string
	options := corpus.Options{Labelled: true}
	cmd := &cobra.Command{
		Use:     "quantize MODEL --dev PATH --out DIR",
		Short:   "Make a copy of a model that tags faster, and say what that costs in F1",
		Example: "  evoke quantize model --dev corpus/dev --out model-int8",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			q.Model = args[0]
			if len(dev) == 0 || q.Out == "" {
				return misused(cmd, errors.New("both --dev and --out are needed"))
			}
			if q.Dev, err = readSplit(cmd.Context(), options, corpus.Dev, dev); err != nil {
				return err
			}
			before, after, err := a.host.Quantize(cmd.Context(), q)
			if err != nil {
				return err
			}
			stdout.print(changeTable(q.Precision, before, after))
			a.console.say("saved " + q.Out)
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&q.Precision, "to", "int8",
		"the `PRECISION`: int8, or bfloat16 for a GPU or a processor that has it")
	flags.StringArrayVar(&dev, "dev", nil, "the labelled text at `PATH` to compare the two models on")
	flags.StringVar(&q.Out, "out", "", "the `DIR` to save the copy as")
	flags.BoolVar(&q.Overwrite, "overwrite", false, "replace a model that is already at --out")
	readingFlags(cmd, &options)
	a.deviceFlag(cmd)
	return cmd
}
