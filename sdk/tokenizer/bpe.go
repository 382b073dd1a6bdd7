package tokenizer

import (
	"fmt"
	"strings"
)

// bpe is byte-pair encoding over bytes, as in GPT-2 and RoBERTa.
type bpe struct {
	bytes  [256]int // the id of each
	merges map[[2]int]merge
	pieces map[int]string
}

type merge struct{ rank, id int }

// letters gives each byte the printable character that stands for it in the vocabulary.
var letters = func() (letters [256]rune) {
	next := rune(256)
	for b := range rune(256) {
		letters[b] = b
		if b <= ' ' || b >= 0x7f && b <= 0xa0 || b == 0xad {
			letters[b] = next
			next++
		}
	}
	return letters
}()

func newBPE(d *description) (*bpe, error) {
	t := &bpe{merges: map[[2]int]merge{}, pieces: map[int]string{}}
	var missing error
	id := func(piece string) int {
		id, ok := d.vocabulary[piece]
		if !ok {
			missing = fmt.Errorf("the vocabulary has no %q", piece)
		}
		return id
	}
	for b, letter := range letters {
		if inUTF8 := b != 0xc0 && b != 0xc1 && b < 0xf5; inUTF8 {
			t.bytes[b] = id(string(letter))
		}
	}
	for piece, id := range d.vocabulary {
		t.pieces[id] = piece
	}
	for rank, pair := range d.merges {
		left, right, _ := strings.Cut(pair, " ")
		t.merges[[2]int{id(left), id(right)}] = merge{rank, id(left + right)}
	}
	return t, missing
}

// spell gives U+FFFD for a part of a character.
func (t *bpe) spell(id int) string {
	var text []byte
	for _, letter := range t.pieces[id] {
		for b := range letters {
			if letters[b] == letter {
				text = append(text, byte(b))
			}
		}
	}
	return strings.ToValidUTF8(strings.ReplaceAll(string(text), " ", "␣"), "\uFFFD")
}
