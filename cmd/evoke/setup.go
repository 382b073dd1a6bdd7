package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host"
)

// defaultPreset is what setup prepares and the demo trains.
const defaultPreset = "s2jdn"

func (a *app) setup() *cobra.Command {
	var overrides []string
	cmd := &cobra.Command{
		Use:   "setup [PIPELINE | MODEL]",
		Short: "Find or install what a pipeline or a model needs",
		Long: `Find or install what training a pipeline needs (` + defaultPreset + `, unless one is named), or
tagging with a model. The other commands do this by themselves; run it to prepare for working offline.`,
		Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := a.prepare(cmd.Context(), append(args, defaultPreset)[0], overrides); err != nil {
				return err
			}
			a.console.say("ready")
			return nil
		},
	}
	setFlag(cmd, &overrides)
	return cmd
}

func (a *app) prepare(ctx context.Context, name string, overrides []string) error {
	if !a.host.IsModel(name) {
		p, err := a.host.Pipeline(ctx, name, overrides...)
		if err != nil {
			return err
		}
		return a.host.Prepare(ctx, p)
	}
	if overrides != nil {
		return errors.New("--set changes a pipeline, and this is a model")
	}
	return a.withModel(ctx, name, func(model *host.Model) error {
		_, err := model.Tag(ctx, core.Document{Text: "Two men died."}) // some plugins get ready only now
		return err
	})
}
