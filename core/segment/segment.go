// Package segment splits documents into sentences and tokens, keeping their offsets.
//
// Raw text goes through four stages, each of them lazy. Its layout gives passages of
// running text, a scanner finds their tokens, a splitter groups those into sentences,
// and a model's [Conventions] join and cut them as its training corpus did.
package segment

import (
	"iter"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// MaxWords is the most words in a sentence. A longer run with no sentence end in it
// becomes several sentences, so that memory does not depend on punctuation.
const MaxWords = 2048

// Sentences returns a document's sentences: its own if it has Words, else those that
// its text is split into. A document with no words has no sentences.
//
// A token's Span is its place in the document. Its Text is its plain form, which has no
// markup, ligatures, full-width letters or hyphen at a line's end.
func Sentences(d core.Document) []core.Sentence {
	var none *Conventions
	return none.Sentences(d)
}

// Words returns the spans of the words of each of the [Sentences].
func Words(d core.Document) [][]core.Span {
	var none *Conventions
	return none.Words(d)
}

// Sentences is like the function [Sentences], but splits raw text by the conventions.
func (c *Conventions) Sentences(d core.Document) []core.Sentence {
	return slices.Collect(c.All(d))
}

// Words returns the spans of the words of each of [Conventions.Sentences].
func (c *Conventions) Words(d core.Document) [][]core.Span {
	words := [][]core.Span{}
	for s := range c.All(d) {
		spans := make([]core.Span, len(s.Tokens))
		for i, t := range s.Tokens {
			spans[i] = t.Span
		}
		words = append(words, spans)
	}
	return words
}

// All yields [Conventions.Sentences] one by one, and holds no more than one at a time.
func (c *Conventions) All(d core.Document) iter.Seq[core.Sentence] {
	if d.Words != nil {
		return givenSentences(d)
	}
	return func(yield func(core.Sentence) bool) {
		file := cursor{text: d.Text}
		split := splitter{conventions: c, byLine: d.Layout == core.Lines}
		for p := range passages(d) {
			for lexemes := range split.sentences(p.text) {
				for some := range slices.Chunk(lexemes, MaxWords) {
					if !yield(p.sentence(some, &file)) {
						return
					}
				}
			}
		}
	}
}

// givenSentences yields the sentences of a document that has Words.
func givenSentences(d core.Document) iter.Seq[core.Sentence] {
	return func(yield func(core.Sentence) bool) {
		file := cursor{text: d.Text}
		for _, sentence := range d.Words {
			for spans := range slices.Chunk(sentence, MaxWords) {
				tokens := make([]core.Token, len(spans))
				for i, span := range spans {
					tokens[i] = core.Token{Text: plainWord(file.slice(span), d.Layout), Span: span}
				}
				if !yield(core.Sentence{Tokens: tokens}) {
					return
				}
			}
		}
	}
}
