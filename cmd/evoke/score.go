package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/score"
)

func (a *app) score() *cobra.Command {
	options := corpus.Options{Labelled: true}
	var format, column, encoding string
	var r scoring
	cmd := &cobra.Command{
		Use:   "score GOLD PREDICTED",
		Short: "Score any system's output",
		Long: `Score any system's output. The two sides may be in different formats, as long as they
have the same text apart from its spacing. Predictions that hold no text, such as TBF, get the gold's.`,
		Example: `  evoke score corpus/test predictions.conll
  evoke score out.conll out.conll --column 2 --predicted-column 3`,
		Args: arguments(2, 2),
		RunE: func(cmd *cobra.Command, args []string) error {
			gold, err := corpus.Read(cmd.Context(), options, args[0])
			if err != nil {
				return err
			}
			options.Format = format
			options.Column = column
			options.Encoding = encoding
			options.IDColumn = ""
			options.Offsets = ""
			options.Predictions = true
			options.Texts = map[string]string{}
			for _, d := range gold {
				options.Texts[d.ID] = d.Text
			}
			predicted, err := corpus.Read(cmd.Context(), options, args[1])
			if err != nil {
				return err
			}
			if predicted, err = score.Align(cmd.Context(), gold, predicted); err != nil {
				return fmt.Errorf("%s: %w", args[1], err)
			}
			result := r.result(cmd.Context(), gold, predicted, core.SchemaOf(predicted))
			if c := result.Classification; !result.IsEmpty() && c.Correct == c.Gold && c.Correct == c.Predicted {
				result.GoldTriggers = &result.Events
			}
			return r.printResult(result)
		},
	}
	r.flags(cmd)
	readingFlags(cmd, &options)
	cmd.Flags().StringVar(&format, "predicted-format", "", "like --format, for PREDICTED")
	cmd.Flags().StringVar(&column, "predicted-column", "", "like --column, for PREDICTED")
	cmd.Flags().StringVar(&encoding, "predicted-encoding", "", "like --encoding, for PREDICTED")
	return cmd
}
