// Package bpe splits words into RoBERTa's pieces, as Hugging Face's tokenizers do: by
// byte-pair encoding over bytes, with a space before each word.
//
// It does not use sugarme/tokenizer, whose encoding breaks ties between merges wrongly.
package bpe

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// The files of a tokenizer. It needs the first, or else the other two.
const (
	JSONFile       = "tokenizer.json"
	VocabularyFile = "vocab.json"
	MergesFile     = "merges.txt"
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
		letters[b] = b
		if b <= ' ' || b >= 0x7f && b <= 0xa0 || b == 0xad {
			letters[b] = next
			next++
		}
	}
	return letters
}()

// New makes a tokenizer from the contents of its files, by name.
func New(files map[string][]byte) (*Tokenizer, error) {
	vocabulary, merges, err := read(files)
	if err != nil {
		return nil, err
	}
	t := &Tokenizer{merges: map[[2]int]merge{}, pieces: map[int]string{}}
	var missing error
	id := func(piece string) int {
		id, ok := vocabulary[piece]
		if !ok {
			missing = fmt.Errorf("the vocabulary has no %q", piece)
		}
		return id
	}
	t.Start = id("<s>")
	t.End = id("</s>")
	t.Unknown = id("<unk>")
	for b, letter := range letters {
		t.bytes[b] = id(string(letter))
	}
	for piece, id := range vocabulary {
		t.pieces[id] = piece
		t.Size = max(t.Size, id+1)
	}
	for rank, pair := range merges {
		left, right, _ := strings.Cut(pair, " ")
		t.merges[[2]int{id(left), id(right)}] = merge{rank, id(left + right)}
	}
	return t, missing
}

// read returns the vocabulary, and the merges in order, each as "left right".
func read(files map[string][]byte) (vocabulary map[string]int, merges []string, err error) {
	if files[JSONFile] != nil {
		return readJSON(files[JSONFile])
	}
	if files[VocabularyFile] == nil || files[MergesFile] == nil {
		return nil, nil, fmt.Errorf("it has neither %s nor both %s and %s", JSONFile, VocabularyFile, MergesFile)
	}
	if err := json.Unmarshal(files[VocabularyFile], &vocabulary); err != nil {
		return nil, nil, fmt.Errorf("%s: %w", VocabularyFile, err)
	}
	for line := range strings.Lines(string(files[MergesFile])) {
		pair := strings.TrimRight(line, "\r\n")
		if pair != "" && !strings.HasPrefix(pair, "#version") {
			merges = append(merges, pair)
		}
	}
	return vocabulary, merges, nil
}

func readJSON(data []byte) (vocabulary map[string]int, merges []string, err error) {
	var d struct {
		Normalizer any
		Splitter   struct{ Type string } `json:"pre_tokenizer"`
		Model      struct {
			Vocab  map[string]int
			Merges []any // each "a b", or ["a", "b"]
		}
	}
	if err := json.Unmarshal(data, &d); err != nil || d.Splitter.Type != "ByteLevel" || d.Normalizer != nil {
		return nil, nil, errors.Join(fmt.Errorf("%s does not describe RoBERTa's byte-level tokenizer", JSONFile), err)
	}
	for _, written := range d.Model.Merges {
		if pair, ok := written.([]any); ok && len(pair) == 2 {
			written = fmt.Sprint(pair[0], " ", pair[1])
		}
		merges = append(merges, fmt.Sprint(written))
	}
	return d.Model.Vocab, merges, nil
}

const space = `\t-\r\x85\p{Z}`

// run is GPT-2's pattern, but for its look ahead after white space.
var run = regexp.MustCompile(`^(?:'(?:s|t|re|ve|m|ll|d)| ?\pL+| ?\pN+| ?[^` + space + `\pL\pN]+|[` + space + `]+)`)

// Normalise returns the text as it is, since RoBERTa has no normaliser.
func (*Tokenizer) Normalise(text string) string { return text }

// Split returns the ids of a word's pieces. A word spelt like a special token is an ordinary word.
func (t *Tokenizer) Split(word string) (ids []int) {
	for rest := " " + strings.TrimPrefix(word, " "); rest != ""; {
		end := len(run.FindString(rest))
		last, size := utf8.DecodeLastRuneInString(rest[:end])
		if unicode.IsSpace(last) && size < end && end < len(rest) {
			end -= size // which goes with what follows
		}
		ids = t.merge(ids, rest[:end])
		rest = rest[end:]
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
