package statistics

import (
	"context"
	"fmt"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/torch"
	"github.com/evoke-nlp/evoke/sdk/vectors"
)

// Testify gives each word's counts, and the factor of Eq. (7) or their share of the prior.
func (x *statistics) Testify(_ context.Context, words []string, _ []int32) (t core.Testimony, err error) {
	if x.Features == "vector" {
		return t, nil
	}
	for _, word := range words {
		counts := make([]int, x.counts.Types)
		n := 0
		if id, seen := x.counts.ids[x.counts.key(word)]; seen {
			for _, tally := range x.counts.ByType[id] {
				counts[tally[0]] = tally[1]
			}
			n = x.counts.ByType[id].total()
		}
		weight := min(1, float64(n))
		if x.Features == "prior" {
			weight = float64(n) / float64(n+wordPseudoCount)
		} else if x.Rescale {
			weight = min(1, float64(n)/x.TrustedCount)
		}
		t.Counts = append(t.Counts, counts)
		t.Weights = append(t.Weights, weight)
	}
	return t, nil
}

// Update adds to the counts, and gives each new word its vector.
func (x *statistics) Update(ctx context.Context, sentences []core.Sentence) (err error) {
	old := len(x.counts.Words)
	x.counts.add(sentences)
	x.pages = nil
	x.prior = nil
	added := x.counts.Words[old:]
	if len(added) == 0 || !x.usesVectors() {
		return nil
	}
	source := x.unseenVectors
	if source == nil {
		if source, err = x.openSource(ctx); err != nil {
			return fmt.Errorf("new words need the vectors that it was trained with "+
				"(if they have moved, set its option vectors or model): %w", err)
		}
	}
	D := x.counts.Dimension
	if source.Width() != D {
		return fmt.Errorf("the vectors are %d wide, but it was trained with vectors %d wide", source.Width(), D)
	}
	values, _ := vectors.LookUp(source, added)
	return torch.Do(func() {
		parts := x.vectors.Detach().Split(0, old, 1) // the last row is that of zeros
		newRows := torch.FromFloats(values, len(added), D).To(x.Device)
		x.vectors = x.Replace("vectors", torch.Cat(0, parts[0], newRows, parts[1]))
	})
}
