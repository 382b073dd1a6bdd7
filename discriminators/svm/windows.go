package svm

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// A vector is sparse, with its features in order and each only once.
type vector []entry

type entry struct {
	feature int32
	value   float32
}

// windows makes the vector of a word from the rows of the words around it.
type windows struct {
	rows  []vector // all blocks' features of each word
	reach int
	// Each place in the window has width features: the blocks' columns, then one for
	// each label, then one that says that the place is outside the sentence.
	columns, width int
}

func newWindows(blocks []*core.Block, reach, labels int) (*windows, error) {
	w := &windows{reach: reach}
	for _, b := range blocks {
		if w.rows == nil {
			w.rows = make([]vector, b.Rows())
		}
		for word := range w.rows {
			w.rows[word] = appendRow(w.rows[word], b, word, int32(w.columns))
		}
		w.columns += b.Width
	}
	w.width = w.columns + labels + 1
	if (2*reach+1)*w.width > math.MaxInt32 {
		return nil, errors.New("the window has more than 2³¹ features; make it narrower")
	}
	for word, row := range w.rows {
		w.rows[word] = merge(row)
	}
	return w, nil
}

// appendRow adds a word's values that are not zero. The block's columns are numbered from first.
func appendRow(x vector, b *core.Block, word int, first int32) vector {
	if b.Form() == core.Sparse {
		columns, values := b.Row(word)
		for i, column := range columns {
			x = append(x, entry{first + column, values[i]})
		}
		return x
	}
	for column, value := range b.Values[word*b.Width:][:b.Width] {
		if value != 0 {
			x = append(x, entry{first + int32(column), value})
		}
	}
	return x
}

// merge sorts a row by feature, and adds up the values of any feature that it repeats.
func merge(row vector) vector {
	slices.SortStableFunc(row, func(a, b entry) int { return cmp.Compare(a.feature, b.feature) })
	merged := row[:0]
	for _, e := range row {
		if n := len(merged); n > 0 && merged[n-1].feature == e.feature {
			merged[n-1].value += e.value
		} else {
			merged = append(merged, e)
		}
	}
	return merged
}

// examples returns the vector and the gold label of each word that is not ignored.
func (w *windows) examples(sentences []core.Sentence) (vectors []vector, gold []core.Label) {
	first := 0
	for _, s := range sentences {
		for t, label := range s.Labels {
			if !s.Ignores(t) {
				vectors = append(vectors, w.vector(vector{}, first, len(s.Tokens), s.Labels[:t]))
				gold = append(gold, label)
			}
		}
		first += len(s.Tokens)
	}
	return vectors, gold
}

// vector returns the vector of the word that follows the given labels, reusing the memory of x.
// The sentence starts at row first, and words is its length.
func (w *windows) vector(x vector, first, words int, given []core.Label) vector {
	x = x[:0]
	for place := range 2*w.reach + 1 {
		t := len(given) + place - w.reach
		base := int32(place * w.width)
		if t < 0 || t >= words {
			x = append(x, entry{base + int32(w.width) - 1, 1})
			continue
		}
		for _, e := range w.rows[first+t] {
			x = append(x, entry{base + e.feature, e.value})
		}
		if t < len(given) {
			x = append(x, entry{base + int32(w.columns) + int32(given[t]), 1})
		}
	}
	return x
}
