package host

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
	// windowWords is how many words are held at a time, however long the documents are.
	windowWords = 1 << 16
)

// Sentences returns the sentences and tokens that the model reads in a document.
func (m *Model) Sentences(d core.Document) []core.Sentence { return m.team.conventions.Sentences(d) }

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

// windows yields the documents' sentences, about windowWords at a time.
func (t *team) windows(docs []core.Document) iter.Seq[[]core.Sentence] {
	return func(yield func([]core.Sentence) bool) {
		var window []core.Sentence
		words := 0
		for i, d := range docs {
			for s := range t.conventions.All(d) {
				s.Document = i
				window = append(window, s)
				words += len(s.Tokens)
				if words < windowWords {
					continue
				}
				if !yield(window) {
					return
				}
				window, words = nil, 0
			}
		}
		yield(window)
	}
}

// taggingBatches yields the documents' sentences in batches, in no particular order.
func (t *team) taggingBatches(docs []core.Document) iter.Seq[[]core.Sentence] {
	return func(yield func([]core.Sentence) bool) {
		for window := range t.windows(docs) {
			// Attention wastes least on sentences of like length.
			slices.SortStableFunc(window, func(a, b core.Sentence) int { return len(b.Tokens) - len(a.Tokens) })
			for batch := range batches(window, len(window), t.batchWords()) {
				if !yield(batch) {
					return
				}
			}
		}
	}
}

// tag returns copies of the documents with predicted triggers in place of their own.
func (t *team) tag(ctx context.Context, docs []core.Document) ([]core.Document, error) {
	tagged := slices.Clone(docs)
	for i, d := range docs {
		if err := d.Check(); err != nil {
			return nil, err
		}
		tagged[i].Triggers = nil
		tagged[i].Unlabelled = false
	}
	group, labelling := errgroup.WithContext(ctx)
	group.SetLimit(batchesAtOnce)
	var adding sync.Mutex
	for batch := range t.taggingBatches(docs) {
		group.Go(func() error {
			predictions, blocks, err := t.label(labelling, &core.Batch{Sentences: batch})
			releaseBlocks(blocks)
			if err != nil {
				return err
			}
			adding.Lock()
			defer adding.Unlock()
			t.addTriggers(tagged, batch, predictions)
			return nil
		})
		if labelling.Err() != nil {
			break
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

// addTriggers adds what was predicted for a batch's tokens to the documents that they are from.
func (t *team) addTriggers(docs []core.Document, batch []core.Sentence, predictions []core.Prediction) {
	for _, s := range batch {
		d := &docs[s.Document]
		for _, found := range t.types.Decode(s.Tokens, predictions[:len(s.Tokens)]) {
			found.Score = math.Round(found.Score*1e4) / 1e4
			d.Triggers = append(d.Triggers, found)
		}
		predictions = predictions[len(s.Tokens):]
	}
}
