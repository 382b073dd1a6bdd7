package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/host"
)

// misused adds a command's usage to an error in its arguments.
func misused(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\n  usage: %s\n  more:  %s --help", err, cmd.UseLine(), cmd.CommandPath())
}

// arguments checks the number of a command's arguments. A negative most sets no limit.
func arguments(least, most int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			name := strings.TrimSuffix(strings.Fields(cmd.Use)[1+len(args)], "...")
			return misused(cmd, fmt.Errorf("%s is missing", name))
		case most >= 0 && len(args) > most:
			return misused(cmd, fmt.Errorf("%q is one argument too many; "+
				"for several files, give their folder or repeat the flag", args[most]))
		}
		return nil
	}
}

func (a *app) deviceFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.host.Device, "device", "auto", "where to compute: auto, cpu, cuda or cuda:N")
	const help = "run the built-in plugins in this process, and not each in its own"
	cmd.Flags().BoolFunc("one-process", help, func(value string) error {
		on, err := strconv.ParseBool(value)
		if on {
			a.host.Command = nil
		}
		return err
	})
}

func (a *app) wordsFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.host.Words, "words", "",
		"keep only the events that the word list at `PATH` names, under its types")
}

func readingFlags(cmd *cobra.Command, options *corpus.Options) {
	flags := cmd.Flags()
	flags.StringVar(&options.Format, "format", "",
		"the input's format, if it is not to be recognised: "+strings.Join(corpus.Formats(), ", "))
	flags.StringVar(&options.Encoding, "encoding", "", "the input's encoding, such as windows-1252 (default utf-8)")
	flags.StringVar(&options.Column, "column", "",
		"the column or field of the texts (default text), or the number of a column file's labels (default the last)")
	flags.StringVar(&options.IDColumn, "id-column", "", "the column or field of the documents' ids (default id)")
	flags.StringVar(&options.LabelColumn, "label-column", "",
		"the column, field or layer of the labels, if there are several")
	flags.StringSliceVar(&options.Labels, "labels", nil,
		"the `NAMES` of tags that are numbers, in order from 0, such as O,B-Attack,I-Attack")
	flags.StringVar((*string)(&options.Offsets), "offsets", "",
		"the `UNIT` of triggers' offsets, if it is not the format's own: code-points or utf-16")
	flags.BoolVar(&options.SentencePerLine, "sentence-per-line", false, "take each line of raw text as a sentence")
	flags.StringVar(&options.Sources, "sources", "",
		"the `DIR` of the texts that ERE, TBF or brat files annotate, if they are not beside them")
	flags.BoolVar(&options.SkipMismatches, "skip-mismatches", false,
		"report and leave out triggers whose offsets do not select their text, and go on")
	flags.BoolVar(&options.Predictions, "predictions", false,
		"read the predictions of a Label Studio or DyGIE++ file, and not its gold triggers")
}

func setFlag(cmd *cobra.Command, overrides *[]string) {
	cmd.Flags().StringArrayVar(overrides, "set", nil,
		"change the pipeline with `NAME.KEY=VALUE`, such as training.epochs=3")
}

// A threshold is the least score of a trigger that is kept.
type threshold float64

func (t *threshold) flag(cmd *cobra.Command) {
	const help = "keep only the triggers whose score is at least `P`, from 0 to 1"
	cmd.Flags().Func("threshold", help, func(text string) error {
		value, err := strconv.ParseFloat(text, 64)
		if valid := err == nil && value >= 0 && value <= 1; !valid {
			return errors.New("want a number from 0 to 1, such as 0.9")
		}
		*t = threshold(value)
		return nil
	})
}

// on returns the function that applies the threshold to a model's documents.
func (t threshold) on(ctx context.Context, model *host.Model) func(core.Document) core.Document {
	if t > 0 && model.Training().Calibration == nil {
		core.Say(ctx, "this model's scores are not calibrated, so the threshold is no probability; "+
			"to calibrate them, train with a --dev of some size")
	}
	return func(d core.Document) core.Document { return d.Surest(float64(t)) }
}
