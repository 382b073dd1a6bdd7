package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke"
	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host"
	"github.com/evoke-nlp/evoke/host/scaffold"
)

func (a *app) plugins() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plugins",
		Short: "List, describe, start and test plugins",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(a.listPlugins(), a.describePlugin(), a.newPlugin(), a.testPlugin(), &cobra.Command{
		Use:   "folder",
		Short: "Print the path of your plugin folder, which is searched before PATH",
		Args:  arguments(0, 0),
		RunE: func(*cobra.Command, []string) error {
			dir, err := host.PluginFolder()
			if err == nil {
				stdout.println(dir)
			}
			return err
		},
	})
	return cmd
}

func (a *app) whereIs(name string) string {
	path, err := a.host.Executable(name)
	if err != nil {
		return "attached"
	}
	return cmp.Or(path, "built in")
}

func (a *app) listPlugins() *cobra.Command {
	return &cobra.Command{
		Use:   "list",
		Short: "List the built-in plugins, and those in your plugin folder and on PATH",
		Args:  arguments(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			t := &table{textColumns: 5}
			t.add("name", "kind", "version", "where", "about")
			for _, name := range a.host.PluginNames() {
				if d, err := a.host.Describe(cmd.Context(), name); err != nil {
					a.console.say(err.Error())
					t.add(name, "", "", "", "it does not work; see above")
				} else {
					t.add(name, d.Kind, d.Version, a.whereIs(name), d.Doc)
				}
			}
			stdout.print(t)
			return cmd.Context().Err()
		},
	}
}

func (a *app) describePlugin() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "describe NAME",
		Short: "Say what a plugin does, needs and gives, and list its options",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			d, err := a.host.Describe(cmd.Context(), args[0])
			if err != nil {
				return err
			} else if asJSON {
				return printJSON(d)
			}
			stdout.printf("%s: %s\n\n%s", inline(d.Name), inline(d.Doc), facts(d, a.whereIs(args[0])))
			if len(d.Options) > 0 {
				stdout.println("\noptions:")
			}
			for _, o := range d.Options {
				stdout.println(" ", inline(o.String()))
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func facts(d core.Description, where string) *table {
	var abilities []string
	for _, ability := range []struct {
		has  bool
		name string
	}{
		{d.Fits, "fit to the training set"},
		{d.Learns, "learn by gradient"},
		{d.Context, "read neighbouring sentences"},
		{d.Spans, "give spans"},
		{d.Explains, "explain"},
		{d.Updates, "update"},
	} {
		if ability.has {
			abilities = append(abilities, ability.name)
		}
	}
	t := &table{textColumns: 2}
	for _, row := range [][]string{
		{"kind", string(d.Kind)}, {"version", d.Version}, {"where", where}, {"can", strings.Join(abilities, ", ")},
		{"gives", string(d.Gives)}, {"takes", strings.Trim(fmt.Sprint(d.Takes), "[]")},
		{"adds layers", strings.Join(d.Layers, ", ")}, {"needs layers", strings.Join(d.Needs, ", ")},
	} {
		if row[1] != "" {
			t.addRow(row)
		}
	}
	return t
}

func (a *app) newPlugin() *cobra.Command {
	var p scaffold.Plugin
	cmd := &cobra.Command{
		Use:     "new NAME",
		Short:   "Write a small working plugin, with a test and a pipeline that uses it",
		Example: "  evoke plugins new endings --kind semantic --lang python",
		Args:    arguments(1, 1),
		RunE: func(_ *cobra.Command, args []string) error {
			p.Name = args[0]
			dir, err := scaffold.Write(&a.host, p, evoke.SDK)
			if err != nil {
				return err
			}
			stdout.printf("wrote %s. To install and check it, run in that folder:\n  %s\n  evoke plugins test %s\n",
				inline(filepath.Clean(dir)), p.Install(), p.Name)
			return nil
		},
	}
	cmd.Flags().StringVar(&p.Kind, "kind", "semantic", "semantic, statistical, discriminator or arguments")
	cmd.Flags().StringVar(&p.Language, "lang", "go", "go or python")
	cmd.Flags().StringVar(&p.Dir, "out", "", "the new `DIR`; by default NAME, here or beside Evoke's own source")
	return cmd
}

func (a *app) testPlugin() *cobra.Command {
	var overrides []string
	cmd := &cobra.Command{
		Use:     "test NAME",
		Short:   "Check that a plugin keeps the promises that the host relies on",
		Example: "  evoke plugins test gazetteer --set gazetteer.list=words.tsv",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			failed := 0
			err := a.host.Test(cmd.Context(), args[0], overrides, func(r host.TestResult) {
				if r.Err == nil {
					stdout.println("ok    ", r.Check)
					if r.Note != "" {
						stdout.println("  note:", r.Note)
					}
					return
				}
				failed++
				fault := strings.ReplaceAll(printable(r.Err.Error()), "\n", "\n  ")
				stdout.printf("FAILED %s\n  %s\n  to mend it: %s\n", r.Check, fault, r.Fix)
			})
			if err == nil && failed > 0 {
				err = fmt.Errorf("plugin %q failed %d check(s)", args[0], failed)
			}
			return err
		},
	}
	cmd.Flags().StringArrayVar(&overrides, "set", nil, "set one of its options with `NAME.KEY=VALUE`")
	a.deviceFlag(cmd)
	return cmd
}
