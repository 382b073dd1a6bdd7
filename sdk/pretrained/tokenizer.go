package pretrained

import (
	"strings"

	"github.com/evoke-nlp/evoke/sdk/bpe"
	"github.com/evoke-nlp/evoke/sdk/wordpiece"
)

// A Tokenizer splits words into a checkpoint's pieces. It is for one goroutine at a time.
type Tokenizer struct {
	// Start and End are the ids of the tokens around a sentence. All ids are below Size.
	Start, End, Unknown, Size int

	splitter interface {
		Pieces(word string) []int
		Piece(id int) string
	}
	cache map[string][]int
}

func newTokenizer(architecture string, files map[string][]byte) (*Tokenizer, error) {
	if architecture == roberta {
		t, err := bpe.New(files[wordpiece.JSONFile])
		if err != nil {
			return nil, err
		}
		return &Tokenizer{t.Start, t.End, t.Unknown, t.Size, t, map[string][]int{}}, nil
	}
	t, err := wordpiece.New(files)
	if err != nil {
		return nil, err
	}
	return &Tokenizer{t.Start, t.End, t.Unknown, t.Size, t, map[string][]int{}}, nil
}

// Pieces returns the ids of a word's pieces, at least one, which the caller must not change.
func (t *Tokenizer) Pieces(word string) []int {
	const mostCached = 200_000
	ids, ok := t.cache[word]
	if !ok {
		if len(t.cache) >= mostCached {
			clear(t.cache)
		}
		ids = t.splitter.Pieces(word)
		t.cache[strings.Clone(word)] = ids // so that it does not hold on to the word's document
	}
	return ids
}

// Spell returns a word's pieces for people to read.
func (t *Tokenizer) Spell(word string) (pieces []string) {
	for _, id := range t.Pieces(word) {
		pieces = append(pieces, t.splitter.Piece(id))
	}
	return pieces
}
