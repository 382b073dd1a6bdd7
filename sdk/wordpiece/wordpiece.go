// Package wordpiece splits words into BERT's pieces, as Hugging Face's tokenizers do.
//
// The matching of pieces is that of sugarme/tokenizer. The normaliser is Evoke's own,
// since sugarme's mishandles accents, no-break spaces and byte-order marks.
package wordpiece

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/sugarme/tokenizer/model"
	"github.com/sugarme/tokenizer/model/wordpiece"
)

// The files of a tokenizer. It needs one of the first two.
const (
	JSONFile       = "tokenizer.json"
	VocabularyFile = "vocab.txt"
	ConfigFile     = "tokenizer_config.json"
)

// A Tokenizer is for one goroutine at a time.
type Tokenizer struct {
	// Start, End and Unknown are the ids of [CLS], [SEP] and [UNK]. All ids are below Size.
	Start, End, Unknown, Size int

	normaliser normaliser
	pieces     wordpiece.WordPiece
}

// description is the part of tokenizer.json that matters.
type description struct {
	Normalizer normaliser `json:"normalizer"`
	Model      struct {
		Vocabulary model.Vocab `json:"vocab"`
		Unknown    string      `json:"unk_token"`
		Prefix     string      `json:"continuing_subword_prefix"`
		Longest    int         `json:"max_input_chars_per_word"`
	} `json:"model"`
}

// New makes a tokenizer from the contents of its files, by name. The extra pieces, with their ids,
// join the vocabulary.
func New(files map[string][]byte, extra map[string]int) (*Tokenizer, error) {
	d, err := describe(files)
	if err != nil {
		return nil, err
	}
	vocabulary := d.Model.Vocabulary
	maps.Copy(vocabulary, extra)
	t := &Tokenizer{normaliser: d.Normalizer}
	unknown := cmp.Or(d.Model.Unknown, "[UNK]")
	for piece, id := range map[string]*int{"[CLS]": &t.Start, "[SEP]": &t.End, unknown: &t.Unknown} {
		found, ok := vocabulary[piece]
		if !ok {
			return nil, fmt.Errorf("the vocabulary has no %s", piece)
		}
		*id = found
	}
	for _, id := range vocabulary {
		t.Size = max(t.Size, id+1)
	}
	t.pieces = wordpiece.NewWordPieceBuilder().
		Vocab(&vocabulary).
		UnkToken(unknown).
		ContinuingSubwordPrefix(cmp.Or(d.Model.Prefix, "##")).
		MaxInputCharsPerWord(cmp.Or(d.Model.Longest, 100)).
		Build()
	return t, nil
}

func describe(files map[string][]byte) (*description, error) {
	d := &description{Normalizer: normaliser{Clean: true, Chinese: true, Lowercase: true}}
	switch {
	case files[JSONFile] != nil:
		err := json.Unmarshal(files[JSONFile], d)
		if err != nil || d.Normalizer.Type != "BertNormalizer" || d.Model.Prefix == "" || d.Model.Vocabulary == nil {
			return nil, errors.Join(fmt.Errorf("%s does not describe BERT's WordPiece tokenizer", JSONFile), err)
		}
	case files[VocabularyFile] != nil:
		d.Model.Vocabulary = model.Vocab{}
		for id, piece := range strings.Split(strings.TrimRight(string(files[VocabularyFile]), "\r\n"), "\n") {
			d.Model.Vocabulary[strings.TrimSuffix(piece, "\r")] = id
		}
	default:
		return nil, fmt.Errorf("it has neither %s nor %s", JSONFile, VocabularyFile)
	}
	if files[ConfigFile] == nil {
		if files[JSONFile] == nil { // nothing says whether it is cased, but its vocabulary shows
			_, cased := d.Model.Vocabulary["A"]
			d.Normalizer.Lowercase = !cased
		}
		return d, nil
	}
	config := struct { // which overrides tokenizer.json
		Lowercase *bool  `json:"do_lower_case"`
		Chinese   *bool  `json:"tokenize_chinese_chars"`
		Strip     **bool `json:"strip_accents"`
	}{&d.Normalizer.Lowercase, &d.Normalizer.Chinese, &d.Normalizer.Strip}
	if err := json.Unmarshal(files[ConfigFile], &config); err != nil {
		return nil, fmt.Errorf("%s: %w", ConfigFile, err)
	}
	return d, nil
}

// Config returns the keys of tokenizer_config.json that make Transformers normalise as this tokenizer does.
func (t *Tokenizer) Config() map[string]any {
	return map[string]any{
		"do_lower_case":          t.normaliser.Lowercase,
		"tokenize_chinese_chars": t.normaliser.Chinese,
		"strip_accents":          t.normaliser.Strip,
	}
}

// Normalise cleans a text and, if the vocabulary is uncased, takes away its capitals and accents.
func (t *Tokenizer) Normalise(text string) string { return t.normaliser.apply(text) }

// Split returns the ids of a normalised word's pieces, which may be none. A word spelt like a
// special token is an ordinary word.
func (t *Tokenizer) Split(word string) (ids []int) {
	for _, part := range splitPunctuation(word) {
		pieces, _ := t.pieces.Tokenize(part) // fails only if the vocabulary has no unknown piece
		for _, piece := range pieces {
			ids = append(ids, piece.Id)
		}
	}
	return ids
}

// Piece spells a piece as the vocabulary does.
func (t *Tokenizer) Piece(id int) string {
	piece, _ := t.pieces.IdToToken(id)
	return piece
}
