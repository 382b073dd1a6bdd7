package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/host/label"
	"github.com/evoke-nlp/evoke/host/server"
)

// A labelling is one use of the label command.
type labelling struct {
	*app
	options           label.Options
	reading           corpus.Options
	serving           server.Options
	pipeline, address string
	overrides         []string
}

func (a *app) label() *cobra.Command {
	l := &labelling{app: a, reading: corpus.Options{ToTag: true}, serving: server.Defaults}
	cmd := &cobra.Command{
		Use:   "label TEXTS... --words PATH --out DIR",
		Short: "Label your texts on a local page, while a model learns from them",
		Long: `Label your texts on a local page, while a model learns from them. The word list gives the
types, and points to the first sentences. Each answer is saved at once, and the same command goes on
where you stopped. DIR gets the labels as jsonl, and the latest model.`,
		Example: "  evoke label articles/ --words words.csv --out labels\n  evoke predict labels/model articles/",
		Args:    arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if l.options.Words == "" || l.options.Out == "" {
				return misused(cmd, errors.New("both --words and --out are needed"))
			}
			if cmd.Flags().Changed("pipeline") && !cmd.Flags().Changed("from") {
				l.options.From = ""
			} else if !cmd.Flags().Changed("pipeline") {
				l.overrides = slices.Concat(label.Settings, l.overrides)
			}
			listener, err := net.Listen("tcp", l.address)
			if err != nil {
				return misused(cmd, err)
			}
			defer func() { _ = listener.Close() }() // a second time, if all goes well
			return l.run(cmd.Context(), args, listener)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&l.options.Words, "words", "", "the word list at `PATH`: a table with the columns word and type")
	flags.StringVar(&l.options.Out, "out", "", "the `DIR` for the labels and the model")
	flags.StringVar(&l.pipeline, "pipeline", defaultPreset, "the `PIPELINE` to train")
	flags.StringVar(&l.options.From, "from", "general",
		"the `MODEL` whose encoder training starts from; with --pipeline, none unless given")
	setFlag(cmd, &l.overrides)
	flags.Uint64Var(&l.options.Seed, "seed", 1, "decides the random sample and the training")
	listenFlags(cmd, &l.address, &l.serving)
	readingFlags(cmd, &l.reading)
	a.deviceFlag(cmd)
	return cmd
}

func (l *labelling) run(ctx context.Context, paths []string, listener net.Listener) (err error) {
	if l.options.Pipeline, err = l.host.Pipeline(ctx, l.pipeline, l.overrides...); err != nil {
		return err
	}
	if l.options.Texts, err = corpus.Read(ctx, l.reading, paths...); err != nil {
		return err
	}
	session, err := label.Open(ctx, &l.host, l.options)
	if err != nil {
		return err
	}
	err = errors.Join(server.ServeLabelling(ctx, session, listener, l.serving), session.Close())
	status := session.Status()
	l.console.say(fmt.Sprintf("%s has %d labelled sentence(s) of %d", l.options.Out, status.Labelled, status.Sentences))
	return err
}
