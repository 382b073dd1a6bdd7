// Package segment splits documents into sentences and words, keeping their offsets.
package segment

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/evoke-nlp/evoke/core"
)

// MaxWords is the most words in a sentence. A longer run with no sentence end in it
// becomes several sentences, so that memory does not depend on punctuation.
const MaxWords = 2048

// Sentences returns a document's sentences: its own if it has Words, else those that
// its text is split into. A document with no words has no sentences.
func Sentences(d core.Document) []core.Sentence {
	groups := d.Words
	if groups == nil {
		groups = split([]rune(d.Text))
	}
	// The words share the text's memory. at is the byte offset of character number reached.
	at, reached := 0, 0
	seek := func(to int) int {
		if to < reached {
			at, reached = 0, 0
		}
		for ; reached < to; reached++ {
			_, size := utf8.DecodeRuneInString(d.Text[at:])
			at += size
		}
		return at
	}
	var sentences []core.Sentence
	for _, group := range groups {
		for spans := range slices.Chunk(group, MaxWords) {
			tokens := make([]core.Token, len(spans))
			for i, s := range spans {
				tokens[i] = core.Token{Text: d.Text[seek(s.Start):seek(s.End)], Span: s}
			}
			sentences = append(sentences, core.Sentence{Tokens: tokens})
		}
	}
	return sentences
}

// Words returns the spans of the words of each of the [Sentences].
func Words(d core.Document) [][]core.Span {
	words := [][]core.Span{}
	for _, s := range Sentences(d) {
		spans := make([]core.Span, len(s.Tokens))
		for i, t := range s.Tokens {
			spans[i] = t.Span
		}
		words = append(words, spans)
	}
	return words
}

const (
	stops     = ".!?…؟।۔"
	wideStops = "。！？" // need no space after them
	closers   = `"')]}’”»›」』）】`
	openers   = `"'([{‘“«‹¿¡` + "`"
)

// split ends a sentence at a blank line, and at a stop, with any closing quotes and
// brackets, that is followed by white space and the start of another sentence.
func split(text []rune) [][]core.Span {
	spans := words(text)
	is := func(i int, set string) bool { return strings.ContainsRune(set, text[spans[i].Start]) }
	var sentences [][]core.Span
	start, stop := 0, -1 // stop is the last word that is a stop, if only closers follow it
	for i := 0; i+1 < len(spans); i++ {
		if is(i, stops+wideStops) {
			stop = i
		} else if !is(i, closers) {
			stop = -1
		}
		gap := text[spans[i].End:spans[i+1].Start]
		ends := hasBlankLine(gap)
		switch {
		case ends || stop < 0:
		case is(stop, wideStops):
			ends = len(gap) > 0 || !is(i+1, closers+wideStops)
		case len(gap) > 0:
			next := i + 1
			for next < min(i+4, len(spans)-1) && is(next, openers) {
				next++
			}
			ends = opens(text[spans[next].Start], gap) && (stop < i || !abbreviates(text, spans, stop, next))
		}
		if ends {
			sentences = append(sentences, spans[start:i+1])
			start, stop = i+1, -1
		}
	}
	if start < len(spans) {
		sentences = append(sentences, spans[start:])
	}
	return sentences
}

func hasBlankLine(gap []rune) bool {
	lines := 0
	for i, r := range gap {
		if r == '\n' || r == '\r' && (i+1 == len(gap) || gap[i+1] != '\n') {
			lines++
		}
	}
	return lines >= 2 || slices.Contains(gap, '\u2029') || slices.Contains(gap, '\f')
}

// opens reports whether a sentence can start with r, after a stop and this gap.
func opens(r rune, gap []rune) bool {
	return slices.Contains(gap, '\n') || unicode.IsLetter(r) && !unicode.IsLower(r) || unicode.IsDigit(r)
}

// abbreviates reports whether the stop is the dot of an abbreviation, and no more.
func abbreviates(text []rune, spans []core.Span, stop, next int) bool {
	word := func(i int) string { return string(text[spans[i].Start:spans[i].End]) }
	if stop == 0 || word(stop) != "." || spans[stop-1].End != spans[stop].Start {
		return false
	}
	before := word(stop - 1)
	if titles[before] {
		return true
	}
	initial := spans[stop-1].End-spans[stop-1].Start == 1 && unicode.IsLetter(text[spans[stop-1].Start])
	if !initial && !abbreviations[strings.ToLower(before)] {
		return false
	}
	return !starters[word(next)] // "in the U.S. The" ends a sentence; "the U.S. Army" does not
}

var (
	// A title never ends a sentence.
	titles = set(`Mr Mrs Ms Messrs Dr Prof Gen Col Lt Maj Capt Sgt Cpl Adm Cmdr Gov Sen Sens Rep Reps Rev Hon Pres Mt vs cf`)
	// An abbreviation ends one only before a starter.
	abbreviations = set(`jan feb mar apr jun jul aug sep sept oct nov dec inc corp co ltd bros jr sr st ave blvd ft
		etc al approx dept no nos fig figs eq ref vol pp calif fla conn`)
	starters = set(`The This That These Those There It Its He His She Her We Our They Their You But And However
		In On At As If When While After Before Then Yet Mr Mrs Ms`)
)

func set(words string) map[string]bool {
	m := map[string]bool{}
	for _, w := range strings.Fields(words) {
		m[w] = true
	}
	return m
}
