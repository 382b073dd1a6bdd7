package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/bundle"
)

func (a *app) card() *cobra.Command {
	return &cobra.Command{
		Use:   "card MODEL",
		Short: "Describe a model: its types, data, scores, plugins and training",
		Args:  arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			card, err := a.host.Card(cmd.Context(), args[0])
			stdout.print(printable(card))
			return err
		},
	}
}

const packedExtension = ".evoke"

func (a *app) pack() *cobra.Command {
	var out string
	var overwrite bool
	cmd := &cobra.Command{
		Use:     "pack MODEL",
		Short:   "Write a model as one file, which every command takes in place of its folder",
		Example: "  evoke pack model\n  evoke predict model.evoke article.txt",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if out == "" {
				folder, err := filepath.Abs(args[0])
				if err != nil {
					return err
				}
				out = strings.TrimSuffix(filepath.Base(folder), packedExtension) + packedExtension
			}
			if _, missing := os.Lstat(out); missing == nil && !overwrite {
				return core.Faultf(out, 0, "this exists; choose another --out, or replace it with --overwrite")
			}
			file, err := renameio.NewPendingFile(out,
				renameio.WithTempDir(filepath.Dir(out)), renameio.WithPermissions(0o666))
			if err != nil {
				return err
			}
			if err := a.host.Pack(cmd.Context(), args[0], file); err != nil {
				return errors.Join(err, file.Cleanup())
			}
			if err := file.CloseAtomicallyReplace(); err != nil {
				return errors.Join(err, file.Cleanup())
			}
			a.console.say("wrote " + out)
			return nil
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the `FILE` to write (default: the model's name with "+packedExtension+")")
	cmd.Flags().BoolVar(&overwrite, "overwrite", false, "replace a file that is already there")
	return cmd
}

func (a *app) bundle() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:     "bundle MODEL --out DIR",
		Short:   "Write a folder that tags with a model anywhere, with no network or compiler",
		Example: "  evoke bundle general --out tagger\n  tagger/evoke predict tagger/model article.txt",
		Args:    arguments(1, 1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if out == "" {
				return misused(cmd, errors.New("--out is needed"))
			}
			size, err := bundle.Write(cmd.Context(), &a.host, args[0], out)
			if err == nil {
				a.console.say(fmt.Sprintf("wrote %s, %d MB; tag with: %s predict %s",
					out, size/1e6, filepath.Join(out, "evoke"), filepath.Join(out, "model")))
			}
			return err
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the new `DIR` to write")
	return cmd
}
