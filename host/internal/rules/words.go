package rules

import (
	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/wordlist"
)

// A Word is an entry of the word list. Where the evidence against it weighs as much as its count, it is
// doubted: it then only adds to the counts, and the model decides by the context.
type Word struct {
	wordlist.Entry
	// Doubted is for the phrase as it is spelt, and FormsDoubted for its other forms.
	Doubted      bool `json:"doubted,omitempty"`
	FormsDoubted bool `json:"forms_doubted,omitempty"`
}

// FromList returns the rules of a word list, for a model that is trained on the sentences.
func FromList(entries []wordlist.Entry, types core.Types, training []core.Sentence) *Rules {
	list := wordlist.New(entries)
	against, againstForms := map[string]int{}, map[string]int{}
	for i := range training {
		s := &training[i]
		for _, m := range list.Find(s.Tokens) {
			if !contradicts(types, s, Span{m.Start, m.End, m.Type}) {
				continue
			}
			againstForms[m.Phrase]++
			if core.Phrase(s.Tokens[m.Start:m.End]) == m.Phrase {
				against[m.Phrase]++
			}
		}
	}
	typesOf := map[string]int{}
	for _, e := range list.Entries() {
		typesOf[e.Phrase]++
	}
	r := &Rules{}
	for _, e := range list.Entries() {
		ambiguous := typesOf[e.Phrase] > 1 && len(training) > 0
		r.Words = append(r.Words, Word{
			Entry:        e,
			Doubted:      ambiguous || against[e.Phrase] >= e.Count,
			FormsDoubted: ambiguous || againstForms[e.Phrase] >= e.Count,
		})
	}
	return r
}

func (r *Rules) indexWords() {
	var entries []wordlist.Entry
	r.words = map[string]Word{}
	for _, w := range r.Words {
		entries = append(entries, w.Entry)
		r.words[w.Phrase] = w
	}
	r.list = wordlist.New(entries)
}

// listed returns what the list says of a sentence, where it is not doubted.
func (r *Rules) listed(tokens []core.Token) (spans []Span) {
	if len(r.Words) == 0 {
		return nil
	}
	for _, m := range r.list.Find(tokens) {
		doubted := r.words[m.Phrase].FormsDoubted
		if core.Phrase(tokens[m.Start:m.End]) == m.Phrase {
			doubted = r.words[m.Phrase].Doubted
		}
		if !doubted {
			spans = append(spans, Span{m.Start, m.End, m.Type})
		}
	}
	return spans
}
