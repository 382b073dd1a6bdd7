package distill

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
)

const (
	copies = 2
	// replacedShare of the words give way to others. A teacher knows its training text by heart,
	// so only what differs from that teaches anything.
	replacedShare = 0.25
)

// perturbed returns unlabelled copies of documents, in which some words are replaced by others of
// the corpus that end alike. The ending stands in for the part of speech.
func perturbed(docs []core.Document, seed uint64) (changed []core.Document) {
	sentences := make([][]core.Sentence, len(docs))
	byEnding := map[string][]string{}
	seen := map[string]bool{}
	for i, d := range docs {
		sentences[i] = segment.Sentences(d)
		for _, s := range sentences[i] {
			for _, token := range s.Tokens {
				if key := ending(token.Text); !seen[token.Text] {
					seen[token.Text] = true
					byEnding[key] = append(byEnding[key], token.Text)
				}
			}
		}
	}
	random := rand.New(rand.NewPCG(seed, seed))
	replace := func(word string) string {
		if !strings.ContainsFunc(word, unicode.IsLetter) || random.Float64() >= replacedShare {
			return word
		}
		alike := byEnding[ending(word)]
		return alike[random.IntN(len(alike))]
	}
	for number := range copies {
		for i, d := range docs {
			changed = append(changed, rewrite(fmt.Sprintf("%s, copy %d", d.ID, number+1), sentences[i], replace))
		}
	}
	return changed
}

// ending returns a word's last two characters, and its length if it is short, as function words are.
// Words of one character, as in Chinese, all count as alike.
func ending(word string) string {
	const shortest = 4
	runes := []rune(word)
	if len(runes) == 1 {
		return fmt.Sprint(unicode.IsLetter(runes[0]))
	}
	return fmt.Sprint(min(len(runes), shortest), string(runes[max(0, len(runes)-2):]))
}

// rewrite makes a document of sentences whose words are replaced. Words that touched still do.
func rewrite(id string, sentences []core.Sentence, replace func(string) string) core.Document {
	var text strings.Builder
	var words [][]core.Span
	offset := 0
	for _, s := range sentences {
		var spans []core.Span
		for i, token := range s.Tokens {
			if offset > 0 && (i == 0 || token.Start > s.Tokens[i-1].End) {
				text.WriteString(" ")
				offset++
			}
			word := replace(token.Text)
			text.WriteString(word)
			spans = append(spans, core.Span{Start: offset, End: offset + utf8.RuneCountInString(word)})
			offset += utf8.RuneCountInString(word)
		}
		words = append(words, slices.Clip(spans))
	}
	return core.Document{ID: id, Text: text.String(), Words: words, Unlabelled: true}
}
