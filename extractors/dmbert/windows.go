package dmbert

import (
	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/pretrained"
)

// An input is a batch as the encoder reads it: windows one after another, unpadded.
type input struct {
	ids, positions []int
	windowLengths  []int
	// rows gives, for each piece of each word, the place in ids that stands for it.
	rows            []int
	wordPieces      []int32
	sentenceLengths []int // in pieces
}

// cutWindows gives each sentence one window or, if it is longer than size, several
// that overlap by half. A piece is taken from the window in which it is nearest the middle.
func cutWindows(batch *core.Batch, tokenizer *pretrained.Tokenizer, size int, separator bool) *input {
	in := &input{}
	room := size - 1
	if separator {
		room--
	}
	for _, s := range batch.Sentences {
		var pieces []int
		for _, token := range s.Tokens {
			ids := tokenizer.Pieces(token.Text)
			pieces, in.wordPieces = append(pieces, ids...), append(in.wordPieces, int32(len(ids)))
		}
		in.sentenceLengths = append(in.sentenceLengths, len(pieces))
		for start, taken := 0, 0; taken < len(pieces); {
			end, first := min(start+room, len(pieces)), len(in.ids)
			in.ids = append(append(in.ids, tokenizer.Start), pieces[start:end]...)
			if separator {
				in.ids = append(in.ids, tokenizer.End)
			}
			in.windowLengths = append(in.windowLengths, len(in.ids)-first)
			for position := range len(in.ids) - first {
				in.positions = append(in.positions, position)
			}
			next, until := min(start+room/2, len(pieces)-room), end
			if end < len(pieces) {
				until = (next + end) / 2
			}
			for ; taken < until; taken++ {
				in.rows = append(in.rows, first+1+taken-start)
			}
			start = next
		}
	}
	return in
}
