package encoder

import (
	"slices"
	"strings"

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
	// segments is nil, or has 0 for each id of a query and 1 for the others.
	segments []int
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
	// Query holds ids that stand before the text in each window, as a first segment. See [QueryOf].
	Query []int
	// Masked, unless nil, says whether to hide the word at a place in its sentence.
	Masked func(word int) bool
}

// QueryOf returns the ids of a question, with the token that ends it. It returns nil for no words.
func QueryOf(t *tokenizer.Tokenizer, question string) (ids []int) {
	for word := range strings.FieldsSeq(question) {
		ids = append(ids, t.Pieces(word)...)
	}
	if ids == nil {
		return nil
	}
	return append(ids, t.End)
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
			for word, token := range s.Tokens {
				ids := w.Tokenizer.Pieces(token.Text)
				if w.Masked != nil && w.Masked(word) {
					ids = slices.Repeat([]int{w.Tokenizer.Mask}, len(ids))
				}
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
	before := 1 + len(w.Query)
	room := w.Size - before - 1
	if w.NoEnd {
		room++
	}
	for start, taken := 0, 0; taken < len(pieces); {
		end := min(start+room, len(pieces))
		first := len(in.ids)
		in.ids = append(in.ids, w.Tokenizer.Start)
		in.ids = append(in.ids, w.Query...)
		in.ids = append(in.ids, pieces[start:end]...)
		if !w.NoEnd {
			in.ids = append(in.ids, w.Tokenizer.End)
		}
		in.windowLengths = append(in.windowLengths, len(in.ids)-first)
		for position := range len(in.ids) - first {
			in.positions = append(in.positions, position)
			if w.Query != nil {
				in.segments = append(in.segments, min(position/before, 1))
			}
		}
		next := min(start+room/2, len(pieces)-room)
		until := end
		if end < len(pieces) {
			until = (next + end) / 2
		}
		for ; taken < until; taken++ {
			in.rows = append(in.rows, first+before+taken-start)
		}
		start = next
	}
}
