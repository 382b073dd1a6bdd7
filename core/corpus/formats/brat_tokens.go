package formats

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/evoke-nlp/evoke/core"
)

var (
	loneStop     = regexp.MustCompile(`(?m) [.!?]( \pP+)* *\r?$`)
	attachedMark = regexp.MustCompile(`\pL[,;!?](\s|$)`)
)

// spacedWords returns the words of a text that was tokenized before it was annotated,
// with a sentence on each line, or nil for any other text. In such a text most lines
// end in a stop that stands alone, and no comma touches the word before it.
func spacedWords(text string) (sentences [][]core.Span) {
	const enough = 5 // lines to be sure
	stops := len(loneStop.FindAllStringIndex(text, -1))
	if stops < enough || attachedMark.MatchString(text) {
		return nil
	}
	at := 0
	for line := range strings.Lines(text) {
		var words []core.Span
		for _, r := range line {
			if n := len(words); !unicode.IsSpace(r) && n > 0 && words[n-1].End == at {
				words[n-1].End++
			} else if !unicode.IsSpace(r) {
				words = append(words, core.Span{Start: at, End: at + 1})
			}
			at++
		}
		if words != nil {
			sentences = append(sentences, words)
		}
	}
	if 2*stops < len(sentences) {
		return nil
	}
	return sentences
}
