package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/host"
)

func (a *app) train() *cobra.Command {
	var job host.Job
	var train, dev, overrides []string
	var words string
	options := corpus.Options{Labelled: true}
	cmd := &cobra.Command{
		Use:   "train PIPELINE --train PATH --out DIR",
		Short: "Train a model",
		Long: `Train a model. PIPELINE is a TOML file or the name of a preset (see "evoke preset").
A folder that holds a corpus's splits stands for its train and dev splits, and never its test split.
After Ctrl-C or a crash, the same command resumes from the last checkpoint.`,
		Example: "  evoke train s2jdn --train corpus/train --dev corpus/dev --out model --set training.epochs=3",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if job.Out == "" {
				return misused(cmd, errors.New("--out is needed"))
			}
			ctx := cmd.Context()
			if words != "" {
				overrides = append(overrides, "training.word_list="+words)
			}
			var pipelineErr, dataErr error
			job.Pipeline, pipelineErr = a.host.Pipeline(ctx, args[0], overrides...)
			if pipelineErr == nil && len(train) == 0 && job.Pipeline.Training.WordList == "" {
				return misused(cmd, errors.New("--train is needed, or for the preset words, --words"))
			}
			options.NeedsArguments = pipelineErr == nil && job.Pipeline.Arguments != nil
			job.Train, job.Dev, dataErr = readTrainAndDev(ctx, options, train, dev)
			if err := errors.Join(pipelineErr, dataErr); err != nil {
				return err
			}
			training := &job.Pipeline.Training
			if err := corpus.KeepToTrain(ctx, &training.ExtraCorpus, &training.RawText); err != nil {
				return err
			}
			return a.runJob(ctx, job)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&train, "train", nil,
		"the training set, a file, folder or glob at `PATH`, or PATH@LIST for the ids in a file; may be repeated")
	flags.StringArrayVar(&dev, "dev", nil,
		"the dev set at `PATH`, which chooses the best epoch; without one, some training documents are held out")
	flags.StringVar(&job.Out, "out", "", "the `DIR` to save the model as")
	flags.StringVar(&words, "words", "", "the word list at `PATH`; short for --set training.word_list=PATH")
	flags.Uint64Var(&job.Seed, "seed", 1, "the source of all randomness")
	setFlag(cmd, &overrides)
	flags.StringVar(&job.From, "from", "", "start from the encoder of this trained `MODEL`")
	flags.BoolVar(&job.Overwrite, "overwrite", false, "replace a model that is already at --out")
	flags.BoolVar(&job.Restart, "restart", false, "discard an unfinished run instead of resuming it")
	readingFlags(cmd, &options)
	a.deviceFlag(cmd)
	return cmd
}

// readTrainAndDev reads what a command learns from and what it scores on. With no dev
// paths, the dev set is that of any root among the training paths.
func readTrainAndDev(
	ctx context.Context, options corpus.Options, trainPaths, devPaths []string,
) (train, dev []core.Document, err error) {
	if len(devPaths) == 0 {
		devPaths = corpus.RootsWith(corpus.Dev, trainPaths...)
	}
	train, trainErr := readSplit(ctx, options, corpus.Train, trainPaths)
	dev, devErr := readSplit(ctx, options, corpus.Dev, devPaths)
	return train, dev, errors.Join(trainErr, devErr)
}

// readSplit reads paths, and of a root only the split of that role. It returns nil only if
// there are no paths, since an empty split is not the same as none.
func readSplit(ctx context.Context, options corpus.Options, role corpus.Role, paths []string) ([]core.Document, error) {
	paths, err := corpus.SplitPaths(ctx, role, paths...)
	if err != nil || len(paths) == 0 {
		return nil, err
	}
	docs, err := corpus.Read(ctx, options, paths...)
	return append([]core.Document{}, docs...), err
}

// showTraining returns the functions that show how training goes, in lines that start with prefix.
func (a *app) showTraining(prefix string) (onStep func(host.Progress), onEpoch func(host.Epoch)) {
	onStep = func(p host.Progress) {
		label := fmt.Sprintf("%sepoch %d/%d, step %d/%d", prefix, p.Epoch, p.Epochs, p.Step, p.Steps)
		a.console.progress(label, (p.Epoch-1)*p.Steps+p.Step, p.Epochs*p.Steps)
	}
	return onStep, func(e host.Epoch) {
		line := fmt.Sprintf("%sepoch %d: %.2f s, loss %.4f", prefix, e.Number, e.Seconds, e.Loss)
		if e.Classification.Gold > 0 {
			line += ", " + devF1(e.Identification, e.Classification, e.Events)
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
		line += ": " + devF1(dev.Identification, dev.Classification, dev.Headline())
	}
	a.console.say(line)
	return nil
}

func devF1(identification, classification, events score.Counts) string {
	line := fmt.Sprintf("dev F1 %.1f identification, %.1f classification",
		100*identification.F1(), 100*classification.F1())
	if events.Gold > 0 {
		line += fmt.Sprintf(", %.1f whole events", 100*events.F1())
	}
	return line
}
