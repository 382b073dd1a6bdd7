package learn

import "slices"

// A packing orders a batch's words as PyTorch's PackedSequence does: the first word of every
// sentence, then the second of those that have one, and so on, with the longest sentence first.
type packing struct {
	words  []int // the word at each place
	places []int // the place of each word
	sizes  []int // how many sentences have a word at each step
}

func pack(lengths []int) packing {
	type extent struct{ first, length int }
	var extents []extent
	words := 0
	for _, length := range lengths {
		extents = append(extents, extent{words, length})
		words += length
	}
	slices.SortStableFunc(extents, func(a, b extent) int { return b.length - a.length })
	p := packing{places: make([]int, words), sizes: make([]int, extents[0].length)}
	for step := range p.sizes {
		for _, e := range extents {
			if e.length <= step {
				break
			}
			p.places[e.first+step] = len(p.words)
			p.words = append(p.words, e.first+step)
			p.sizes[step]++
		}
	}
	return p
}
