package crf

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
)

// A table says which pairs of a feature and a state have a weight: as in CRFsuite, those
// that occur together in training. The blocks' columns are numbered one after another,
// and the last feature is a bias that every word has.
type table struct {
	starts []int32 // where each feature's pairs start, and then their number
	states []int32
}

// sparseBlocks leaves out the priors, which have no weights.
func sparseBlocks(blocks []*core.Block) []*core.Block {
	return slices.DeleteFunc(slices.Clone(blocks), func(b *core.Block) bool { return b.Form() != core.Sparse })
}

// pooled gives any prior that scores the pieces of words one row a word.
func pooled(blocks []*core.Block) []*core.Block {
	byWord := make([]*core.Block, len(blocks))
	for i, b := range blocks {
		byWord[i] = b.Pooled()
	}
	return byWord
}

// addScores adds a word's scores to a row of a lattice.
func addScores[T float32 | float64](row []float64, t *table, weights []T, blocks []*core.Block, word int) {
	starts := t.starts
	for _, b := range blocks {
		columns, values := b.Row(word)
		for i, column := range columns {
			from, to := starts[column], starts[column+1]
			value := float64(values[i])
			own := weights[from:to]
			for k, state := range t.states[from:to] {
				row[state] += float64(own[k]) * value
			}
		}
		starts = starts[b.Width:]
	}
	for k := starts[0]; k < starts[1]; k++ {
		row[t.states[k]] += float64(weights[k])
	}
}

// A sparseModel is a fitted CRF over sparse features.
type sparseModel struct {
	table
	weights     []float32
	labels      []int32 // of the states
	weighted    []transition
	transitions []float32 // the weight of each of weighted
	decoder     *decoder
}

const sparseFile = "sparse.safetensors"

func (m *sparseModel) arrays() sdk.Arrays {
	return sdk.Arrays{
		Floats: map[string]*[]float32{"weights": &m.weights, "transitions": &m.transitions},
		Ints:   map[string]*[]int32{"starts": &m.starts, "states": &m.states, "labels": &m.labels},
	}
}

func (m *sparseModel) save(dir string) error {
	return errors.Join(m.arrays().Save(filepath.Join(dir, sparseFile)), saveTransitions(dir, m.weighted))
}

func loadSparse(dir string) (m *sparseModel, err error) {
	m = &sparseModel{}
	if err := m.arrays().Load(filepath.Join(dir, sparseFile)); err != nil {
		return nil, err
	}
	m.weighted, err = loadTransitions(dir, len(m.labels))
	return m, err
}

func (m *sparseModel) ready() *decoder {
	if m.decoder != nil {
		return m.decoder
	}
	labels := make([]core.Label, len(m.labels))
	for i, label := range m.labels {
		labels[i] = core.Label(label)
	}
	var notZero []transition
	for i, t := range m.weighted {
		if m.transitions[i] != 0 {
			notZero = append(notZero, t)
		}
	}
	c := newChain(labels, true, notZero)
	c.setTransitions(m.weighted, m.transitions)
	m.decoder = newDecoder(c)
	return m.decoder
}

// fill begins the decoder's sentence with so many words of the blocks, from the first.
func (m *sparseModel) fill(blocks []*core.Block, first, words int) {
	d := m.ready()
	d.begin(words)
	sparse := sparseBlocks(blocks)
	for t := range words {
		row := d.row(d.score, t)
		addScores(row, &m.table, m.weights, sparse, first+t)
		for _, b := range blocks {
			if b.Form() != core.Prior {
				continue
			}
			for state := range row {
				row[state] += m.prior(b, first+t, state)
			}
		}
	}
}

// prior returns the score that a prior gives to a state of a word.
func (m *sparseModel) prior(b *core.Block, word, state int) float64 {
	return float64(b.Values[word*b.Width+int(m.labels[state])])
}

func (m *sparseModel) label(batch *core.Batch, blocks []*core.Block) []core.Prediction {
	predictions := make([]core.Prediction, 0, batch.Words())
	for _, s := range batch.Sentences {
		m.fill(blocks, len(predictions), len(s.Tokens))
		predictions = m.decoder.decode(predictions)
	}
	return predictions
}
