package tokenizer

import (
	"cmp"

	sugarme "github.com/sugarme/tokenizer/model"
	"github.com/sugarme/tokenizer/model/wordpiece"
)

// wordPiece takes the longest piece that fits, from left to right.
type wordPiece struct{ wordpiece.WordPiece }

func newWordPiece(d *description, unknown int) wordPiece {
	builder := wordpiece.NewWordPieceBuilder().
		Vocab(new(sugarme.Vocab(d.vocabulary))).
		ContinuingSubwordPrefix(cmp.Or(d.model.Get("continuing_subword_prefix").Str, "##")).
		MaxInputCharsPerWord(cmp.Or(int(d.model.Get("max_input_chars_per_word").Int()), 100))
	for piece, id := range d.vocabulary {
		if id == unknown {
			builder = builder.UnkToken(piece)
		}
	}
	return wordPiece{builder.Build()}
}

func (w wordPiece) split(ids []int, part string) []int {
	pieces, _ := w.Tokenize(part) // fails only if the vocabulary has no unknown piece
	for _, piece := range pieces {
		ids = append(ids, piece.Id)
	}
	return ids
}

func (w wordPiece) spell(id int) string {
	piece, _ := w.IdToToken(id)
	return piece
}
