package sdk

import (
	"context"
	"io"
	"path/filepath"

	"github.com/evoke-nlp/evoke/core"
)

// Sentence is what a [SparseExtractor] reads.
type Sentence = core.Sentence

// A SparseExtractor gives words features by name. The SDK gives a column to each name
// that occurs in training, and saves the list; any other name could have no weight,
// and is left out. The extractor may also be a [core.Preparer] and a [core.Fitter].
type SparseExtractor interface {
	Extract(ctx context.Context, s Sentence, out *Features) error
}

// Features gathers the features of one sentence's words, in any order.
type Features struct {
	columns map[string]int32
	growing bool
	words   [][]entry
	name    []byte
}

type entry struct {
	column int32
	value  float32
}

// Add gives a word, numbered from 0, a feature with a value.
func (f *Features) Add(word int, name string, value float32) {
	f.name = append(f.name[:0], name...)
	f.add(word, value)
}

// Set gives a word the feature "key=value", with the value 1.
func (f *Features) Set(word int, key, value string) {
	f.name = append(append(append(f.name[:0], key...), '='), value...)
	f.add(word, 1)
}

func (f *Features) add(word int, value float32) {
	column, known := f.columns[string(f.name)]
	if !known && f.growing {
		column, known = int32(len(f.columns)), true
		f.columns[string(f.name)] = column
	}
	if known && value != 0 {
		f.words[word] = append(f.words[word], entry{column, value})
	}
}

func (f *Features) gather(ctx context.Context, x SparseExtractor, s Sentence) error {
	for cap(f.words) < len(s.Tokens) {
		f.words = append(f.words[:cap(f.words)], nil)
	}
	f.words = f.words[:len(s.Tokens)]
	for i := range f.words {
		f.words[i] = f.words[i][:0]
	}
	return x.Extract(ctx, s, f)
}

// FeaturesOf returns, for a test, the value of each feature of each word.
func FeaturesOf(ctx context.Context, x SparseExtractor, s Sentence) ([]map[string]float32, error) {
	f := &Features{columns: map[string]int32{}, growing: true}
	err := f.gather(ctx, x, s)
	names, words := f.names(), make([]map[string]float32, len(s.Tokens))
	for i, entries := range f.words {
		words[i] = map[string]float32{}
		for _, e := range entries {
			words[i][names[e.column]] += e.value
		}
	}
	return words, err
}

func (f *Features) names() []string {
	names := make([]string, len(f.columns))
	for name, column := range f.columns {
		names[column] = name
	}
	return names
}

// numbered makes a component of a [SparseExtractor].
type numbered struct {
	inner    SparseExtractor
	features Features
}

const namesFile = "features.json"

func (n *numbered) Extract(ctx context.Context, batch *core.Batch) (*core.Block, error) {
	words := batch.Words()
	b := &core.Block{
		Width: max(1, len(n.features.columns)), Ends: make([]int32, 0, words),
		Columns: make([]int32, 0, 16*words), Values: make([]float32, 0, 16*words),
	}
	for _, s := range batch.Sentences {
		if err := n.features.gather(ctx, n.inner, s); err != nil {
			return nil, err
		}
		for _, entries := range n.features.words {
			for _, e := range entries {
				b.Columns, b.Values = append(b.Columns, e.column), append(b.Values, e.value)
			}
			b.Ends = append(b.Ends, int32(len(b.Values)))
		}
	}
	return b, nil
}

func (n *numbered) Prepare(ctx context.Context) error {
	if inner, ok := n.inner.(core.Preparer); ok {
		return inner.Prepare(ctx)
	}
	return nil
}

func (n *numbered) Fit(ctx context.Context, setting core.Setting, set *core.TrainingSet) error {
	if inner, ok := n.inner.(core.Fitter); ok {
		if err := inner.Fit(ctx, setting, set); err != nil {
			return err
		}
	}
	n.features = Features{columns: map[string]int32{}, growing: true}
	for _, s := range set.Sentences {
		if err := n.features.gather(ctx, n.inner, s); err != nil {
			return err
		}
	}
	n.features.growing = false
	return nil
}

func (n *numbered) Save(ctx context.Context, dir string) error {
	if inner, ok := n.inner.(core.Fitter); ok {
		if err := inner.Save(ctx, dir); err != nil {
			return err
		}
	}
	return SaveJSON(filepath.Join(dir, namesFile), n.features.names())
}

func (n *numbered) Load(ctx context.Context, setting core.Setting, dir string) error {
	if inner, ok := n.inner.(core.Fitter); ok {
		if err := inner.Load(ctx, setting, dir); err != nil {
			return err
		}
	}
	var names []string
	err := LoadJSON(filepath.Join(dir, namesFile), &names)
	n.features.columns = make(map[string]int32, len(names))
	for column, name := range names {
		n.features.columns[name] = int32(column)
	}
	return err
}

func (n *numbered) Close() error {
	if inner, ok := n.inner.(io.Closer); ok {
		return inner.Close()
	}
	return nil
}
