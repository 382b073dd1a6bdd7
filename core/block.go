package core

import (
	"errors"
	"fmt"
	"math"
)

// A Block is an extractor's features for a batch: a row for each word, or for each
// piece of a word, with the sentences one after another and no padding.
type Block struct {
	// Width is the length of a row. It is the same in all of an extractor's blocks.
	Width int
	// Values holds the rows, one after another.
	Values []float32
	// Pieces says how many rows each word has, at least 1. Nil means one row a word.
	Pieces []int32
	// Known says, for a statistical extractor, whether it has evidence on each word.
	// Nil means that it has on all.
	Known []bool
}

// Rows returns how many rows the block has.
func (b *Block) Rows() int { return len(b.Values) / b.Width }

// Check reports how the block fails to describe a batch of so many words.
func (b *Block) Check(words int) error {
	if b == nil || b.Width < 1 {
		return errors.New("its block has no width")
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
	if b.Known != nil && len(b.Known) != words {
		return fmt.Errorf("its block marks %d words as known or not, but the batch has %d", len(b.Known), words)
	}
	const exponent = 0x7f800000 // all ones in infinity and NaN
	for i, v := range b.Values {
		if math.Float32bits(v)&exponent == exponent {
			return fmt.Errorf("row %d of its block holds %v; in training, try a lower learning rate", i/b.Width, v)
		}
	}
	return nil
}
