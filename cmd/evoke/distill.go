package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/host/distill"
)

func (a *app) distill() *cobra.Command {
	var job distill.Job
	var student string
	var train, dev, raw, overrides []string
	options := corpus.Options{Labelled: true}
	cmd := &cobra.Command{
		Use:   "distill TEACHER... --train PATH --raw PATH --out DIR",
		Short: "Train a small, fast model on gold labels and on a larger model's labels for raw text",
		Long: `Train a student on the gold labels, and on the soft labels that one or more trained models give
to raw text. It ends with each model's F1 and speed on the dev set.`,
		Example: "  evoke distill big-model --train corpus --raw articles/ --out small-model",
		Args:    arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if job.Out == "" || len(train) == 0 {
				return misused(cmd, errors.New("both --train and --out are needed"))
			}
			ctx := cmd.Context()
			job.Teachers = args
			var pipelineErr, goldErr, rawErr error
			job.Pipeline, pipelineErr = a.host.Pipeline(ctx, student, overrides...)
			options.NeedsArguments = pipelineErr == nil && job.Pipeline.Arguments != nil
			job.Train, job.Dev, goldErr = readTrainAndDev(ctx, options, train, dev)
			rawOptions := corpus.Options{
				ToTag: true, Encoding: options.Encoding, SentencePerLine: options.SentencePerLine,
			}
			job.Raw, rawErr = readSplit(ctx, rawOptions, corpus.Train, raw)
			if err := errors.Join(pipelineErr, goldErr, rawErr); err != nil {
				return err
			}
			job.OnStep, job.OnEpoch = a.showTraining("")
			measures, err := distill.Run(ctx, &a.host, job)
			a.console.endBar()
			if err != nil {
				return err
			}
			stdout.print(measuresTable(measures))
			a.console.say("saved " + job.Out)
			return nil
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&train, "train", nil, "the gold training set at `PATH`, or a corpus's root")
	flags.StringArrayVar(&dev, "dev", nil, "the dev set at `PATH`, unless --train is a root that has one")
	flags.StringArrayVar(&raw, "raw", nil,
		"unlabelled text at `PATH`; without it, perturbed copies of the training text are used")
	flags.StringVar(&student, "student", "s2jdn-small", "the student's `PIPELINE`: a preset or a file")
	flags.StringVar(&job.Out, "out", "", "the `DIR` to save the student as")
	flags.Uint64Var(&job.Seed, "seed", 1, "the source of all randomness")
	setFlag(cmd, &overrides)
	flags.BoolVar(&job.Overwrite, "overwrite", false, "replace a model that is already at --out")
	flags.BoolVar(&job.Restart, "restart", false, "discard an unfinished run instead of resuming it")
	readingFlags(cmd, &options)
	a.deviceFlag(cmd)
	return cmd
}

func measuresTable(measures []distill.Measure) *table {
	t := &table{textColumns: 1}
	t.add("on dev", "identification F1", "classification F1", "words a second")
	for _, m := range measures {
		speed := fmt.Sprintf("%.0f", m.WordsPerSecond)
		t.add(m.Model, percent(m.Dev.Identification.F1()), percent(m.Dev.Classification.F1()), speed)
	}
	return t
}
