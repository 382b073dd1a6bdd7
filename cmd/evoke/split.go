package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/inspect"
	"github.com/evoke-nlp/evoke/core/partition"
	"github.com/evoke-nlp/evoke/core/segment"
)

func (a *app) split() *cobra.Command {
	var reading corpus.Options
	var options partition.Options
	var out string
	cmd := &cobra.Command{
		Use:   "split PATH... --out DIR",
		Short: "Divide a corpus into train, dev and test",
		Long: `Divide a corpus by document into DIR/train.jsonl, dev.jsonl and test.jsonl. Near-duplicates
stay together, and train gets every type where that is possible. The same command gives the same splits.`,
		Example: `  evoke split labelled.jsonl --out corpus
  evoke split labelled.jsonl --out corpus --test 0.2 --group-by source`,
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if out == "" {
				return misused(cmd, errors.New("--out is needed"))
			}
			if entries, err := os.ReadDir(out); len(entries) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
				return core.Faultf(out, 0, "this exists and is not an empty folder; choose another --out")
			}
			ctx := cmd.Context()
			docs, err := readPooled(ctx, reading, args)
			if err != nil {
				return err
			}
			splits, err := divide(ctx, docs, options)
			if err != nil {
				return err
			}
			if err := writeSplits(ctx, out, splits); err != nil {
				return err
			}
			printSplits(inspect.Inspect(splits...))
			core.Say(ctx, "wrote %s; to train on it: evoke train crf --train %[1]s --out model", out)
			return nil
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&out, "out", "", "the new `DIR` for the splits")
	flags.Float64Var(&options.Dev, "dev", 0.1, "the `SHARE` of the documents for dev, or 0 for no dev set")
	flags.Float64Var(&options.Test, "test", 0.1, "the `SHARE` of the documents for test, or 0 for no test set")
	flags.StringVar(&options.GroupBy, "group-by", "",
		"keep together the documents that have the same value of this `FIELD`, such as source or meta.author")
	flags.Uint64Var(&options.Seed, "seed", 1, "picks one of the possible divisions")
	readingFlags(cmd, &reading)
	return cmd
}

// readPooled reads paths as one corpus, with all the splits of any root among them.
func readPooled(ctx context.Context, options corpus.Options, paths []string) ([]core.Document, error) {
	var pooled []string
	for _, path := range paths {
		root, isRoot := corpus.Splits(path)
		if !isRoot {
			pooled = append(pooled, path)
			continue
		}
		core.Say(ctx, "%s already has splits: pooling them, and leaving out %d other file(s)", path, len(root.Others))
		pooled = append(pooled, root.All()...)
	}
	return corpus.Read(ctx, options, pooled...)
}

// divide returns the splits that are not empty, named as their files will be.
func divide(ctx context.Context, docs []core.Document, options partition.Options) ([]inspect.Split, error) {
	parts, err := partition.Divide(docs, options)
	if errors.Is(err, partition.ErrTooFew) && options.GroupBy == "" {
		if blocks := segment.Units(docs); len(blocks) > len(docs) {
			core.Say(ctx, "%d document(s) are too few to split, so they are cut into %d blocks of sentences",
				len(docs), len(blocks))
			docs = blocks
			parts, err = partition.Divide(docs, options)
		}
	}
	if err != nil {
		return nil, err
	}
	if parts.Groups < len(docs) {
		core.Say(ctx, "the %d documents form %d groups, each of which stays in one split", len(docs), parts.Groups)
	}
	var splits []inspect.Split
	for i, docs := range [][]core.Document{parts.Train, parts.Dev, parts.Test} {
		if docs != nil {
			splits = append(splits, inspect.Split{Name: string(corpus.Roles()[i]) + ".jsonl", Documents: docs})
		}
	}
	return splits, nil
}

// writeSplits writes all the files or, after a failure, leaves none.
func writeSplits(ctx context.Context, dir string, splits []inspect.Split) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	var created []string
	write := func(split inspect.Split) error {
		path := filepath.Join(dir, split.Name)
		w, err := corpus.NewWriter("jsonl", path, nil)
		if err != nil {
			return err
		}
		created = append(created, path)
		for _, d := range split.Documents {
			if err := errors.Join(ctx.Err(), w.Write(d)); err != nil {
				return errors.Join(err, w.Close(ctx))
			}
		}
		return w.Close(ctx)
	}
	for _, split := range splits {
		if err := write(split); err != nil {
			for _, path := range created {
				err = errors.Join(err, os.Remove(path))
			}
			return err
		}
	}
	return nil
}

func printSplits(r *inspect.Report) {
	stdout.print(countsTable(r), "\n")
	for _, s := range r.Splits {
		if len(s.NewTypes) > 0 {
			types := strings.Join(s.NewTypes, ", ")
			stdout.println(inline(s.Name + " has types that train could not be given: " + types))
		}
	}
	for _, s := range r.Shared {
		stdout.println(inline(s.Overlap.String()))
	}
}
