package sdk

import (
	"context"
	"strings"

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

	// For Reuse: the features of each key, and those being added around the word centre.
	kept      map[string][]placed
	recording *[]placed
	centre    int
}

type entry struct {
	column int32
	value  float32
}

type placed struct {
	entry
	offset int32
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

// Reuse calls add, which adds the features that depend on key alone, such as a word's
// text. They may be of that word or of its neighbours, even those past the sentence's
// ends. For a key that it has seen, Reuse repeats them around word without the call.
func (f *Features) Reuse(word int, key string, add func()) {
	const most = 200_000
	entries, ok := f.kept[key]
	if !ok {
		if f.kept == nil || len(f.kept) == most {
			f.kept = map[string][]placed{}
		}
		f.recording, f.centre = &[]placed{}, word
		add()
		entries, f.recording = *f.recording, nil
		f.kept[strings.Clone(key)] = entries
	}
	for _, e := range entries {
		if at := word + int(e.offset); at >= 0 && at < len(f.words) {
			f.words[at] = append(f.words[at], e.entry)
		}
	}
}

func (f *Features) add(word int, value float32) {
	column, known := f.columns[string(f.name)]
	if !known && f.growing {
		column, known = int32(len(f.columns)), true
		f.columns[string(f.name)] = column
	}
	switch {
	case !known || value == 0:
	case f.recording != nil:
		*f.recording = append(*f.recording, placed{entry{column, value}, int32(word - f.centre)})
	default:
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
