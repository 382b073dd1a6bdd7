package learn

import (
	"fmt"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// A Scorer is a linear map from all of a pipeline's blocks to a score for each label.
// A block that is a prior has no weights: it is added as it is.
type Scorer struct {
	// LayerNorm normalises the dense blocks together first. ZeroUnknown then sets a
	// block back to zero for a word that its extractor does not know.
	LayerNorm, ZeroUnknown bool

	widths []int          // of the dense blocks that are not priors
	u      torch.Tensor   // [labels, the sum of widths]
	tables []torch.Tensor // [width, labels] for each sparse block
}

// AddTo adds the scorer's weights to w. Call it in the build function of [Weights.Begin].
func (s *Scorer) AddTo(w *Weights, inputs []core.Input, labels int) {
	total := 0
	for i, in := range inputs {
		if in.Form == core.Sparse {
			s.tables = append(s.tables, w.Add(fmt.Sprintf("sparse.%d", i), Decaying, torch.Zeros(in.Width, labels)))
		} else if !in.Prior {
			s.widths, total = append(s.widths, in.Width), total+in.Width
		}
	}
	if total > 0 {
		s.u = w.Add("U", Decaying, torch.Normal(0.02, labels, total))
	}
}

// Scores returns [pieces, labels], given the rows that [Discriminator] passes.
func (s *Scorer) Scores(pieces *Pieces, blocks []*core.Block, rows []torch.Tensor) torch.Tensor {
	return addTerms(blocks, s.terms(pieces, blocks, rows))
}

// Learnt is like Scores, but leaves out the priors. Train on it: weights that are trained
// beside a prior lean on it, and so add less to it on new text.
func (s *Scorer) Learnt(pieces *Pieces, blocks []*core.Block, rows []torch.Tensor) torch.Tensor {
	terms := s.terms(pieces, blocks, rows)
	for i, b := range blocks {
		if b.Prior {
			terms[i] = terms[i].Scale(0)
		}
	}
	return addTerms(blocks, terms)
}

// addTerms sums the blocks' terms, the sparse ones first.
func addTerms(blocks []*core.Block, terms []torch.Tensor) (sum torch.Tensor) {
	for _, form := range []core.Features{core.Sparse, core.Dense} {
		for i, term := range terms {
			if blocks[i].Form() == form && sum.IsZero() {
				sum = term
			} else if blocks[i].Form() == form {
				sum = sum.Add(term)
			}
		}
	}
	return sum
}

// terms returns each block's part of the scores.
func (s *Scorer) terms(pieces *Pieces, blocks []*core.Block, rows []torch.Tensor) []torch.Tensor {
	var dense []int
	var parts []torch.Tensor
	terms := make([]torch.Tensor, len(blocks))
	tables := s.tables
	for i, b := range blocks {
		switch {
		case b.Form() == core.Sparse:
			terms[i], tables = pieces.Spread(sparseProduct(b, tables[0])), tables[1:]
		case b.Prior:
			terms[i] = pieces.Align(b, rows[i])
		default:
			dense, parts = append(dense, i), append(parts, pieces.Align(b, rows[i]))
		}
	}
	if s.LayerNorm && dense != nil {
		parts = torch.Cat(1, parts...).LayerNorm(torch.Tensor{}, torch.Tensor{}, 1e-5).Split(1, s.widths...)
	}
	// The product is taken block by block, so that zeroing costs a number a label and not a block's width.
	for k, i := range dense {
		terms[i] = torch.Call("linear", parts[k], s.u.Split(1, s.widths...)[k])
		if known := blocks[i].Known; s.ZeroUnknown && known != nil {
			terms[i] = terms[i].Mul(pieces.Spread(indicator(known).To(terms[i].Device())))
		}
	}
	return terms
}

// sparseProduct returns a sparse block times table [width, labels].
func sparseProduct(b *core.Block, table torch.Tensor) torch.Tensor {
	columns, words := make([]int, 0, len(b.Columns)), make([]int, 0, len(b.Columns))
	for word := range b.Ends {
		own, _ := b.Row(word)
		for _, column := range own {
			columns, words = append(columns, int(column)), append(words, word)
		}
	}
	device := table.Device()
	terms := table.Rows(torch.FromInts(columns).To(device)).Mul(torch.FromFloats(b.Values, len(b.Values), 1).To(device))
	return torch.Call("index_add", torch.Call("new_zeros", table, []int{b.Rows(), table.Shape()[1]}), 0, torch.FromInts(words).To(device), terms)
}

// indicator returns [words, 1], with ones for true.
func indicator(flags []bool) torch.Tensor {
	values := make([]float32, len(flags))
	for i, flag := range flags {
		if flag {
			values[i] = 1
		}
	}
	return torch.FromFloats(values, len(values), 1)
}
