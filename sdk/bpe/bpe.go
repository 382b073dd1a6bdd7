// Package bpe splits words into RoBERTa's pieces, as Hugging Face's tokenizers do: by
// byte-pair encoding over bytes, with a space before each word.
//
// It does not use sugarme/tokenizer, whose encoding breaks ties between merges wrongly.
package bpe

import (
	"container/heap"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Tokenizer holds a vocabulary and its merges.
type Tokenizer struct {
	// Start, End and Unknown are the ids of <s>, </s> and <unk>. All ids are below Size.
	Start, End, Unknown, Size int

	bytes  [256]int // the id of each
	merges map[[2]int]merge
	pieces map[int]string
}

type merge struct{ rank, id int }

// letters gives each byte the printable character that stands for it in the vocabulary.
var letters = func() (letters [256]rune) {
	next := rune(256)
	for b := range rune(256) {
		if letters[b] = b; b <= ' ' || b >= 0x7f && b <= 0xa0 || b == 0xad {
			letters[b], next = next, next+1
		}
	}
	return letters
}()

// New makes a tokenizer from the contents of tokenizer.json.
func New(data []byte) (*Tokenizer, error) {
	var d struct {
		Normalizer any
		Splitter   struct{ Type string } `json:"pre_tokenizer"`
		Model      struct {
			Vocab  map[string]int
			Merges []any // each "a b", or ["a", "b"]
		}
	}
	if err := json.Unmarshal(data, &d); err != nil || d.Splitter.Type != "ByteLevel" || d.Normalizer != nil {
		return nil, errors.Join(errors.New("it has no tokenizer.json that describes RoBERTa's byte-level tokenizer"), err)
	}
	t := &Tokenizer{merges: map[[2]int]merge{}, pieces: map[int]string{}}
	var missing error
	id := func(piece string) int {
		id, ok := d.Model.Vocab[piece]
		if !ok {
			missing = fmt.Errorf("the vocabulary has no %q", piece)
		}
		return id
	}
	t.Start, t.End, t.Unknown = id("<s>"), id("</s>"), id("<unk>")
	for b, letter := range letters {
		t.bytes[b] = id(string(letter))
	}
	for piece, id := range d.Model.Vocab {
		t.pieces[id], t.Size = piece, max(t.Size, id+1)
	}
	for rank, written := range d.Model.Merges {
		if pair, ok := written.([]any); ok && len(pair) == 2 {
			written = fmt.Sprint(pair[0], " ", pair[1])
		}
		left, right, _ := strings.Cut(fmt.Sprint(written), " ")
		t.merges[[2]int{id(left), id(right)}] = merge{rank, id(left + right)}
	}
	return t, missing
}

const space = `\t-\r\x85\p{Z}`

// run is GPT-2's pattern, but for its look ahead after white space.
var run = regexp.MustCompile(`^(?:'(?:s|t|re|ve|m|ll|d)| ?\pL+| ?\pN+| ?[^` + space + `\pL\pN]+|[` + space + `]+)`)

// Pieces returns the ids of a word's pieces. A word spelt like a special token is an ordinary word.
func (t *Tokenizer) Pieces(word string) (ids []int) {
	for rest := " " + strings.TrimPrefix(word, " "); rest != ""; {
		end := len(run.FindString(rest))
		if last, size := utf8.DecodeLastRuneInString(rest[:end]); unicode.IsSpace(last) && size < end && end < len(rest) {
			end -= size // which goes with what follows
		}
		ids, rest = t.merge(ids, rest[:end]), rest[end:]
	}
	return ids
}

// Piece spells a piece. A part of a character is U+FFFD.
func (t *Tokenizer) Piece(id int) string {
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

// A candidate is a merge of the symbol at a place with the next.
type candidate struct {
	merge
	at int
}

// candidates is a heap, with the earliest merge first, and of those the leftmost.
type candidates []candidate

func (c candidates) Len() int      { return len(c) }
func (c candidates) Swap(i, j int) { c[i], c[j] = c[j], c[i] }
func (c *candidates) Push(x any)   { *c = append(*c, x.(candidate)) }

func (c candidates) Less(i, j int) bool {
	return c[i].rank < c[j].rank || c[i].rank == c[j].rank && c[i].at < c[j].at
}

func (c *candidates) Pop() (last any) {
	last, *c = (*c)[len(*c)-1], (*c)[:len(*c)-1]
	return last
}

// merge appends the pieces of a run to ids.
func (t *Tokenizer) merge(ids []int, run string) []int {
	type symbol struct{ id, before, after int } // one that has been merged away has the id -1
	symbols := make([]symbol, len(run))
	for i := range symbols {
		symbols[i] = symbol{t.bytes[run[i]], i - 1, i + 1}
	}
	mergeAt := func(at int) (m merge, ok bool) {
		if at >= 0 && symbols[at].after < len(symbols) {
			m, ok = t.merges[[2]int{symbols[at].id, symbols[symbols[at].after].id}]
		}
		return m, ok
	}
	var queue candidates
	consider := func(at int) {
		if m, ok := mergeAt(at); ok {
			heap.Push(&queue, candidate{m, at})
		}
	}
	for at := range symbols {
		consider(at)
	}
	for len(queue) > 0 {
		c := heap.Pop(&queue).(candidate)
		if m, ok := mergeAt(c.at); !ok || m != c.merge { // one of the two has changed since
			continue
		}
		s, gone := &symbols[c.at], &symbols[symbols[c.at].after]
		if s.id, s.after, gone.id = c.id, gone.after, -1; s.after < len(symbols) {
			symbols[s.after].before = c.at
		}
		consider(s.before)
		consider(c.at)
	}
	for at := 0; at < len(symbols); at = symbols[at].after {
		ids = append(ids, symbols[at].id)
	}
	return ids
}
