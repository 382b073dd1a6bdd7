package host

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
)

// A Focus picks the words to explain. The zero value picks the triggers, and the words that nearly were.
type Focus struct {
	All bool
	// Words picks those with one of these texts, whatever their case.
	Words []string
	// At, if not nil, picks the word that has the character at this offset.
	At *int
}

// nearly is the confidence in "no event" below which a word nearly was a trigger.
const nearly = 0.9

func (f Focus) names(t core.Token) bool {
	return f.All || f.At != nil && t.Start <= *f.At && *f.At < t.End || slices.ContainsFunc(f.Words, func(w string) bool { return strings.EqualFold(w, t.Text) })
}

// Explain says why the words in focus get their labels.
func (m *Model) Explain(ctx context.Context, doc core.Document, focus Focus) ([]Explanation, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	if m.closed {
		return nil, errClosed
	}
	named, explanations := focus.All || focus.At != nil || focus.Words != nil, []Explanation{}
	sentences := slices.DeleteFunc(segment.Sentences(doc), func(s core.Sentence) bool { return named && !slices.ContainsFunc(s.Tokens, focus.names) })
	for some := range batches(sentences, len(sentences), m.team.batchWords()) {
		more, err := m.team.explain(ctx, &core.Batch{Sentences: some}, func(t core.Token, p core.Prediction) bool {
			return focus.names(t) || !named && (p.Label != core.Outside || p.Score < nearly && p.Score > 0)
		})
		if err != nil {
			return nil, err
		}
		explanations = append(explanations, more...)
	}
	return explanations, nil
}

// An inquiry gathers what the components say of some words of a batch.
type inquiry struct {
	*team
	tokens  []core.Token // of those words
	reasons []core.Explanation
	without []core.Prediction // nil if there are no statistics
	said    map[*member]core.Testimony
	// columns lists, for each extractor, those that it was asked to name.
	columns [][]int32
}

func (t *team) explain(ctx context.Context, batch *core.Batch, picks func(core.Token, core.Prediction) bool) ([]Explanation, error) {
	predictions, blocks, err := t.label(ctx, batch)
	defer releaseBlocks(blocks)
	if err != nil {
		return nil, err
	}
	q, word := &inquiry{team: t}, 0
	var words []int
	for _, s := range batch.Sentences {
		for _, token := range s.Tokens {
			if picks(token, predictions[word]) {
				words, q.tokens = append(words, word), append(q.tokens, token)
				q.reasons = append(q.reasons, core.Explanation{Leading: predictions[word : word+1]})
			}
			word++
		}
	}
	if words == nil {
		return nil, nil
	}
	if err := q.askWhy(ctx, batch, blocks, words); err != nil {
		return nil, err
	}
	if err := q.askWithout(ctx, batch, blocks, words); err != nil {
		return nil, err
	}
	if err := q.askWitnesses(ctx); err != nil {
		return nil, err
	}
	explanations := make([]Explanation, len(words))
	for i := range words {
		explanations[i] = q.explanation(i)
	}
	return explanations, nil
}

func (q *inquiry) askWhy(ctx context.Context, batch *core.Batch, blocks []*core.Block, words []int) error {
	q.columns = make([][]int32, len(blocks))
	if !q.discriminator.Description.Explains {
		return nil
	}
	return q.discriminator.call(ctx, func(ctx context.Context, m *member) (err error) {
		if q.reasons, err = m.running.(core.Explainer).Explain(ctx, batch, blocks, words); err != nil {
			return err
		} else if len(q.reasons) != len(words) {
			return fmt.Errorf("it explained %d words of %d", len(q.reasons), len(words))
		}
		for _, r := range q.reasons {
			if err := q.types.Check(r.Leading, max(1, len(r.Leading))); err != nil {
				return fmt.Errorf("in an explanation: %w", err)
			}
			for _, margin := range r.Margins {
				for _, p := range margin.Parts {
					if p.Block >= len(blocks) || p.Block >= 0 && int(p.Column) >= blocks[p.Block].Width {
						return fmt.Errorf("its explanation has column %d of block %d, which is not there", p.Column, p.Block)
					} else if p.Block >= 0 && p.Column >= 0 {
						q.columns[p.Block] = append(q.columns[p.Block], p.Column)
					}
				}
			}
		}
		return nil
	})
}

// askWithout labels the batch again, as if no statistical extractor knew any word.
func (q *inquiry) askWithout(ctx context.Context, batch *core.Batch, blocks []*core.Block, words []int) error {
	blind, found := slices.Clone(blocks), false
	for i, m := range q.extractors {
		if m.Description.Kind == core.KindStatistical {
			blind[i], found = new(*blocks[i]), true
			blind[i].Values, blind[i].Known = make([]float32, len(blocks[i].Values)), make([]bool, batch.Words())
		}
	}
	if !found {
		return nil
	}
	predictions, err := q.decide(ctx, batch, blind)
	for i := 0; err == nil && i < len(words); i++ {
		q.without = append(q.without, predictions[words[i]])
	}
	return err
}

func (q *inquiry) askWitnesses(ctx context.Context) error {
	texts := make([]string, len(q.tokens))
	for i, token := range q.tokens {
		texts[i] = token.Text
	}
	q.said = map[*member]core.Testimony{}
	for _, m := range q.members {
		var columns []int32
		if i := slices.Index(q.extractors, m); i >= 0 {
			q.columns[i] = slices.Compact(slices.Sorted(slices.Values(q.columns[i])))
			columns = q.columns[i]
		}
		said, err := q.testimony(ctx, m, texts, columns)
		if q.said[m] = said; err != nil {
			return err
		}
	}
	return nil
}

// testimony returns a member's checked answer, which is empty if it is no witness.
func (t *team) testimony(ctx context.Context, m *member, words []string, columns []int32) (said core.Testimony, err error) {
	if !m.Description.Testifies {
		return said, nil
	}
	err = m.call(ctx, func(ctx context.Context, m *member) (err error) {
		said, err = m.running.(core.Witness).Testify(ctx, words, columns)
		for _, n := range [][2]int{{len(said.Pieces), len(words)}, {len(said.Counts), len(words)}, {len(said.Weights), len(words)}, {len(said.Columns), len(columns)}} {
			if err == nil && n[0] != 0 && n[0] != n[1] {
				err = fmt.Errorf("it testified on %d words or columns of %d", n[0], n[1])
			}
		}
		if err == nil && slices.ContainsFunc(said.Counts, func(counts []int) bool { return len(counts) != len(t.types)+1 }) {
			err = fmt.Errorf("its counts are not for the %d types and Other", len(t.types))
		}
		return err
	})
	return said, err
}
