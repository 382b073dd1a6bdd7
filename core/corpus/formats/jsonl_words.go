package formats

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

const (
	// wordsKey holds each sentence's words as [start, end] pairs. They are most of a line
	// that has them, and encoding/json would take longer over them than a CRF takes to tag.
	wordsKey = "word_offsets"
	// partialKey says that the words leave some of the text out on purpose.
	partialKey = "partial_words"
)

// takeWords gives a document the words of its record, which must cover its text.
func takeWords(rec scan.Record, d *core.Document) error {
	var partial bool
	if err := rec.Take(partialKey, &partial); err != nil {
		return err
	}
	offsets := rec.Remove(wordsKey).Raw
	if offsets == "" || offsets == "null" {
		return nil
	}
	text := core.NewTextIndex(d.Text)
	words, err := parseWords(offsets, text.Len())
	if err != nil {
		return rec.Faultf("%q: %v", wordsKey, err)
	}
	if len(words) == 0 && !partial { // as a data frame writes a missing list
		return nil
	}
	d.Words = words
	if partial {
		return nil
	}
	if missed := uncovered(text, words); missed != "" {
		return rec.Faultf("no word of %q covers the text %.60q, so it would not be read; add its words, "+
			"remove %[1]q, or add %[3]q: true if that is meant", wordsKey, missed, partialKey)
	}
	return nil
}

// uncovered returns the first stretch between words that has letters or digits outside markup, or "".
func uncovered(text core.TextIndex, sentences [][]core.Span) string {
	between := func(start, end int) string {
		gap := text.Slice(start, max(start, end))
		if scan.IsBlank(gap) {
			return ""
		}
		plain := entityEnd.ReplaceAllString(markup.ReplaceAllString(gap, ""), "")
		if !strings.ContainsFunc(plain, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
			return ""
		}
		return strings.TrimSpace(gap)
	}
	reached := 0
	for _, words := range sentences {
		for _, word := range words {
			if word.Start > reached {
				if missed := between(reached, word.Start); missed != "" {
					return missed
				}
			}
			reached = word.End
		}
	}
	return between(reached, text.Len())
}

// parseWords reads valid JSON as the words of a text of so many characters.
func parseWords(raw string, length int) ([][]core.Span, error) {
	sentences := [][]core.Span{}
	var words []core.Span
	var numbers []int
	depth, reached := 0, 0
	for i := 0; i < len(raw); i++ {
		switch c := raw[i]; {
		case c == '[' && depth < 3:
			depth++
		case c == ']' && depth == 3:
			if len(numbers) != 2 || numbers[0] < reached || numbers[0] >= numbers[1] || numbers[1] > length {
				return nil, fmt.Errorf("%v is not a [start, end] in the text, after the word before it",
					numbers[:min(len(numbers), 4)])
			}
			reached = numbers[1]
			words = append(words, core.Span{Start: numbers[0], End: reached})
			numbers = numbers[:0]
			depth--
		case c == ']':
			if len(words) > 0 {
				sentences = append(sentences, words)
			}
			words = nil
			depth--
		case isDigit(c) && depth == 3:
			n := int(c - '0')
			for ; isDigit(raw[i+1]); i++ {
				n = min(10*n+int(raw[i+1]-'0'), scan.MaxBytes+1)
			}
			numbers = append(numbers, n)
		case c != ',' && c > ' ':
			return nil, errors.New("want a list of sentences, each a list of [start, end] in whole numbers")
		}
	}
	return sentences, nil
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func writeWords(line object, d core.Document) {
	if d.Words == nil {
		return
	}
	var sentence []byte
	line.list(wordsKey, len(d.Words), func(i int) {
		sentence = append(sentence[:0], '[')
		for j, word := range d.Words[i] {
			if j > 0 {
				sentence = append(sentence, ',')
			}
			sentence = strconv.AppendInt(append(sentence, '['), int64(word.Start), 10)
			sentence = strconv.AppendInt(append(sentence, ','), int64(word.End), 10)
			sentence = append(sentence, ']')
		}
		sentence = append(sentence, ']')
		_, _ = line.out.text.Write(sentence)
	})
	if len(d.Words) == 0 || uncovered(core.NewTextIndex(d.Text), d.Words) != "" {
		line.field(partialKey, true)
	}
}
