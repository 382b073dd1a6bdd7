package main

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/examples/news"
	"github.com/evoke-nlp/evoke/host"
)

// demoSettings keep the demo short.
var demoSettings = []string{"dmbert.model=sentence-transformers/all-MiniLM-L6-v2", "training.epochs=6"}

func (a *app) demo() *cobra.Command {
	job := host.Job{Seed: 1}
	var overrides []string
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Set up, train S²-JDN on a small bundled corpus, and tag a few sentences",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			ctx := cmd.Context()
			job.Pipeline, err = a.host.Pipeline(ctx, defaultPreset, append(demoSettings, overrides...)...)
			if err != nil {
				return err
			}
			if job.Out != "" {
				return a.runDemo(ctx, job)
			}
			dir, err := os.MkdirTemp("", "evoke-demo-")
			if err != nil {
				return err
			}
			defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
			job.Out = filepath.Join(dir, "model")
			err = a.runDemo(ctx, job)
			if errors.Is(err, context.Canceled) {
				return context.Canceled // its checkpoint goes with the folder
			}
			if err == nil {
				a.console.say("\nThat model was temporary. To keep one and tag your own text:\n" +
					"  evoke demo --out news-model\n  echo \"The mayor resigned.\" | evoke predict news-model\n" +
					"For a real benchmark:\n  evoke data get mlee")
			}
			return err
		},
	}
	cmd.Flags().StringVar(&job.Out, "out", "", "keep the model as `DIR`")
	cmd.Flags().BoolVar(&job.Overwrite, "overwrite", false, "replace a model that is already at --out")
	setFlag(cmd, &overrides)
	a.deviceFlag(cmd)
	return cmd
}

func (a *app) runDemo(ctx context.Context, job host.Job) error {
	splits, err := news.Read(ctx)
	if err != nil {
		return err
	}
	job.Train = splits.Train
	job.Dev = splits.Dev
	if err := a.runJob(ctx, job); err != nil {
		return err
	}
	return a.withModel(ctx, job.Out, func(model *host.Model) error {
		scores, err := model.Evaluate(ctx, splits.Test...)
		if err != nil {
			return err
		}
		stdout.print("\nOn the test split of the bundled corpus (invented news, model-labelled):\n\n")
		stdout.print(scoreTable(scores))
		stdout.print("\nOn sentences that it has not seen:\n\n")
		for _, sentence := range news.Unseen {
			tagged, err := model.Tag(ctx, core.Document{Text: sentence})
			if err != nil {
				return err
			}
			stdout.println(" ", highlight(tagged[0]))
		}
		return nil
	})
}
