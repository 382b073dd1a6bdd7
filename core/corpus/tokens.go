package corpus

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/evoke-nlp/evoke/core"
)

// A joiner makes a document of tokens, with spaces between them and a newline
// between sentences.
type joiner struct {
	text     strings.Builder
	length   int // of text, in code points
	words    [][]core.Span
	triggers []core.Trigger
}

// sentence adds a sentence and returns the span of each token. A token of white
// space has a span, so that indices hold, but is not a word.
func (j *joiner) sentence(tokens []string) []core.Span {
	spans, words := make([]core.Span, len(tokens)), make([]core.Span, 0, len(tokens))
	separator := byte('\n')
	for i, token := range tokens {
		if j.length > 0 || i > 0 {
			j.text.WriteByte(separator)
			j.length++
		}
		separator = ' '
		j.text.WriteString(token)
		j.length += utf8.RuneCountInString(token)
		rest := strings.TrimLeftFunc(token, unicode.IsSpace)
		spans[i].Start = j.length - utf8.RuneCountInString(rest)
		spans[i].End = spans[i].Start + utf8.RuneCountInString(strings.TrimSpace(rest))
		if rest != "" {
			words = append(words, spans[i])
		}
	}
	if len(words) > 0 {
		j.words = append(j.words, words)
	}
	return spans
}

// trigger marks the text from one token to another.
func (j *joiner) trigger(first, last core.Span, eventType string) {
	j.triggers = append(j.triggers, core.Trigger{Start: first.Start, End: last.End, Type: eventType})
}

func (j *joiner) document(id string) core.Document {
	return core.Document{ID: id, Text: j.text.String(), Triggers: j.triggers, Words: j.words}
}
