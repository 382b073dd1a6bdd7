package rules

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// anywhere stands for any neighbours.
const anywhere = "*"

// Evidence is what corrections are made from.
type Evidence struct {
	Types core.Types
	// Sentences have the user's labels, and Found the model's triggers in each.
	Sentences []core.Sentence
	Found     [][]core.TokenSpan
	// Counts gives a word's counts by type, Other first, with the sentences included.
	Counts map[string][]int
}

// WithCorrections returns rules by which each of the sentences is tagged as it is labelled. Where the model
// was wrong, the correction also holds between the same two neighbours, or everywhere, as far as the word's counts
// allow. No rule for a phrase stays that one of the sentences contradicts. It also counts the mistakes.
func (r *Rules) WithCorrections(e Evidence) (next *Rules, mistakes int) {
	next = &Rules{Phrases: map[string]map[string]string{}, Sentences: map[string][]Span{}}
	if r != nil {
		next.Words = r.Words
		maps.Copy(next.Sentences, r.Sentences)
		for phrase, byContext := range r.Phrases {
			next.Phrases[phrase] = maps.Clone(byContext)
		}
	}
	for i, s := range e.Sentences {
		labelled := []Span{}
		for _, t := range s.Targets {
			labelled = append(labelled, Span{t.Start, t.End, e.Types[t.Type-1]})
		}
		next.Sentences[hashOf(s.Tokens)] = labelled
		for _, span := range e.mistakes(i) {
			next.correct(s.Tokens, span, e.reach(s.Tokens, span))
			mistakes++
		}
	}
	next.indexPhrases()
	for i := range e.Sentences {
		next.dropContradicted(e.Types, &e.Sentences[i])
	}
	maps.DeleteFunc(next.Phrases, func(_ string, byContext map[string]string) bool { return len(byContext) == 0 })
	return next, mistakes
}

// mistakes returns the right answer wherever the model was wrong in a sentence.
func (e Evidence) mistakes(sentence int) (spans []Span) {
	s, found := &e.Sentences[sentence], e.Found[sentence]
	for _, t := range s.Targets {
		if !slices.ContainsFunc(found, func(f core.TokenSpan) bool { return same(f, t) }) {
			spans = append(spans, Span{t.Start, t.End, e.Types[t.Type-1]})
		}
	}
	for _, f := range found {
		if none := (Span{Start: f.Start, End: f.End}); !s.Ignores(f.Start) && !contradicts(e.Types, s, none) {
			spans = append(spans, none)
		}
	}
	return spans
}

// reach returns the contexts in which a correction may hold, by the counts of its most telling word. A word
// that has often been something else has been learnt well, and one correction says little against that.
func (e Evidence) reach(tokens []core.Token, s Span) (contexts []string) {
	const mostAgainstNeighbours = 20
	near, everywhere := false, false
	for _, token := range tokens[s.Start:s.End] {
		agreeing, against := e.tally(token.Text, s.Type)
		near = near || against <= mostAgainstNeighbours
		everywhere = everywhere || agreeing > 0 && (against == 0 || s.Type != "" && agreeing >= 2*against)
	}
	if near {
		contexts = append(contexts, neighbours(tokens, s.Start, s.End))
	}
	if everywhere {
		contexts = append(contexts, anywhere)
	}
	return contexts
}

// tally counts a word's occurrences with a type, and with any other.
func (e Evidence) tally(word, eventType string) (agreeing, against int) {
	for number, times := range e.Counts[word] {
		if number == 0 && eventType == "" || number > 0 && e.Types[number-1] == eventType {
			agreeing += times
		} else {
			against += times
		}
	}
	return agreeing, against
}

func (r *Rules) correct(tokens []core.Token, s Span, contexts []string) {
	phrase := core.Phrase(tokens[s.Start:s.End])
	if r.Phrases[phrase] == nil {
		r.Phrases[phrase] = map[string]string{}
	}
	for _, context := range contexts {
		r.Phrases[phrase][context] = s.Type
	}
}

func (r *Rules) dropContradicted(types core.Types, s *core.Sentence) {
	for start := range s.Tokens {
		for _, end := range r.ends(s.Tokens, start) {
			byContext := r.Phrases[core.Phrase(s.Tokens[start:end])]
			for _, context := range []string{neighbours(s.Tokens, start, end), anywhere} {
				if eventType, has := byContext[context]; has && contradicts(types, s, Span{start, end, eventType}) {
					delete(byContext, context)
				}
			}
		}
	}
}

// neighbours spells the words on both sides of a span, as in "was _ on".
func neighbours(tokens []core.Token, start, end int) string {
	before := tokens[max(start-1, 0):start]
	after := tokens[end:min(end+1, len(tokens))]
	return core.Phrase(before) + " _ " + core.Phrase(after)
}

// hashOf stands for a sentence, so that a model does not hold its text.
func hashOf(tokens []core.Token) string {
	hash := sha256.Sum256([]byte(core.Phrase(tokens)))
	return hex.EncodeToString(hash[:12])
}

func (r *Rules) sentence(tokens []core.Token) (all []Span, corrected bool) {
	if len(r.Sentences) > 0 {
		all, corrected = r.Sentences[hashOf(tokens)]
	}
	return all, corrected
}

func (r *Rules) indexPhrases() {
	r.lengths = map[string][]int{}
	for phrase := range r.Phrases {
		words := strings.Split(phrase, " ")
		if at, has := slices.BinarySearch(r.lengths[words[0]], len(words)); !has {
			r.lengths[words[0]] = slices.Insert(r.lengths[words[0]], at, len(words))
		}
	}
}

// ends returns where the corrected phrases that may start at a token would end, the farthest first.
func (r *Rules) ends(tokens []core.Token, start int) (ends []int) {
	for _, length := range slices.Backward(r.lengths[strings.ToLower(tokens[start].Text)]) {
		if start+length <= len(tokens) {
			ends = append(ends, start+length)
		}
	}
	return ends
}

// corrected returns what the corrected phrases say of a sentence.
func (r *Rules) corrected(tokens []core.Token) (spans []Span) {
	for start := 0; start < len(tokens) && len(r.Phrases) > 0; start++ {
		for _, end := range r.ends(tokens, start) {
			byContext := r.Phrases[core.Phrase(tokens[start:end])]
			eventType, has := byContext[neighbours(tokens, start, end)]
			if !has {
				eventType, has = byContext[anywhere]
			}
			if has {
				spans = append(spans, Span{start, end, eventType})
				start = end - 1
				break
			}
		}
	}
	return spans
}
