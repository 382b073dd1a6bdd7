package main

import (
	"github.com/spf13/cobra"
)

// defaultPreset is what setup prepares and the demo trains.
const defaultPreset = "s2jdn"

func (a *app) setup() *cobra.Command {
	var overrides []string
	cmd := &cobra.Command{
		Use:   "setup [PIPELINE]",
		Short: "Find or install what a pipeline needs",
		Long: `Find or install what a pipeline needs (` + defaultPreset + `, unless one is named), and say what was
found. The other commands do this by themselves; run it to prepare for working offline.`,
		Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			p, err := a.host.Pipeline(cmd.Context(), append(args, defaultPreset)[0], overrides...)
			if err != nil {
				return err
			}
			if err := a.host.Prepare(cmd.Context(), p); err != nil {
				return err
			}
			a.console.say("ready")
			return nil
		},
	}
	setFlag(cmd, &overrides)
	return cmd
}
