package encoder

import (
	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/tokenizer"
)

// An Input is a batch as an encoder reads it: windows one after another, unpadded.
type Input struct {
	// WordPieces counts the wordpieces of each word, and SentencePieces those of each sentence.
	WordPieces     []int32
	SentencePieces []int

	ids, positions []int
	windowLengths  []int
	// rows gives, for each wordpiece of each word, the place in ids that stands for it.
	rows []int
}

// Windows says how text is cut for an encoder.
type Windows struct {
	Tokenizer *tokenizer.Tokenizer
	// Size is the most wordpieces in a window, with the tokens around them.
	Size int
	// NoEnd leaves out the token at a window's end, such as [SEP].
	NoEnd bool
}

// Cut gives each passage, which is some sentences that are read together, a window of its own. A passage
// that is too long gets several that overlap by half, and a wordpiece is taken from the one in which
// it is nearest the middle.
func (w Windows) Cut(passages [][]core.Sentence) *Input {
	in := &Input{}
	var pieces []int
	for _, passage := range passages {
		pieces = pieces[:0]
		for _, s := range passage {
			before := len(pieces)
			for _, token := range s.Tokens {
				ids := w.Tokenizer.Pieces(token.Text)
				pieces = append(pieces, ids...)
				in.WordPieces = append(in.WordPieces, int32(len(ids)))
			}
			in.SentencePieces = append(in.SentencePieces, len(pieces)-before)
		}
		w.add(in, pieces)
	}
	return in
}

func (w Windows) add(in *Input, pieces []int) {
	room := w.Size - 2
	if w.NoEnd {
		room++
	}
	for start, taken := 0, 0; taken < len(pieces); {
		end := min(start+room, len(pieces))
		first := len(in.ids)
		in.ids = append(append(in.ids, w.Tokenizer.Start), pieces[start:end]...)
		if !w.NoEnd {
			in.ids = append(in.ids, w.Tokenizer.End)
		}
		in.windowLengths = append(in.windowLengths, len(in.ids)-first)
		for position := range len(in.ids) - first {
			in.positions = append(in.positions, position)
		}
		next := min(start+room/2, len(pieces)-room)
		until := end
		if end < len(pieces) {
			until = (next + end) / 2
		}
		for ; taken < until; taken++ {
			in.rows = append(in.rows, first+1+taken-start)
		}
		start = next
	}
}
