package main

import (
	"context"
	"errors"
	"iter"
	"os"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/host"
)

func (a *app) predict() *cobra.Command {
	options := corpus.Options{ToTag: true, ReportDropped: true}
	var out output
	var least threshold
	var keepTriggers bool
	cmd := &cobra.Command{
		Use:   "predict MODEL [PATH...]",
		Short: "Tag files, folders or standard input",
		Long: `Tag files, folders or standard input. On a terminal the triggers are highlighted in
their text; otherwise the output is jsonl. MODEL is a folder, a packed model, the ready
model "general", or OWNER/NAME[@REVISION] on huggingface.co.`,
		Example: `  echo "Two men died." | evoke predict general
  evoke predict general articles/ --words words.csv
  evoke predict model articles/ > events.jsonl
  evoke predict model reviews.csv --column body --to csv > events.csv`,
		Args: arguments(1, -1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if out == (output{}) && isTerminal(os.Stdout) {
				out.to = highlighted
			}
			paths := args[1:]
			if len(paths) == 0 {
				paths = []string{corpus.Stdin}
			}
			return a.withModel(cmd.Context(), args[0], func(model *host.Model) error {
				if len(args) == 1 && isTerminal(os.Stdin) {
					a.console.say("type or paste a text, then press Ctrl-D")
				}
				out.schema = new(model.Schema())
				return out.with(cmd.Context(), func(emit func(core.Document) error) error {
					if keepTriggers {
						options.ToTag, options.Labelled = false, true
						return complete(cmd.Context(), model, corpus.Documents(cmd.Context(), options, paths...), emit)
					}
					keep := least.on(cmd.Context(), model)
					var given givenTriggers
					docs := given.remember(corpus.Documents(cmd.Context(), options, paths...))
					defer given.report(cmd.Context())
					return model.TagStream(cmd.Context(), docs, func(d core.Document) error {
						return emit(given.handOver(keep(d)))
					})
				})
			})
		},
	}
	out.flags(cmd)
	least.flag(cmd)
	cmd.Flags().BoolVar(&keepTriggers, "keep-triggers", false,
		"keep the input's triggers, and find only their arguments and attributes")
	a.wordsFlag(cmd)
	cmd.MarkFlagsMutuallyExclusive("keep-triggers", "threshold")
	cmd.MarkFlagsMutuallyExclusive("keep-triggers", "words")
	readingFlags(cmd, &options)
	a.deviceFlag(cmd)
	return cmd
}

// complete finds the arguments of the documents' own triggers, whose types it renames as in training.
func complete(
	ctx context.Context, model *host.Model, docs iter.Seq2[core.Document, error], emit func(core.Document) error,
) error {
	renamed := func(yield func(core.Document, error) bool) {
		for d, err := range docs {
			if !yield(model.Gold(d)[0], err) {
				return
			}
		}
	}
	known := model.Types()
	return model.TagArgumentsStream(ctx, renamed, func(d core.Document) error {
		for _, t := range d.Triggers {
			if at, isKnown := slices.BinarySearch(known, t.Type); !isKnown {
				core.Say(ctx, "the model does not know the type %.60q, so its triggers get no arguments", t.Type)
				known = slices.Insert(known, at, t.Type) // to say so once
			}
		}
		return emit(d)
	})
}

// givenTriggers holds the triggers that the input had, while their documents are being tagged.
type givenTriggers struct {
	mu       sync.Mutex
	waiting  [][]core.Trigger // by document, in order
	replaced int
}

func (g *givenTriggers) remember(docs iter.Seq2[core.Document, error]) iter.Seq2[core.Document, error] {
	return func(yield func(core.Document, error) bool) {
		for d, err := range docs {
			g.mu.Lock()
			g.waiting = append(g.waiting, d.Triggers)
			g.mu.Unlock()
			if !yield(d, err) {
				return
			}
		}
	}
}

// handOver gives each predicted trigger of the next document the fields of the given trigger
// with its span, and if possible its type.
func (g *givenTriggers) handOver(tagged core.Document) core.Document {
	g.mu.Lock()
	given := g.waiting[0]
	g.waiting = g.waiting[1:]
	g.mu.Unlock()
	g.replaced += len(given)
	type key struct {
		start, end int
		eventType  string
	}
	fields := map[key]string{}
	for _, t := range given {
		fields[key{t.Start, t.End, ""}] = t.Extra
		fields[key{t.Start, t.End, t.Type}] = t.Extra
	}
	for i, t := range tagged.Triggers {
		extra, sameType := fields[key{t.Start, t.End, t.Type}]
		if !sameType {
			extra = fields[key{t.Start, t.End, ""}]
		}
		tagged.Triggers[i].Extra = extra
	}
	return tagged
}

func (g *givenTriggers) report(ctx context.Context) {
	if g.replaced > 0 {
		core.Say(ctx, "the model's triggers replace the %d that the input had", g.replaced)
	}
}

func (a *app) withModel(ctx context.Context, dir string, use func(*host.Model) error) error {
	model, err := a.host.Load(ctx, dir)
	if err != nil {
		return err
	}
	return errors.Join(use(model), model.Close())
}
