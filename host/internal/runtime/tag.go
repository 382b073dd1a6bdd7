package runtime

import (
	"cmp"
	"context"
	"iter"
	"math"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/evoke-nlp/evoke/core"
)

const (
	// batchesAtOnce keeps each component at work while the others are.
	batchesAtOnce = 3
	// WindowWords is about how many words are held at a time, however long the documents are.
	WindowWords = 1 << 16
)

// RoundScore rounds a trigger's score to the four decimals that users see.
func RoundScore(score float64) float64 { return math.Round(score*1e4) / 1e4 }

// windows yields the documents' runs, about WindowWords at a time.
func (p *Pipeline) windows(docs []core.Document) iter.Seq[[]Run] {
	return func(yield func([]Run) bool) {
		var window []Run
		words := 0
		for run := range p.runs(sentencesOf(p.Conventions, docs, 0), 0) {
			window = append(window, run)
			words += WordsIn(run)
			if words < WindowWords {
				continue
			}
			if !yield(window) {
				return
			}
			window, words = nil, 0
		}
		yield(window)
	}
}

// Tag returns copies of the documents with predicted triggers in place of their own.
func (p *Pipeline) Tag(ctx context.Context, docs []core.Document) ([]core.Document, error) {
	return p.tagWith(ctx, docs, func(ctx context.Context, batch *core.Batch, f Features) ([][]core.Trigger, error) {
		spans, err := p.decideAndRule(ctx, batch, f)
		if err != nil {
			return nil, err
		}
		return p.Triggers(ctx, batch, f, spans)
	})
}

// Spans returns the triggers of each of some annotated sentences, as tagging finds them.
func (p *Pipeline) Spans(ctx context.Context, sentences []core.Sentence) (all [][]core.TokenSpan, err error) {
	for batch := range p.inOrder(sentences) {
		err := p.withFeatures(ctx, batch, pass{levels: p.levels}, func(ctx context.Context, f Features) error {
			spans, err := p.decideAndRule(ctx, batch, f)
			all = append(all, spans...)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return all, nil
}

func (p *Pipeline) decideAndRule(ctx context.Context, batch *core.Batch, f Features) ([][]core.TokenSpan, error) {
	_, spans, err := p.Decide(ctx, batch, f)
	for i := range spans {
		spans[i], _ = p.Rules.Apply(p.Types, batch.Sentences[i].Tokens, spans[i])
	}
	return spans, err
}

// Triggers turns the spans of a batch's sentences into whole triggers, without their Text.
func (p *Pipeline) Triggers(
	ctx context.Context, batch *core.Batch, f Features, spans [][]core.TokenSpan,
) ([][]core.Trigger, error) {
	triggers := make([][]core.Trigger, len(spans))
	for i, s := range batch.Sentences {
		triggers[i] = p.Types.Triggers(s.Tokens, spans[i])
		for k, t := range triggers[i] {
			triggers[i][k].Score = RoundScore(t.Score)
		}
	}
	return triggers, p.Complete(ctx, batch, f, spans, triggers)
}

// A finder returns the triggers of each of a batch's sentences.
type finder func(context.Context, *core.Batch, Features) ([][]core.Trigger, error)

func (p *Pipeline) tagWith(ctx context.Context, docs []core.Document, find finder) ([]core.Document, error) {
	tagged := slices.Clone(docs)
	for i, d := range docs {
		if err := d.Check(); err != nil {
			return nil, err
		}
		tagged[i].Triggers = nil
		tagged[i].Unlabelled = false
	}
	group, tagging := errgroup.WithContext(ctx)
	group.SetLimit(batchesAtOnce)
	var adding sync.Mutex
	for window := range p.windows(docs) {
		if tagging.Err() != nil {
			break
		}
		// Attention wastes least on sentences of like length.
		slices.SortStableFunc(window, func(a, b Run) int { return WordsIn(b) - WordsIn(a) })
		for batch := range p.TaggingBatches(window) {
			group.Go(func() error {
				return p.WithFeatures(tagging, batch, func(ctx context.Context, f Features) error {
					found, err := find(ctx, batch, f)
					adding.Lock()
					defer adding.Unlock()
					for i, triggers := range found {
						d := &tagged[batch.Sentences[i].Document]
						d.Triggers = append(d.Triggers, triggers...)
					}
					return err
				})
			})
		}
	}
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return nil, err
	}
	for i := range tagged {
		tagged[i].Tidy()
	}
	return tagged, nil
}
