package learn

import (
	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// A Split is a [Scorer]'s scores for a batch, kept apart by where they came from. It holds
// tensors, so it is good only in the scope that made it.
type Split struct {
	// Scores is [pieces, labels], as [Scorer.Scores] gives it.
	Scores torch.Tensor

	blocks []*core.Block
	tables []torch.Tensor // by block; the zero tensor for a dense one
	labels int
	first  []int       // each word's first piece, and then their number
	total  []float32   // the values of Scores
	terms  [][]float32 // the same, by block
}

// Split returns what Scores does, in its parts.
func (s *Scorer) Split(pieces *Pieces, blocks []*core.Block, rows []torch.Tensor) *Split {
	terms := s.terms(pieces, blocks, rows)
	total, sparse := addTerms(blocks, terms), s.tables
	split := &Split{
		Scores: total,
		blocks: blocks,
		tables: make([]torch.Tensor, len(blocks)),
		labels: total.Shape()[1],
		first:  []int{0},
		total:  total.Floats(),
	}
	for i, term := range terms {
		split.terms = append(split.terms, term.Floats())
		if blocks[i].Form() == core.Sparse {
			split.tables[i], sparse = sparse[0], sparse[1:]
		}
	}
	for word, reached := 0, 0; reached < total.Shape()[0]; word++ {
		reached++
		if pieces.counts != nil {
			reached += int(pieces.counts[word]) - 1
		}
		split.first = append(split.first, reached)
	}
	return split
}

// Margins returns, for each piece of a word, the score of a label less that of its rival.
// A dense block is one part of that, and a sparse one a part for each feature.
func (s *Split) Margins(word int, label, rival core.Label) (margins []core.Margin) {
	lead := func(scores []float32, row int) float64 {
		return float64(scores[row*s.labels+int(label)]) - float64(scores[row*s.labels+int(rival)])
	}
	for piece := s.first[word]; piece < s.first[word+1]; piece++ {
		m := core.Margin{Value: lead(s.total, piece)}
		for i, table := range s.tables {
			if table.IsZero() {
				m.Parts = append(m.Parts, core.Part{Block: i, Column: -1, Value: lead(s.terms[i], piece)})
				continue
			}
			columns, values := s.blocks[i].Row(word)
			for k, column := range columns {
				weights := torch.Call("select.int", table, 0, int(column)).Floats()
				value := float64(values[k]) * lead(weights, 0)
				m.Parts = append(m.Parts, core.Part{Block: i, Column: column, Value: value})
			}
		}
		margins = append(margins, m)
	}
	return margins
}
