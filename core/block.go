package core

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// A Block is an extractor's features for a batch: a row for each word, or for each
// piece of a word, with the sentences one after another and no padding.
type Block struct {
	// Width is the length of a row. It is the same in all of an extractor's blocks.
	Width int
	// Values holds the rows, one after another. In a sparse block it holds only the
	// values that are not zero.
	Values []float32
	// Ends makes the block sparse, with one row a word: it says where each word's
	// Values end. Columns then says where in its row each value stands.
	Ends, Columns []int32
	// Pieces says how many rows each word has, at least 1. Nil means one row a word.
	Pieces []int32
	// Known says, for a statistical extractor, whether it has evidence on each word.
	// Nil means that it has on all.
	Known []bool
	// Prior says that a dense row is not features but a score for each label, in logits. The
	// built-in heads add it to their own scores in tagging, and learn without it. It is the
	// same in all of an extractor's blocks.
	Prior bool
}

// Input returns what the block has in common with all of its extractor's.
func (b *Block) Input() Input { return Input{Form: b.Form(), Width: b.Width, Prior: b.Prior} }

// Form returns whether the block is dense or sparse.
func (b *Block) Form() Features {
	if b.Ends != nil {
		return Sparse
	}
	return Dense
}

// Rows returns how many rows the block has.
func (b *Block) Rows() int {
	if b.Ends != nil {
		return len(b.Ends)
	}
	return len(b.Values) / b.Width
}

// Row returns a word's part of a sparse block.
func (b *Block) Row(word int) (columns []int32, values []float32) {
	start := int32(0)
	if word > 0 {
		start = b.Ends[word-1]
	}
	return b.Columns[start:b.Ends[word]], b.Values[start:b.Ends[word]]
}

// Append adds the rows of another block of the same extractor.
func (b *Block) Append(other *Block) {
	if len(other.Values) == 0 && len(other.Ends) == 0 {
		return
	}
	if (b.Pieces == nil) != (other.Pieces == nil) || (b.Known == nil) != (other.Known == nil) {
		pieces, known := b.Pieces != nil || other.Pieces != nil, b.Known != nil || other.Known != nil
		other = new(*other)
		b.spell(pieces, known)
		other.spell(pieces, known)
	}
	for _, end := range other.Ends {
		b.Ends = append(b.Ends, int32(len(b.Values))+end)
	}
	b.Width, b.Values, b.Columns = other.Width, append(b.Values, other.Values...), append(b.Columns, other.Columns...)
	b.Pieces, b.Known, b.Prior = append(b.Pieces, other.Pieces...), append(b.Known, other.Known...), other.Prior
}

// spell fills in what a nil Pieces or Known stands for.
func (b *Block) spell(pieces, known bool) {
	words := len(b.Pieces)
	if b.Pieces == nil && b.Width > 0 {
		words = b.Rows()
	}
	if pieces && b.Pieces == nil {
		b.Pieces = slices.Repeat([]int32{1}, words)
	}
	if known && b.Known == nil {
		b.Known = slices.Repeat([]bool{true}, words)
	}
}

// Split returns a block for each sentence of a checked block's batch. They share its memory.
func (b *Block) Split(sentences []Sentence) []*Block {
	parts, word, value := make([]*Block, len(sentences)), 0, 0
	for i, s := range sentences {
		part, next := &Block{Width: b.Width, Prior: b.Prior}, word+len(s.Tokens)
		end := value + len(s.Tokens)*b.Width
		if b.Known != nil {
			part.Known = b.Known[word:next]
		}
		if b.Pieces != nil {
			part.Pieces = b.Pieces[word:next]
			for _, n := range part.Pieces {
				end += int(n-1) * b.Width
			}
		}
		if b.Form() == Sparse {
			end = int(b.Ends[next-1])
			part.Columns = b.Columns[value:end]
			for _, e := range b.Ends[word:next] {
				part.Ends = append(part.Ends, e-int32(value))
			}
		}
		part.Values, parts[i], word, value = b.Values[value:end], part, next, end
	}
	return parts
}

// Check reports how the block fails to describe a batch of so many words.
func (b *Block) Check(words int) error {
	if b == nil || b.Width < 1 {
		return errors.New("its block has no width")
	}
	if b.Known != nil && len(b.Known) != words {
		return fmt.Errorf("its block marks %d words as known or not, but the batch has %d", len(b.Known), words)
	}
	const exponent = 0x7f800000 // all ones in infinity and NaN
	for _, v := range b.Values {
		if math.Float32bits(v)&exponent == exponent {
			return fmt.Errorf("its block holds %v; in training, try a lower learning rate", v)
		}
	}
	if b.Form() == Sparse {
		return b.checkSparse(words)
	}
	rows := words
	if b.Pieces != nil {
		if len(b.Pieces) != words {
			return fmt.Errorf("its block counts the pieces of %d words, but the batch has %d", len(b.Pieces), words)
		}
		rows = 0
		for i, n := range b.Pieces {
			if n < 1 {
				return fmt.Errorf("its block gives word %d no row; every word needs one", i)
			}
			rows += int(n)
		}
	}
	if len(b.Values) != rows*b.Width {
		return fmt.Errorf("its block has %d values, but %d rows of %d need %d", len(b.Values), rows, b.Width, rows*b.Width)
	}
	return nil
}

// CheckPrior reports how a block that is a prior fails to score the labels of the types.
func (b *Block) CheckPrior(types Types) error {
	if b.Prior && (b.Form() != Dense || b.Width != types.Labels()) {
		return fmt.Errorf("its prior is %s and %d wide; it must be dense, with a score for each of the %d labels", b.Form(), b.Width, types.Labels())
	}
	return nil
}

func (b *Block) checkSparse(words int) error {
	if len(b.Ends) != words || b.Pieces != nil {
		return fmt.Errorf("its sparse block has %d rows, or has pieces; it needs one row for each of %d words", len(b.Ends), words)
	}
	reached := int32(0)
	for i, end := range b.Ends {
		if end < reached {
			return fmt.Errorf("row %d of its sparse block ends before it starts", i)
		}
		reached = end
	}
	if int(reached) != len(b.Values) || len(b.Columns) != len(b.Values) {
		return fmt.Errorf("the rows of its sparse block end at %d, but it has %d values and %d columns", reached, len(b.Values), len(b.Columns))
	}
	for _, column := range b.Columns {
		if column < 0 || int(column) >= b.Width {
			return fmt.Errorf("its sparse block is %d wide, but uses column %d", b.Width, column)
		}
	}
	return nil
}
