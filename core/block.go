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
	// Prior gives the block the form [Prior].
	Prior bool
}

// Input returns what the block has in common with all of its extractor's.
func (b *Block) Input() Input { return Input{Form: b.Form(), Width: b.Width} }

// Form returns whether the block is dense, sparse or a prior.
func (b *Block) Form() Features {
	switch {
	case b.Ends != nil:
		return Sparse
	case b.Prior:
		return Prior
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
	b.Width = other.Width
	b.Prior = other.Prior
	if len(other.Values) == 0 && len(other.Ends) == 0 {
		return
	}
	before, added := b.words(), other.words()
	b.Pieces = appendOptional(b.Pieces, before, other.Pieces, added, 1)
	b.Known = appendOptional(b.Known, before, other.Known, added, true)
	for _, end := range other.Ends {
		b.Ends = append(b.Ends, int32(len(b.Values))+end)
	}
	b.Values = append(b.Values, other.Values...)
	b.Columns = append(b.Columns, other.Columns...)
}

func (b *Block) words() int {
	if b.Pieces != nil {
		return len(b.Pieces)
	}
	return b.Rows()
}

// appendOptional joins two slices. A nil one stands for a slice of the given length, filled with the usual value.
func appendOptional[T any](first []T, firstLength int, second []T, secondLength int, usual T) []T {
	if first == nil && second == nil {
		return nil
	}
	if first == nil {
		first = slices.Repeat([]T{usual}, firstLength)
	}
	if second == nil {
		second = slices.Repeat([]T{usual}, secondLength)
	}
	return append(first, second...)
}

// Split returns a block for each sentence of a checked block's batch. They share its memory.
func (b *Block) Split(sentences []Sentence) []*Block {
	parts := make([]*Block, len(sentences))
	word := 0
	value := 0
	for i, s := range sentences {
		part := &Block{Width: b.Width, Prior: b.Prior}
		nextWord := word + len(s.Tokens)
		nextValue := value + len(s.Tokens)*b.Width
		if b.Known != nil {
			part.Known = b.Known[word:nextWord]
		}
		if b.Pieces != nil {
			part.Pieces = b.Pieces[word:nextWord]
			for _, n := range part.Pieces {
				nextValue += int(n-1) * b.Width
			}
		}
		if b.Form() == Sparse {
			nextValue = int(b.Ends[nextWord-1])
			part.Columns = b.Columns[value:nextValue]
			for _, end := range b.Ends[word:nextWord] {
				part.Ends = append(part.Ends, end-int32(value))
			}
		}
		part.Values = b.Values[value:nextValue]
		parts[i] = part
		word = nextWord
		value = nextValue
	}
	return parts
}

// Pooled returns a block with one row for each word: the mean of its pieces' rows.
func (b *Block) Pooled() *Block {
	if b.Pieces == nil {
		return b
	}
	pooled := &Block{Width: b.Width, Values: make([]float32, len(b.Pieces)*b.Width), Known: b.Known, Prior: b.Prior}
	rest := b.Values
	for word, pieces := range b.Pieces {
		mean := pooled.Values[word*b.Width:][:b.Width]
		for range pieces {
			for i := range mean {
				mean[i] += rest[i] / float32(pieces)
			}
			rest = rest[b.Width:]
		}
	}
	return pooled
}

// Unpool turns the gradient of the [Block.Pooled] block's Values into that of b's.
func (b *Block) Unpool(gradient []float32) []float32 {
	if b.Pieces == nil {
		return gradient
	}
	ofPieces := make([]float32, 0, len(b.Values))
	for word, pieces := range b.Pieces {
		for range pieces {
			for _, g := range gradient[word*b.Width:][:b.Width] {
				ofPieces = append(ofPieces, g/float32(pieces))
			}
		}
	}
	return ofPieces
}

// Check reports how the block fails to describe a batch with that number of words.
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
	if want := rows * b.Width; len(b.Values) != want {
		return fmt.Errorf("its block has %d values, but %d rows of %d need %d", len(b.Values), rows, b.Width, want)
	}
	return nil
}

func (b *Block) checkSparse(words int) error {
	if len(b.Ends) != words || b.Pieces != nil {
		return fmt.Errorf("its sparse block has %d rows, or has pieces; it needs one row for each of %d words",
			len(b.Ends), words)
	}
	reached := int32(0)
	for i, end := range b.Ends {
		if end < reached {
			return fmt.Errorf("row %d of its sparse block ends before it starts", i)
		}
		reached = end
	}
	if int(reached) != len(b.Values) || len(b.Columns) != len(b.Values) {
		return fmt.Errorf("the rows of its sparse block end at %d, but it has %d values and %d columns",
			reached, len(b.Values), len(b.Columns))
	}
	for _, column := range b.Columns {
		if column < 0 || int(column) >= b.Width {
			return fmt.Errorf("its sparse block is %d wide, but uses column %d", b.Width, column)
		}
	}
	return nil
}

// CheckForm reports how the block fails to have the form that its extractor gives.
// An extractor of dense rows may mark them as a prior.
func (b *Block) CheckForm(gives Features, types Types) error {
	form := b.Form()
	if b.Prior && (form == Sparse || b.Width != types.Labels()) {
		return fmt.Errorf("its prior is %d wide, or sparse; "+
			"it needs a full row, with a score for each of the %d labels", b.Width, types.Labels())
	}
	if form != gives && (form != Prior || gives != Dense) {
		return fmt.Errorf("its block is %s, but its description says %s", form, gives)
	}
	return nil
}

// CheckGradients reports how the gradients fail to be those of the blocks' Values.
// A block that is not dense needs none.
func CheckGradients(gradients [][]float32, blocks []*Block) error {
	fits := func(gradient []float32, b *Block) bool {
		return len(gradient) == len(b.Values) || len(gradient) == 0 && b.Form() != Dense
	}
	if !slices.EqualFunc(gradients, blocks, fits) {
		return fmt.Errorf("its %d gradient(s) do not have the shapes of the %d block(s)", len(gradients), len(blocks))
	}
	return nil
}
