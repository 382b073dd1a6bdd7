package label

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
)

// oneAsideIn is how many sentences there are for each that is kept aside, to score the models on.
const oneAsideIn = 5

// A sentence is one of the texts', as a document of its own.
type sentence struct {
	core.Document
	// key is a hash of the text. It names the sentence, and puts it in a random order.
	key    uint64
	tokens []core.Token
	// source is the id of its document, and start its offset there.
	source        string
	start         int
	before, after string

	answered  bool
	listed    []core.Trigger // by the word list
	predicted []core.Trigger // by the latest model
	scanned   bool           // whether that model has read it
	cues      []cue
}

func (s *sentence) isAside() bool { return s.key%oneAsideIn == 0 }

func (s *sentence) suggestions() []core.Trigger {
	if s.scanned {
		return s.predicted
	}
	return s.listed
}

// record returns the sentence as it is stored, unlabelled.
func (s *sentence) record() core.Document {
	d := s.Document
	d.Unlabelled = true
	source, _ := json.Marshal(s.source) // a string always has a JSON form
	d.Extra = map[string]json.RawMessage{"document": source, "offset": fmt.Append(nil, s.start)}
	return d
}

// keyOf is the same for texts that differ only in their white space, so that nobody is asked twice.
func keyOf(text string, seed uint64) uint64 {
	hash := sha256.Sum256(fmt.Append(nil, seed, " ", strings.Join(strings.Fields(text), " ")))
	return binary.BigEndian.Uint64(hash[:])
}

// poolOf returns the documents' distinct sentences, in the order of their keys.
func poolOf(docs []core.Document, seed uint64) []*sentence {
	var pool []*sentence
	for _, d := range docs {
		pool = append(pool, sentencesOf(d, seed)...)
	}
	slices.SortStableFunc(pool, func(a, b *sentence) int { return cmp.Compare(a.key, b.key) })
	return slices.CompactFunc(pool, func(a, b *sentence) bool { return a.key == b.key })
}

func sentencesOf(d core.Document, seed uint64) (all []*sentence) {
	text := core.NewTextIndex(d.Text)
	for i, split := range segment.Sentences(d) {
		s := &sentence{tokens: split.Tokens, source: d.ID, start: split.Tokens[0].Start}
		s.ID = fmt.Sprintf("%s#%d", d.ID, i+1)
		s.Text = text.Slice(s.start, s.tokens[len(s.tokens)-1].End)
		s.Layout = d.Layout
		s.key = keyOf(s.Text, seed)
		for k, token := range s.tokens {
			s.tokens[k].Span = core.Span{Start: token.Start - s.start, End: token.End - s.start}
		}
		if d.Words != nil || d.Layout != core.Prose { // the sentence alone might be split otherwise
			s.Words = [][]core.Span{spansOf(s.tokens)}
		}
		if i > 0 {
			s.before, all[i-1].after = all[i-1].Text, s.Text
		}
		all = append(all, s)
	}
	return all
}

func spansOf(tokens []core.Token) []core.Span {
	spans := make([]core.Span, len(tokens))
	for i, token := range tokens {
		spans[i] = token.Span
	}
	return spans
}

func documentsOf(sentences []*sentence) []core.Document {
	docs := make([]core.Document, len(sentences))
	for i, s := range sentences {
		docs[i] = s.Document
	}
	return docs
}
