package sdk

import "github.com/evoke-nlp/evoke/core"

// Phrases holds the entries of a word list that have several words, for a component that keeps
// counts. Their counts belong to the whole phrase: "passed away" says nothing of "passed".
// Case is ignored, so that a phrase also matches at the start of a sentence.
// The zero value is empty, and it can be saved as JSON.
type Phrases struct {
	// Counts says, for each phrase, how often each of its words had each label.
	Counts  map[string][]map[core.Label]int `json:"counts,omitempty"`
	Longest int                             `json:"longest,omitempty"`
}

// IsPhrase reports whether a sentence is an entry of a word list that has several words.
func IsPhrase(s core.Sentence) bool { return s.Occurrences > 0 && len(s.Tokens) > 1 }

// Add counts a phrase.
func (p *Phrases) Add(phrase core.Sentence) {
	if p.Counts == nil {
		p.Counts = map[string][]map[core.Label]int{}
	}
	key := core.Phrase(phrase.Tokens)
	for len(p.Counts[key]) < len(phrase.Tokens) {
		p.Counts[key] = append(p.Counts[key], map[core.Label]int{})
	}
	for i, label := range phrase.Labels {
		p.Counts[key][i][label] += phrase.Occurrences
	}
	p.Longest = max(p.Longest, len(phrase.Tokens))
}

// Find returns, for each token, the counts of its labels in the phrase that it is part of, or nil
// if it is in none. Phrases are matched from the left, the longest first.
func (p *Phrases) Find(tokens []core.Token) []map[core.Label]int {
	found := make([]map[core.Label]int, len(tokens))
	for start := 0; start < len(tokens); start++ {
		for end := min(start+p.Longest, len(tokens)); end > start+1; end-- {
			if counts := p.Counts[core.Phrase(tokens[start:end])]; len(counts) == end-start {
				copy(found[start:], counts)
				start = end - 1
				break
			}
		}
	}
	return found
}
