package formats

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// A joiner makes a document of tokens, with spaces between them and a newline between sentences.
type joiner struct {
	text       strings.Builder
	length     int // of text, in code points
	words      [][]core.Span
	triggers   []core.Trigger
	unlabelled bool // some sentence is
}

// A passage is tokens that have been joined, with the span of each. A token of white space
// has a span, so that indices hold, but is not a word.
type passage struct {
	tokens []string
	spans  []core.Span
}

func (j *joiner) write(text string) {
	j.text.WriteString(text)
	j.length += utf8.RuneCountInString(text)
}

// sentences adds sentences.
func (j *joiner) sentences(sentences ...[]string) passage {
	var p passage
	for _, tokens := range sentences {
		p.tokens = append(p.tokens, tokens...)
		p.spans = append(p.spans, j.spacedSentence(tokens, func(int) string { return " " })...)
	}
	return p
}

// spacedSentence adds a sentence, with the given space after each token but the last.
func (j *joiner) spacedSentence(tokens []string, after func(token int) string) []core.Span {
	spans := make([]core.Span, len(tokens))
	for i, token := range tokens {
		if i > 0 {
			j.write(after(i - 1))
		} else if j.length > 0 {
			j.write("\n")
		}
		spans[i] = j.token(token)
	}
	j.endSentence(spans)
	return spans
}

// token adds a token, and returns its span without any white space around it.
func (j *joiner) token(token string) core.Span {
	j.write(token)
	rest := strings.TrimLeftFunc(token, unicode.IsSpace)
	start := j.length - utf8.RuneCountInString(rest)
	return core.Span{Start: start, End: start + utf8.RuneCountInString(strings.TrimSpace(rest))}
}

func (j *joiner) endSentence(spans []core.Span) {
	words := slices.DeleteFunc(slices.Clone(spans), func(s core.Span) bool { return s.Start == s.End })
	if len(words) > 0 {
		j.words = append(j.words, words)
	}
}

// sentencesOf is like sentences. If the record has a "text" that is those tokens with
// other spacing, it takes that field, and adds it as it is.
func (j *joiner) sentencesOf(rec scan.Record, sentences ...[]string) passage {
	p := passage{tokens: slices.Concat(sentences...)}
	if !rec.HasString("text") {
		return j.sentences(sentences...)
	}
	gaps := gapsBetween(p.tokens, rec.Fields["text"].Str)
	if gaps == nil {
		return j.sentences(sentences...)
	}
	rec.Remove("text")
	if j.length > 0 {
		j.write("\n")
	}
	for _, tokens := range sentences {
		first := len(p.spans)
		for _, token := range tokens {
			j.write(gaps[len(p.spans)])
			p.spans = append(p.spans, j.token(strings.TrimSpace(token)))
		}
		j.endSentence(p.spans[first:])
	}
	j.write(gaps[len(p.spans)])
	return p
}

// gapsBetween returns the white space before each token and after the last, or nil if
// the text is anything more or less than the tokens.
func gapsBetween(tokens []string, text string) (gaps []string) {
	for _, token := range tokens {
		trimmed := strings.TrimLeftFunc(text, unicode.IsSpace)
		gaps = append(gaps, text[:len(text)-len(trimmed)])
		var found bool
		if text, found = strings.CutPrefix(trimmed, strings.TrimSpace(token)); !found {
			return nil
		}
	}
	if !scan.IsBlank(text) {
		return nil
	}
	return append(gaps, text)
}

// trigger marks the text from one token to another.
func (j *joiner) trigger(first, last core.Span, eventType string) {
	j.triggers = append(j.triggers, core.Trigger{Start: first.Start, End: last.End, Type: eventType})
}

func (j *joiner) checkSize(in *Source, line int) error {
	if j.text.Len() > scan.MaxBytes {
		return in.TooLong(line, "document")
	}
	if j.unlabelled && len(j.triggers) > 0 {
		return in.Faultf(line, "some sentences of this document have labels and others have none; label them all")
	}
	return nil
}

func (j *joiner) document(id string) core.Document {
	return core.Document{ID: id, Text: j.text.String(), Triggers: j.triggers, Words: j.words, Unlabelled: j.unlabelled}
}
