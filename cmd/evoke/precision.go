package main

import "github.com/spf13/cobra"

// tagging gives a command that tags with a model the flag --precision.
func (a *app) tagging(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&a.host.Precision, "precision", "",
		"tag in `PRECISION` (float32, bfloat16 or int8), and not in the one that the model records")
	return cmd
}
