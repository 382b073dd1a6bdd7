package statistics

import (
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// counts says how often each training word had each type. Its exported fields are saved.
type counts struct {
	Types     int      `json:"types"` // K
	Dimension int      `json:"dimension"`
	Lowercase bool     `json:"lowercase"`
	Words     []string `json:"words"`
	// ByType holds, for each word, pairs of a type (0 is Other) and its count.
	ByType []tally `json:"counts"`

	ids map[string]int
	// inDocument, if not nil, holds the part of each count that training leaves out.
	inDocument map[wordInDocument]tally
}

type wordInDocument struct{ word, document int }

// A tally is short, since most words have one type.
type tally [][2]int

func (t tally) plus(eventType int) tally {
	for i := range t {
		if t[i][0] == eventType {
			t[i][1]++
			return t
		}
	}
	return append(t, [2]int{eventType, 1})
}

func (t tally) total() (n int) {
	for _, times := range t {
		n += times[1]
	}
	return n
}

func (c *counts) key(word string) string {
	if c.Lowercase {
		return strings.ToLower(word)
	}
	return word
}

func count(sentences []core.Sentence, types int, lowercase, byDocument bool) *counts {
	c := &counts{Types: types, Lowercase: lowercase, ids: map[string]int{}}
	if byDocument {
		c.inDocument = map[wordInDocument]tally{}
	}
	c.add(sentences)
	return c
}

func (c *counts) add(sentences []core.Sentence) {
	for _, s := range sentences {
		for i, token := range s.Tokens {
			word := c.key(token.Text)
			id, seen := c.ids[word]
			if !seen {
				id = len(c.Words)
				c.ids[word], c.Words, c.ByType = id, append(c.Words, word), append(c.ByType, nil)
			}
			c.ByType[id] = c.ByType[id].plus(s.Labels[i].Type())
			if own := (wordInDocument{id, s.Document}); c.inDocument != nil {
				c.inDocument[own] = c.inDocument[own].plus(s.Labels[i].Type())
			}
		}
	}
}

// index makes loaded counts ready for use.
func (c *counts) index() {
	c.ids = make(map[string]int, len(c.Words))
	for id, word := range c.Words {
		c.ids[word] = id
	}
}

// batchCounts is what the counts say of each word of a batch.
type batchCounts struct {
	text   []string
	ids    []int     // len(Words) for an unseen word
	totals []float32 // n
	shares []float32 // f~, [W, K]
	// targets is f~ / n, [W, K], always over the whole training set. It is set only in training.
	targets []float32
}

func (c *counts) of(batch *core.Batch) *batchCounts {
	W, K := batch.Words(), c.Types
	b := &batchCounts{totals: make([]float32, W), shares: make([]float32, W*K)}
	if batch.Training {
		b.targets = make([]float32, W*K)
	}
	for _, s := range batch.Sentences {
		for _, token := range s.Tokens {
			i, word := len(b.ids), c.key(token.Text)
			id, seen := c.ids[word]
			if !seen {
				b.text, b.ids = append(b.text, word), append(b.ids, len(c.Words))
				continue
			}
			b.text, b.ids = append(b.text, word), append(b.ids, id)
			row, n := b.shares[i*K:(i+1)*K], float32(c.ByType[id].total())
			for _, t := range c.ByType[id] {
				row[t[0]] = float32(t[1])
			}
			if batch.Training {
				for k, times := range row {
					b.targets[i*K+k] = times / n / n
				}
			}
			if s.Labels != nil {
				for _, t := range c.inDocument[wordInDocument{id, s.Document}] {
					row[t[0]] -= float32(t[1])
					n -= float32(t[1])
				}
			}
			b.totals[i] = n
			for k := range row {
				row[k] /= max(n, 1)
			}
		}
	}
	return b
}

func (b *batchCounts) known() []bool {
	known := make([]bool, len(b.totals))
	for i, n := range b.totals {
		known[i] = n > 0
	}
	return known
}
