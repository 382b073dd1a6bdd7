// Package tokenizer splits words into an encoder's wordpieces, as Hugging Face's tokenizers do.
// It follows a checkpoint's tokenizer.json: a normaliser, a pre-tokenizer, a model (WordPiece,
// byte-level BPE or Unigram), and added tokens.
//
// WordPiece's matching and SentencePiece's trie are sugarme/tokenizer's. The rest is not, since its
// normalisers mishandle accents and spaces, its BPE breaks ties wrongly, and its Unigram favours long pieces.
package tokenizer

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A Tokenizer is for one goroutine at a time.
type Tokenizer struct {
	// Start and End are the ids of the tokens around a sequence. All ids are below Size.
	Start, End, Unknown, Size int
	// Mask hides a piece. It is Unknown in a vocabulary that has no such token.
	Mask int

	normalise   normaliser
	preTokenize preTokenizer
	model       model
	bert        *bertNormaliser // or nil
	// Added tokens are looked for in a word as it is written, or once it is normalised.
	written, normalised addedMatcher
	addedSpellings      map[int]string
	cache               map[string][]int
}

// A model splits the parts that the pre-tokenizer gives.
type model interface {
	// split appends the ids of a part's pieces.
	split(ids []int, part string) []int
	// spell returns a piece for people to read.
	spell(id int) string
}

// New makes a tokenizer from the contents of its files, by name. Added tokens that are not matched
// count only as entries of WordPiece's vocabulary, as special ones do.
func New(files map[string][]byte, matchAdded bool) (*Tokenizer, error) {
	d, err := describe(files)
	if err != nil {
		return nil, err
	}
	t := &Tokenizer{cache: map[string][]int{}, addedSpellings: map[int]string{}, bert: d.bert}
	if t.normalise, err = d.normaliser(); err != nil {
		return nil, fmt.Errorf("%s: %w", JSONFile, err)
	}
	if t.preTokenize, err = newPreTokenizer(d.preTokenizer); err != nil {
		return nil, fmt.Errorf("%s: %w", JSONFile, err)
	}
	for _, token := range d.added {
		if matchAdded && !token.Special {
			t.match(token)
		} else if _, listed := d.vocabulary[token.Content]; d.addsToVocabulary && (!listed || d.kind == wordPieceKind) {
			d.vocabulary[token.Content] = token.ID
		}
	}
	for _, id := range d.vocabulary {
		t.Size = max(t.Size, id+1)
	}
	for _, special := range []struct {
		id    *int
		names []string
	}{{&t.Start, d.start}, {&t.End, d.end}, {&t.Unknown, d.unknown}} {
		if *special.id, err = d.idOfAny(special.names); err != nil {
			return nil, err
		}
	}
	t.Mask, _ = d.idOfAny(append([]string{"[MASK]", "<mask>"}, d.unknown...))
	t.model, err = d.newModel(t.Unknown)
	return t, err
}

func (t *Tokenizer) match(token addedToken) {
	t.Size = max(t.Size, token.ID+1)
	t.addedSpellings[token.ID] = token.Content
	if token.Normalized {
		t.normalised.add(t.normalise(token.Content), token)
	} else {
		t.written.add(token.Content, token)
	}
}

// HasAddedTokens reports whether it matches any.
func (t *Tokenizer) HasAddedTokens() bool { return len(t.addedSpellings) > 0 }

// Config returns the keys of tokenizer_config.json that make Transformers normalise as this
// tokenizer does, or nil if it needs none.
func (t *Tokenizer) Config() map[string]any {
	if t.bert == nil {
		return nil
	}
	return map[string]any{
		"do_lower_case":          t.bert.Lowercase,
		"tokenize_chinese_chars": t.bert.Chinese,
		"strip_accents":          t.bert.Strip,
	}
}

// Encode returns the ids that Hugging Face's tokenizer gives a word that follows a space, which may be
// none. A word spelt like a special token is an ordinary word.
func (t *Tokenizer) Encode(word string) []int { return t.encode(word, true) }

func (t *Tokenizer) encode(word string, afterSpace bool) []int {
	split := func(text string) (ids []int) {
		for _, part := range t.preTokenize(text, afterSpace) {
			ids = t.model.split(ids, part)
		}
		return ids
	}
	return t.written.split(word, func(text string) []int { return t.normalised.split(t.normalise(text), split) })
}

// Pieces returns the ids that an encoder should read for a word, which the caller must not change.
// They are those of [Tokenizer.Encode], with two exceptions. A word that has none, such as a soft
// hyphen, gets the unknown piece. In a script without spaces, SentencePiece's mark of a space is left out.
func (t *Tokenizer) Pieces(word string) []int {
	const mostCached = 200_000
	ids, ok := t.cache[word]
	if ok {
		return ids
	}
	if len(t.cache) >= mostCached {
		clear(t.cache)
	}
	first, _ := utf8.DecodeRuneInString(word)
	ids = t.encode(word, !unicode.In(first, unspaced...))
	if len(ids) == 0 {
		ids = []int{t.Unknown}
	}
	t.cache[strings.Clone(word)] = ids // so that it does not hold on to the word's document
	return ids
}

// unspaced holds the scripts that are written without spaces, and their punctuation.
var unspaced = []*unicode.RangeTable{
	unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar,
	{R16: []unicode.Range16{{Lo: 0x3001, Hi: 0x303f, Stride: 1}, {Lo: 0xff01, Hi: 0xff64, Stride: 1}}},
}

// Spell returns a word's pieces for people to read.
func (t *Tokenizer) Spell(word string) (pieces []string) {
	for _, id := range t.Pieces(word) {
		pieces = append(pieces, cmp.Or(t.addedSpellings[id], t.model.spell(id)))
	}
	return pieces
}
