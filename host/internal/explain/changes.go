package explain

import (
	"cmp"
	"context"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/internal/runtime"
)

// Changes tells what an update did to the words of its sentences.
type Changes struct {
	// Words counts the distinct words whose counts grew, and New those that had none.
	Words int `json:"words"`
	New   int `json:"new_words"`
	// Changed holds the words whose commonest type is now another, the most frequent first.
	// An unseen word's was no event.
	Changed []Change `json:"changed"`
}

// A Change is a word's counts, the commonest first.
type Change struct {
	Word   string  `json:"word"`
	Before []Count `json:"before"`
	After  []Count `json:"after"`
}

// Update asks the pipeline's first updater about the sentences' words, before and after it calls update.
// It also returns each word's new counts by type.
func Update(
	ctx context.Context, p *runtime.Pipeline, sentences []core.Sentence, update func() error,
) (Changes, map[string][]int, error) {
	words := distinctWords(sentences)
	changes := Changes{Words: len(words), Changed: []Change{}}
	witness := p.Updaters()[0]
	before, err := testimony(ctx, witness, p.Types, words, nil)
	if err != nil {
		return changes, nil, err
	}
	if err := update(); err != nil {
		return changes, nil, err
	}
	after, err := testimony(ctx, witness, p.Types, words, nil)
	counts := map[string][]int{}
	for i, byType := range after.Counts {
		counts[words[i]] = byType
	}
	for i := range min(len(before.Counts), len(after.Counts)) {
		c := Change{words[i], namedCounts(p.Types, before.Counts[i]), namedCounts(p.Types, after.Counts[i])}
		if len(c.Before) == 0 {
			changes.New++
		}
		if commonest(c.Before).Type != commonest(c.After).Type {
			changes.Changed = append(changes.Changed, c)
		}
	}
	slices.SortStableFunc(changes.Changed, func(a, b Change) int {
		return cmp.Compare(commonest(b.After).Count, commonest(a.After).Count)
	})
	return changes, counts, err
}

func distinctWords(sentences []core.Sentence) (words []string) {
	for _, s := range sentences {
		for i, token := range s.Tokens {
			if !s.Ignores(i) {
				words = append(words, token.Text)
			}
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

func commonest(counts []Count) Count {
	if len(counts) == 0 {
		return Count{}
	}
	return counts[0]
}
