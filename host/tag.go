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

// batchesAtOnce keeps each component at work while the others are.
const batchesAtOnce = 3

// Sentences returns the sentences and tokens that the model reads in a document.
func (m *Model) Sentences(d core.Document) []core.Sentence { return segment.Sentences(d) }

// batchWords returns how many words go into one call outside training. Sparse features
// are so cheap that the calls themselves would be much of the time.
func (t *team) batchWords() int {
	if slices.ContainsFunc(t.extractors, func(m *member) bool { return m.Description.Gives == core.Dense }) {
		return 1024
	}
	return 4096
}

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

// tag returns copies of the documents with predicted triggers in place of their own.
func (t *team) tag(ctx context.Context, docs []core.Document) ([]core.Document, error) {
	tagged := slices.Clone(docs)
	var sentences []core.Sentence
	for i, d := range docs {
		tagged[i].Triggers = nil
		tagged[i].Unlabelled = false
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
	for batch := range batches(sentences, len(sentences), t.batchWords()) {
		group.Go(func() error {
			predictions, blocks, err := t.label(labelling, &core.Batch{Sentences: batch})
			if releaseBlocks(blocks); err != nil {
				return err
			}
			adding.Lock()
			defer adding.Unlock()
			for _, s := range batch {
				for _, found := range t.types.Decode(s.Tokens, predictions[:len(s.Tokens)]) {
					found.Score = math.Round(found.Score*1e4) / 1e4
					tagged[s.Document].Triggers = append(tagged[s.Document].Triggers, found)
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
