package host

import (
	"context"
	"iter"
	"math"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
)

const (
	// taggingWords is how many words are tagged in one call.
	taggingWords = 1024
	// batchesAtOnce keeps each component at work while the others are.
	batchesAtOnce = 3
)

// batches cuts sentences into runs of at most so many sentences and words, but never
// fewer than one sentence.
func batches(all []core.Sentence, sentences, words int) iter.Seq[[]core.Sentence] {
	return func(yield func([]core.Sentence) bool) {
		for len(all) > 0 {
			n, total := 1, len(all[0].Tokens)
			for ; n < min(len(all), sentences) && total+len(all[n].Tokens) <= words; n++ {
				total += len(all[n].Tokens)
			}
			if !yield(all[:n]) {
				return
			}
			all = all[n:]
		}
	}
}

// A labeller predicts a label for each word of a batch.
type labeller func(context.Context, *core.Batch) ([]core.Prediction, error)

// tag returns copies of the documents with predicted triggers in place of their own.
func tag(ctx context.Context, label labeller, types core.Types, docs []core.Document) ([]core.Document, error) {
	tagged := slices.Clone(docs)
	var sentences []core.Sentence
	for i, d := range docs {
		tagged[i].Triggers = nil
		for _, s := range segment.Sentences(d) {
			s.Document = i
			sentences = append(sentences, s)
		}
	}
	// Attention wastes least on sentences of like length.
	slices.SortStableFunc(sentences, func(a, b core.Sentence) int { return len(b.Tokens) - len(a.Tokens) })
	group, labelling := errgroup.WithContext(ctx)
	group.SetLimit(batchesAtOnce)
	var adding sync.Mutex
	for batch := range batches(sentences, len(sentences), taggingWords) {
		group.Go(func() error {
			predictions, err := label(labelling, &core.Batch{Sentences: batch})
			if err != nil {
				return err
			}
			adding.Lock()
			defer adding.Unlock()
			for _, s := range batch {
				for _, t := range types.Decode(s.Tokens, predictions[:len(s.Tokens)]) {
					t.Score = math.Round(t.Score*1e4) / 1e4
					tagged[s.Document].Triggers = append(tagged[s.Document].Triggers, t)
				}
				predictions = predictions[len(s.Tokens):]
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for i := range tagged {
		tagged[i].Tidy()
	}
	return tagged, nil
}
