package sdk

import (
	"context"
	"io"
	"path/filepath"

	"github.com/evoke-nlp/evoke/core"
)

// numbered makes a component of a [SparseExtractor].
type numbered struct {
	inner    SparseExtractor
	features Features
	names    []string // by column, once a witness has needed them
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

func (n *numbered) Testify(ctx context.Context, words []string, columns []int32) (t core.Testimony, err error) {
	if inner, ok := n.inner.(core.Witness); ok {
		t, err = inner.Testify(ctx, words, nil)
	}
	if len(n.names) != len(n.features.columns) {
		n.names = n.features.names()
	}
	t.Columns = make([]string, len(columns))
	for i, column := range columns {
		if column >= 0 && int(column) < len(n.names) {
			t.Columns[i] = n.names[column]
		}
	}
	return t, err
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
