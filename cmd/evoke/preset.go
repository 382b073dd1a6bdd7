package main

import (
	"strings"

	"github.com/spf13/cobra"
)

func (a *app) preset() *cobra.Command {
	return &cobra.Command{
		Use:     "preset [NAME]",
		Short:   "List the preset pipelines, or print one to start a file from",
		Example: "  evoke preset s2jdn > mine.toml",
		Args:    arguments(0, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 1 {
				text, err := a.host.Preset(args[0])
				stdout.print(text)
				return err
			}
			for _, name := range a.host.PresetNames() {
				text, err := a.host.Preset(name)
				if err != nil {
					return err
				}
				summary, _, _ := strings.Cut(strings.TrimPrefix(text, "# "), "\n")
				stdout.printf("%-19s %s\n", name, summary)
			}
			return nil
		},
	}
}
