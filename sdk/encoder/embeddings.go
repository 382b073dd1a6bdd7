package encoder

import (
	"slices"

	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// embeddings is the table of pieces. Only the rows that the training set uses are
// learnt. The others would get no gradient, so Adam would leave them as they are, but
// would spend much of a step on them.
type embeddings struct {
	table  torch.Tensor // [vocabulary, H], as pretrained
	ids    []int        // of the learnt rows, in order
	learnt torch.Tensor // [len(ids), H]
}

func (e *embeddings) learnRows(w *learn.Weights, ids []int) {
	e.ids = slices.Clone(slices.Compact(slices.Sorted(slices.Values(ids))))
	e.learnt = w.Add("embeddings.learnt_rows", learn.Plain, e.table.Rows(e.indices(e.ids)))
}

func (e *embeddings) indices(ids []int) torch.Tensor {
	return torch.FromInts(ids).To(e.table.Device())
}

func (e *embeddings) lookup(ids []int) torch.Tensor {
	pretrained := e.table.Rows(e.indices(ids))
	if e.ids == nil {
		return pretrained
	}
	rows, isLearnt := make([]int, len(ids)), make([]int, len(ids))
	for i, id := range ids {
		if row, ok := slices.BinarySearch(e.ids, id); ok {
			rows[i], isLearnt[i] = row, 1
		}
	}
	mask := e.indices(isLearnt).As(torch.Bool).Reshape(-1, 1)
	return torch.Call("where.self", mask, e.learnt.Rows(e.indices(rows)), pretrained)
}

// whole returns the table with the learnt rows in their places.
func (e *embeddings) whole() torch.Tensor {
	if e.ids == nil {
		return e.table
	}
	return torch.Call("index_copy", e.table, 0, e.indices(e.ids), e.learnt.Detach())
}
