package main

import (
	"cmp"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/host/datasets"
)

func (a *app) data() *cobra.Command {
	list := &table{textColumns: 3}
	for _, d := range datasets.All {
		list.add("", d.Name, d.About)
	}
	var out, mirror string
	get := &cobra.Command{
		Use:   "get NAME",
		Short: "Download an open corpus",
		Long: "Download an open corpus from its source repository, check it, and lay out its splits:\n\n" +
			list.String(),
		Example: "  evoke data get mlee",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			d, err := datasets.Named(args[0])
			if err != nil {
				return err
			}
			dir := cmp.Or(out, filepath.Join("data", d.Name))
			stdout.printf("%s: %s\n%s\n", d.Name, d.About, d.Terms())
			if err := d.Get(cmd.Context(), mirror, dir); err != nil {
				return err
			}
			split := func(name string) string { return shellWord(filepath.Join(dir, name+d.Extension)) }
			model := d.Name + "-model"
			stdout.printf("\nNext:\n")
			stdout.printf("  evoke train %s --train %s --dev %s --out %s\n",
				defaultPreset, split("train"), split("dev"), model)
			stdout.printf("  evoke eval %s %s\n", model, split("test"))
			return nil
		},
	}
	get.Flags().StringVar(&out, "out", "", "the `DIR` to put it in (default data/NAME)")
	get.Flags().StringVar(&mirror, "mirror", datasets.GitHub, "the `URL` of a server that has GitHub's archives")
	cmd := &cobra.Command{
		Use: "data", Short: "Download open corpora", Long: "Download open corpora:\n\n" + list.String(),
		Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(get)
	return cmd
}

var plainWord = regexp.MustCompile(`^[\w./-]+$`)

// shellWord quotes a path for a command that the user will paste.
func shellWord(path string) string {
	if plainWord.MatchString(path) {
		return path
	}
	return "'" + strings.ReplaceAll(printable(path), "'", `'\''`) + "'"
}
