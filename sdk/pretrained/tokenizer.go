package pretrained

import (
	"cmp"
	"strings"

	"github.com/evoke-nlp/evoke/sdk/bpe"
	"github.com/evoke-nlp/evoke/sdk/wordpiece"
)

// A Tokenizer splits words into a checkpoint's pieces. It is for one goroutine at a time.
type Tokenizer struct {
	// Start and End are the ids of the tokens around a sentence. All ids are below Size.
	Start, End, Unknown, Size int

	splitter splitter
	// Added tokens are looked for in a word as it is written, or once it is normalised.
	written, normalised addedMatcher
	addedSpellings      map[int]string
	cache               map[string][]int
}

// A splitter is the tokenizer of one architecture, without its added tokens.
type splitter interface {
	Normalise(text string) string
	Split(normalised string) []int
	Piece(id int) string
}

// newTokenizer makes a tokenizer from the contents of its files. Added tokens that are not matched
// count only as entries of WordPiece's vocabulary, as special ones do.
func newTokenizer(architecture string, files map[string][]byte, matchAdded bool) (*Tokenizer, error) {
	added, err := readAddedTokens(files)
	if err != nil {
		return nil, err
	}
	var matched []addedToken
	unmatched := map[string]int{}
	for _, token := range added {
		if matchAdded && !token.Special {
			matched = append(matched, token)
		} else if files[wordpiece.JSONFile] != nil {
			unmatched[token.Content] = token.ID
		}
	}
	t, err := newBareTokenizer(architecture, files, unmatched)
	if err != nil {
		return nil, err
	}
	t.cache = map[string][]int{}
	t.addedSpellings = map[int]string{}
	for _, token := range matched {
		t.Size = max(t.Size, token.ID+1)
		t.addedSpellings[token.ID] = token.Content
		if token.Normalized {
			t.normalised.add(t.splitter.Normalise(token.Content), token)
		} else {
			t.written.add(token.Content, token)
		}
	}
	return t, nil
}

func newBareTokenizer(architecture string, files map[string][]byte, extra map[string]int) (*Tokenizer, error) {
	if architecture == roberta {
		s, err := bpe.New(files)
		if err != nil {
			return nil, err
		}
		return &Tokenizer{Start: s.Start, End: s.End, Unknown: s.Unknown, Size: s.Size, splitter: s}, nil
	}
	s, err := wordpiece.New(files, extra)
	if err != nil {
		return nil, err
	}
	return &Tokenizer{Start: s.Start, End: s.End, Unknown: s.Unknown, Size: s.Size, splitter: s}, nil
}

func (t *Tokenizer) hasAddedTokens() bool { return len(t.addedSpellings) > 0 }

// Pieces returns the ids of a word's pieces, at least one, which the caller must not change.
func (t *Tokenizer) Pieces(word string) []int {
	const mostCached = 200_000
	ids, ok := t.cache[word]
	if !ok {
		if len(t.cache) >= mostCached {
			clear(t.cache)
		}
		ids = t.split(word)
		t.cache[strings.Clone(word)] = ids // so that it does not hold on to the word's document
	}
	return ids
}

// split gives a word that would have no pieces, such as a soft hyphen, the unknown piece.
func (t *Tokenizer) split(word string) []int {
	ids := t.written.split(word, func(part string) []int {
		return t.normalised.split(t.splitter.Normalise(part), t.splitter.Split)
	})
	if len(ids) == 0 {
		return []int{t.Unknown}
	}
	return ids
}

// Spell returns a word's pieces for people to read.
func (t *Tokenizer) Spell(word string) (pieces []string) {
	for _, id := range t.Pieces(word) {
		pieces = append(pieces, cmp.Or(t.addedSpellings[id], t.splitter.Piece(id)))
	}
	return pieces
}
