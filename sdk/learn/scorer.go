package learn

import (
	"fmt"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// A Scorer is a linear map from a discriminator's blocks to a score for each label.
// A block that is a prior has no weights: it is added as it is.
type Scorer struct {
	// LayerNorm normalises the dense blocks together first. ZeroUnknown then sets a
	// block back to zero for a word that its extractor does not know.
	LayerNorm, ZeroUnknown bool

	widths []int          // of the dense blocks
	u      torch.Tensor   // [labels, the sum of widths]
	tables []torch.Tensor // [width, labels] for each sparse block
}

// sparseRate suits the weights of sparse features. A word has only some tens of them, and each is seldom seen.
const sparseRate = 0.03

// mostSparseWeights take 4 GB, with their gradients and Adam's moments.
const mostSparseWeights = 1 << 28

// CheckInputs refuses sparse features that would need too many weights: a Scorer has one for each feature and label.
func CheckInputs(inputs []core.Input, labels int) error {
	features := 0
	for _, in := range inputs {
		if in.Form == core.Sparse {
			features += in.Width
		}
	}
	if features*labels <= mostSparseWeights {
		return nil
	}
	return fmt.Errorf("%d sparse features for %d labels are %d weights, and training by gradient takes at most %d; "+
		"leave out the sparse features, or use them alone under crf",
		features, labels, features*labels, mostSparseWeights)
}

// AddTo adds the scorer's weights to w. Call it in the build function of [Weights.Begin].
func (s *Scorer) AddTo(w *Weights, inputs []core.Input, labels int) {
	total := 0
	for i, in := range inputs {
		switch in.Form {
		case core.Sparse:
			name := fmt.Sprintf("sparse.%d", i)
			s.tables = append(s.tables, w.Add(name, Decaying, torch.Zeros(in.Width, labels)))
			w.SetRate(name, sparseRate)
		case core.Dense:
			s.widths = append(s.widths, in.Width)
			total += in.Width
		}
	}
	if total > 0 {
		s.u = w.Add("U", Decaying, torch.Normal(0.02, labels, total))
		w.SetRate("U", LinearRate(total))
	}
}

// Scores returns [pieces, labels], given the rows that [Discriminator] passes.
func (s *Scorer) Scores(pieces *Pieces, blocks []*core.Block, rows []torch.Tensor) torch.Tensor {
	return addTerms(blocks, s.terms(pieces, blocks, rows))
}

// Learnt is like Scores, but leaves out the priors. Train on it: weights that are trained
// beside a prior lean on it, and so add less to it on new text.
func (s *Scorer) Learnt(pieces *Pieces, blocks []*core.Block, rows []torch.Tensor) torch.Tensor {
	return addTerms(blocks, s.learntTerms(pieces, blocks, rows))
}

// addTerms sums the terms that there are, those of sparse blocks first.
func addTerms(blocks []*core.Block, terms []torch.Tensor) (sum torch.Tensor) {
	for _, sparse := range []bool{true, false} {
		for i, term := range terms {
			switch {
			case term.IsZero() || (blocks[i].Form() == core.Sparse) != sparse:
			case sum.IsZero():
				sum = term
			default:
				sum = sum.Add(term)
			}
		}
	}
	return sum
}

// terms returns each block's part of the scores.
func (s *Scorer) terms(pieces *Pieces, blocks []*core.Block, rows []torch.Tensor) []torch.Tensor {
	terms := s.learntTerms(pieces, blocks, rows)
	for i, b := range blocks {
		if b.Form() == core.Prior {
			terms[i] = pieces.Align(b, rows[i])
		}
	}
	return terms
}

// learntTerms is like terms, but has no tensor for a prior.
func (s *Scorer) learntTerms(pieces *Pieces, blocks []*core.Block, rows []torch.Tensor) []torch.Tensor {
	var dense []int
	var parts []torch.Tensor
	terms := make([]torch.Tensor, len(blocks))
	tables := s.tables
	for i, b := range blocks {
		switch b.Form() {
		case core.Sparse:
			terms[i] = pieces.Spread(sparseProduct(b, tables[0]))
			tables = tables[1:]
		case core.Dense:
			dense = append(dense, i)
			parts = append(parts, pieces.Align(b, rows[i]))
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
	columns := make([]int, 0, len(b.Columns))
	words := make([]int, 0, len(b.Columns))
	for word := range b.Ends {
		own, _ := b.Row(word)
		for _, column := range own {
			columns = append(columns, int(column))
			words = append(words, word)
		}
	}
	device := table.Device()
	values := torch.FromFloats(b.Values, len(b.Values), 1).To(device)
	terms := table.Rows(torch.FromInts(columns).To(device)).Mul(values)
	return terms.SumInto(b.Rows(), torch.FromInts(words).To(device))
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
