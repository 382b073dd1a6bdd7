package conformance

import (
	"hash/fnv"
	"iter"
	"math/rand/v2"

	"github.com/evoke-nlp/evoke/core"
)

// These blocks stand in for extractors. A word's features are random, and depend on its text alone.

const denseWidth, sparseWidth = 6, 40

// wordsOf yields each word with random numbers that its text and the stream decide.
func wordsOf(batch *core.Batch, stream uint64) iter.Seq2[string, *rand.Rand] {
	return func(yield func(string, *rand.Rand) bool) {
		for _, s := range batch.Sentences {
			for _, token := range s.Tokens {
				hash := fnv.New64a()
				_, _ = hash.Write([]byte(token.Text)) // a hash never fails
				if !yield(token.Text, rand.New(rand.NewPCG(hash.Sum64(), stream))) {
					return
				}
			}
		}
	}
}

// piecesBlock gives long words several rows.
func piecesBlock(batch *core.Batch) *core.Block {
	b := &core.Block{Width: denseWidth}
	for word, random := range wordsOf(batch, 0) {
		pieces := 1 + len(word)/6
		b.Pieces = append(b.Pieces, int32(pieces))
		b.Values = append(b.Values, noise(random, pieces*denseWidth, 1)...)
	}
	return b
}

// partlyKnownBlock has no evidence on words of three letters.
func partlyKnownBlock(batch *core.Batch) *core.Block {
	b := &core.Block{Width: denseWidth}
	for word, random := range wordsOf(batch, 1) {
		known := len(word) != 3
		row := noise(random, denseWidth, 1)
		if !known {
			clear(row)
		}
		b.Known = append(b.Known, known)
		b.Values = append(b.Values, row...)
	}
	return b
}

func sparseBlock(batch *core.Batch) *core.Block {
	const half = sparseWidth / 2
	b := &core.Block{Width: sparseWidth, Ends: []int32{}}
	for _, random := range wordsOf(batch, 2) {
		b.Columns = append(b.Columns, random.Int32N(half), half+random.Int32N(half))
		b.Values = append(b.Values, 1, 0.5)
		b.Ends = append(b.Ends, int32(len(b.Values)))
	}
	return b
}

func priorBlock(batch *core.Batch) *core.Block {
	b := &core.Block{Width: types.Labels(), Prior: true}
	for _, random := range wordsOf(batch, 3) {
		b.Values = append(b.Values, noise(random, b.Width, 0.3)...)
	}
	return b
}

func noise(random *rand.Rand, n int, deviation float64) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(deviation * random.NormFloat64())
	}
	return values
}
