package corpus

import (
	"fmt"
	"strconv"

	"github.com/evoke-nlp/evoke/core"
)

// wordsKey holds each sentence's words as [start, end] pairs. They are most of a line
// that has them, and encoding/json would take longer over them than a CRF takes to tag.
const wordsKey = "word_offsets"

// parseWords reads valid JSON as the words of a text of so many characters.
func parseWords(raw []byte, length int) ([][]core.Span, error) {
	if raw == nil || string(raw) == "null" {
		return nil, nil
	}
	words := [][]core.Span{}
	var numbers []int
	depth, reached := 0, 0
	for i := 0; i < len(raw); i++ {
		switch c := raw[i]; {
		case c == '[' && depth < 3:
			if depth++; depth == 2 {
				words = append(words, nil)
			}
		case c == ']':
			if depth--; depth == 2 {
				if len(numbers) != 2 || numbers[0] < reached || numbers[0] >= numbers[1] || numbers[1] > length {
					return nil, fmt.Errorf("%q: %v is not a [start, end] in the text, after the word before it", wordsKey, numbers[:min(len(numbers), 4)])
				}
				reached = numbers[1]
				words[len(words)-1], numbers = append(words[len(words)-1], core.Span{Start: numbers[0], End: reached}), numbers[:0]
			}
		case '0' <= c && c <= '9' && depth == 3:
			n := int(c - '0')
			for ; '0' <= raw[i+1] && raw[i+1] <= '9'; i++ {
				n = min(10*n+int(raw[i+1]-'0'), MaxBytes+1)
			}
			numbers = append(numbers, n)
		case c != ',' && c > ' ':
			return nil, fmt.Errorf("%q: want a list of sentences, each a list of [start, end] in whole numbers", wordsKey)
		}
	}
	return words, nil
}

func appendWords(out []byte, words [][]core.Span) []byte {
	out = append(out, '[')
	for i, spans := range words {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, '[')
		for j, s := range spans {
			if j > 0 {
				out = append(out, ',')
			}
			out = strconv.AppendInt(append(out, '['), int64(s.Start), 10)
			out = append(strconv.AppendInt(append(out, ','), int64(s.End), 10), ']')
		}
		out = append(out, ']')
	}
	return append(out, ']')
}
