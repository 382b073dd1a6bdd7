package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/host"
)

func (a *app) train() *cobra.Command {
	var job host.Job
	var train, dev, overrides []string
	options := corpus.Options{Labelled: true}
	cmd := &cobra.Command{
		Use:   "train PIPELINE --train PATH --out DIR",
		Short: "Train a model",
		Long: `Train a model. PIPELINE is a TOML file or the name of a preset (see "evoke preset").
After Ctrl-C or a crash, the same command resumes from the last checkpoint.`,
		Example: "  evoke train s2jdn --train corpus/train --dev corpus/dev --out model --set training.epochs=3",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if len(train) == 0 || job.Out == "" {
				return misused(cmd, errors.New("both --train and --out are needed"))
			}
			ctx := cmd.Context()
			var pipelineErr, trainErr, devErr error
			job.Pipeline, pipelineErr = a.host.Pipeline(ctx, args[0], overrides...)
			job.Train, trainErr = corpus.Read(ctx, options, train...)
			job.Dev, devErr = readDev(ctx, options, dev)
			if err := errors.Join(pipelineErr, trainErr, devErr); err != nil {
				return err
			}
			return a.runJob(ctx, job)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&train, "train", nil, "the training set, a file, folder or glob at `PATH`, or PATH@LIST for the ids in a file; may be repeated")
	flags.StringArrayVar(&dev, "dev", nil, "the dev set at `PATH`, which chooses the best epoch; without it, some training documents are held out")
	flags.StringVar(&job.Out, "out", "", "the `DIR` to save the model as")
	flags.Uint64Var(&job.Seed, "seed", 1, "the source of all randomness")
	setFlag(cmd, &overrides)
	flags.StringVar(&job.From, "from", "", "start from the encoder of this trained `MODEL`")
	flags.BoolVar(&job.Overwrite, "overwrite", false, "replace a model that is already at --out")
	flags.BoolVar(&job.Restart, "restart", false, "discard an unfinished run instead of resuming it")
	readingFlags(cmd, &options)
	a.deviceFlag(cmd)
	return cmd
}

// showTraining returns the functions that show how training goes, in lines that start with prefix.
func (a *app) showTraining(prefix string) (onStep func(host.Progress), onEpoch func(host.Epoch)) {
	onStep = func(p host.Progress) {
		a.console.progress(fmt.Sprintf("%sepoch %d/%d, step %d/%d", prefix, p.Epoch, p.Epochs, p.Step, p.Steps), (p.Epoch-1)*p.Steps+p.Step, p.Epochs*p.Steps)
	}
	return onStep, func(e host.Epoch) {
		line := fmt.Sprintf("%sepoch %d: %.2f s, loss %.4f", prefix, e.Number, e.Seconds, e.Loss)
		if e.Classification.Gold > 0 {
			line += ", " + devF1(e.Identification, e.Classification)
			if e.Best {
				line += " (best)"
			}
		}
		a.console.say(line)
	}
}

// runJob trains, and shows how it goes.
func (a *app) runJob(ctx context.Context, job host.Job) error {
	job.OnStep, job.OnEpoch = a.showTraining("")
	result, err := a.host.Train(ctx, job)
	a.console.endBar()
	if err != nil {
		return err
	}
	line := "saved " + job.Out
	if result.BestEpoch > 0 {
		line += fmt.Sprintf(", from epoch %d", result.BestEpoch)
	}
	if dev := result.Dev; dev != nil {
		line += ": " + devF1(dev.Identification, dev.Classification)
	}
	a.console.say(line)
	return nil
}

func devF1(identification, classification score.Counts) string {
	return fmt.Sprintf("dev F1 %.1f identification, %.1f classification", 100*identification.F1(), 100*classification.F1())
}
