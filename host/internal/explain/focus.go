package explain

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/evoke-nlp/evoke/core"
)

// A Focus picks the words to explain. A word of a trigger brings the trigger's other words with it.
// The zero value picks the triggers, and the words that nearly were.
type Focus struct {
	All bool
	// Words picks the words and phrases with one of these texts, whatever their case.
	Words []string
	// At, if not nil, picks the word that has the character at this offset.
	At *int
}

// nearMissBelow is the confidence in "no event" below which a word nearly was a trigger.
const nearMissBelow = 0.9

// isZero reports whether the choice of words is left to the model's predictions.
func (f Focus) isZero() bool { return !f.All && f.At == nil && f.Words == nil }

// names reports, for each of a sentence's tokens, whether the focus names it.
func (f Focus) names(text []rune, tokens []core.Token) []bool {
	named := make([]bool, len(tokens))
	for i, token := range tokens {
		if f.All || f.At != nil && token.Start <= *f.At && *f.At < token.End {
			named[i] = true
		}
		for _, phrase := range f.Words {
			for j := range tokensSpelling(phrase, text, tokens[i:]) {
				named[i+j] = true
			}
		}
	}
	return named
}

// tokensSpelling returns how many of the first tokens spell the phrase, or 0 if they do not.
func tokensSpelling(phrase string, text []rune, tokens []core.Token) int {
	if strings.EqualFold(phrase, tokens[0].Text) {
		return 1
	}
	start := tokens[0].Start
	end := start + utf8.RuneCountInString(phrase)
	last, found := slices.BinarySearchFunc(tokens, end, func(t core.Token, end int) int { return t.End - end })
	if !found || !strings.EqualFold(phrase, string(text[start:end])) {
		return 0
	}
	return last + 1
}

// picks reports, for each of a sentence's words, whether it is to be explained.
func (f Focus) picks(text []rune, tokens []core.Token, words []decision) []bool {
	picked := f.names(text, tokens)
	pickedTriggers := map[*core.Trigger]bool{}
	for i, word := range words {
		nearlyTrigger := word.Score > 0 && word.Score < nearMissBelow // 0 stands for no opinion
		if f.isZero() && (word.trigger != nil || nearlyTrigger || word.ruledBy != "") {
			picked[i] = true
		}
		if picked[i] && word.trigger != nil {
			pickedTriggers[word.trigger] = true
		}
	}
	for i, word := range words {
		picked[i] = picked[i] || pickedTriggers[word.trigger]
	}
	return picked
}
