package statistics

import (
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
)

// counts says how often each training word had each type. Its exported fields are saved.
type counts struct {
	Types     int      `json:"types"` // K
	Dimension int      `json:"dimension"`
	Lowercase bool     `json:"lowercase"`
	Words     []string `json:"words"`
	// ByType holds, for each word, pairs of a type (0 is Other) and its count.
	ByType []tally `json:"counts"`
	// Phrases replace the counts of their words, where they occur whole.
	Phrases sdk.Phrases `json:"phrases,omitzero"`

	ids map[string]int
	// inDocument, if not nil, holds the part of each count that training leaves out.
	inDocument map[wordInDocument]tally
}

type wordInDocument struct{ word, document int }

// A tally lists pairs of a type and its count. It is short, since most words have one type.
type tally [][2]int

func (t tally) plus(eventType, times int) tally {
	for i := range t {
		if t[i][0] == eventType {
			t[i][1] += times
			return t
		}
	}
	return append(t, [2]int{eventType, times})
}

func tallyOf(byLabel map[core.Label]int) (t tally) {
	for label, times := range byLabel {
		t = t.plus(label.Type(), times)
	}
	return t
}

// addTo adds a multiple of each type's count to a row, and returns the sum of what it added.
func (t tally) addTo(row []float32, multiple float32) float32 {
	for _, pair := range t {
		row[pair[0]] += multiple * float32(pair[1])
	}
	return multiple * float32(t.total())
}

func (t tally) total() (n int) {
	for _, pair := range t {
		n += pair[1]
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
		if sdk.IsPhrase(s) {
			c.Phrases.Add(s)
			continue
		}
		times := max(s.Occurrences, 1)
		for i, token := range s.Tokens {
			if s.Ignores(i) {
				continue
			}
			id := c.enter(c.key(token.Text))
			c.ByType[id] = c.ByType[id].plus(s.Labels[i].Type(), times)
			if c.inDocument != nil {
				own := wordInDocument{id, s.Document}
				c.inDocument[own] = c.inDocument[own].plus(s.Labels[i].Type(), times)
			}
		}
	}
}

// enter returns a word's id, and gives it one if it is new.
func (c *counts) enter(word string) int {
	id, seen := c.ids[word]
	if !seen {
		id = len(c.Words)
		c.ids[word] = id
		c.Words = append(c.Words, word)
		c.ByType = append(c.ByType, nil)
	}
	return id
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
		for t, inPhrase := range c.Phrases.Find(s.Tokens) {
			i := len(b.ids)
			word := c.key(s.Tokens[t].Text)
			id, seen := c.ids[word]
			if !seen {
				id = len(c.Words)
			}
			b.text = append(b.text, word)
			b.ids = append(b.ids, id)
			row := b.shares[i*K : (i+1)*K]
			var n float32
			if seen {
				n = c.ByType[id].addTo(row, 1)
			}
			if seen && batch.Training && !s.Ignores(t) {
				for k, times := range row {
					b.targets[i*K+k] = times / n / n
				}
			}
			if s.Labels != nil {
				n += c.inDocument[wordInDocument{id, s.Document}].addTo(row, -1)
			}
			if inPhrase != nil {
				clear(row)
				n = tallyOf(inPhrase).addTo(row, 1)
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
