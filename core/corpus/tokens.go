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
	return j.spacedSentence(tokens, func(int) bool { return true })
}

// sentences is like sentence, for several.
func (j *joiner) sentences(sentences [][]string) (spans []core.Span) {
	for _, tokens := range sentences {
		spans = append(spans, j.sentence(tokens)...)
	}
	return spans
}

// spacedSentence is like sentence, with a space only after the tokens that are spaced.
func (j *joiner) spacedSentence(tokens []string, spaced func(token int) bool) []core.Span {
	spans, words := make([]core.Span, len(tokens)), make([]core.Span, 0, len(tokens))
	separator := byte('\n')
	for i, token := range tokens {
		if i == 0 && j.length > 0 || i > 0 && spaced(i-1) {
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

func (j *joiner) checkSize(in *Source, line int) error {
	if j.text.Len() > MaxBytes {
		return core.Faultf(in.Path, line, "the document is longer than %d MiB; split it", MaxBytes>>20)
	}
	return nil
}

func (j *joiner) document(id string) core.Document {
	return core.Document{ID: id, Text: j.text.String(), Triggers: j.triggers, Words: j.words}
}
