package main

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/host"
)

// An evaluation is one run of eval.
type evaluation struct {
	scoring
	minScore threshold
	rawOnly  bool
	byList   bool // the types are a word list's, so the model cannot be given the gold triggers
}

func (a *app) eval() *cobra.Command {
	options := corpus.Options{Labelled: true}
	var e evaluation
	cmd := &cobra.Command{
		Use:   "eval MODEL PATH...",
		Short: "Score a model on labelled text",
		Long: `Score a model on labelled text. Of a folder with train, dev and test splits, the test
split is scored.

A corpus that has its own tokens is scored on those. It is also scored as raw text, split
by the model, which is what to expect of predict; that score is shown too if it differs.

Arguments and attributes are scored end to end, and with the gold triggers given.`,
		Example: "  evoke eval model corpus/test --errors",
		Args:    arguments(2, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx := cmd.Context()
			e.byList = a.host.Words != ""
			return a.withModel(ctx, args[0], func(model *host.Model) error {
				options.NeedsArguments = len(model.Schema().Roles) > 0
				gold, err := corpus.Read(ctx, options, heldOutPaths(ctx, args[1:])...)
				if err != nil {
					return err
				}
				return e.run(ctx, model, gold)
			})
		},
	}
	e.flags(cmd)
	e.minScore.flag(cmd)
	a.wordsFlag(cmd)
	cmd.Flags().BoolVar(&e.rawOnly, "raw-text", false, "ignore the corpus's tokens, and let the model split the text")
	readingFlags(cmd, &options)
	a.deviceFlag(cmd)
	return cmd
}

// heldOutPaths replaces each corpus root with its test split or, if it has none, its dev split.
func heldOutPaths(ctx context.Context, paths []string) []string {
	var scored []string
	for _, path := range paths {
		root, isRoot := corpus.Splits(path)
		if !isRoot {
			scored = append(scored, path)
			continue
		}
		role := corpus.Test
		if len(root.Paths[role]) == 0 {
			role = corpus.Dev
		}
		core.Say(ctx, "%s has splits; scoring its %s split: %s", path, role, strings.Join(root.Paths[role], ", "))
		scored = append(scored, root.Paths[role]...)
	}
	return scored
}

func (e *evaluation) run(ctx context.Context, model *host.Model, gold []core.Document) error {
	keep := e.minScore.on(ctx, model)
	tag := func(docs []core.Document) ([]core.Document, error) {
		tagged, err := model.Tag(ctx, docs...)
		for i := range tagged {
			tagged[i] = keep(tagged[i])
		}
		return tagged, err
	}
	gold = model.Gold(gold...)
	if e.rawOnly {
		gold = segment.Untokenize(gold)
	}
	tagged, err := tag(gold)
	if err != nil {
		return err
	}
	result := e.result(ctx, gold, tagged, model.Schema())
	if !result.IsEmpty() && !e.byList {
		completed, err := model.TagArguments(ctx, gold...)
		if err != nil {
			return err
		}
		result.GoldTriggers = new(score.EventsOf(gold, completed).Within(model.Schema()))
	}
	if !slices.ContainsFunc(gold, func(d core.Document) bool { return d.Words != nil }) {
		return e.printResult(result)
	}
	rawGold := segment.Untokenize(gold)
	rawTagged, err := tag(rawGold)
	if err != nil {
		return err
	}
	raw := score.System(e.counted(rawGold), e.counted(rawTagged), model.Schema())
	sameTriggers := raw.Identification == result.Identification && raw.Classification == result.Classification
	if !sameTriggers || raw.Headline() != result.Headline() {
		result.RawText = raw
	}
	return e.printResult(result)
}
