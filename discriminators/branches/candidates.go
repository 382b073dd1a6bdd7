package branches

import (
	"cmp"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// A candidate is a word or a phrase. Its start and end count within its sentence, and the end is excluded.
type candidate struct{ sentence, start, end int }

// phrases holds, in lower case, the training triggers of several words as true, and their beginnings as false.
type phrases map[string]bool

// extended returns a phrase with one more word.
func extended(phrase string, word core.Token) string {
	return phrase + " " + strings.ToLower(word.Text)
}

func phrasesOf(sentences []core.Sentence) phrases {
	p := phrases{}
	for _, s := range sentences {
		for _, target := range s.Targets {
			phrase := strings.ToLower(s.Tokens[target.Start].Text)
			for next := target.Start + 1; next < target.End; next++ {
				phrase = extended(phrase, s.Tokens[next])
				p[phrase] = p[phrase] || next == target.End-1
			}
		}
	}
	return p
}

// candidates returns every word, and every phrase that was a trigger in training.
func (p phrases) candidates(batch *core.Batch) (all []candidate) {
	for number, s := range batch.Sentences {
		for start, token := range s.Tokens {
			all = append(all, candidate{number, start, start + 1})
			phrase := strings.ToLower(token.Text)
			for next := start + 1; next < len(s.Tokens); next++ {
				phrase = extended(phrase, s.Tokens[next])
				whole, begun := p[phrase]
				if !begun {
					break
				}
				if whole {
					all = append(all, candidate{number, start, next + 1})
				}
			}
		}
	}
	return all
}

// target returns the probabilities of no event and of each type, which are all zero if they are not known.
func (c candidate) target(s *core.Sentence, types int) []float32 {
	probabilities := make([]float32, types+1)
	var total float32
	for _, t := range s.Targets {
		if t.Start == c.start && t.End == c.end {
			probabilities[t.Type] += t.Score
			total += t.Score
		}
	}
	if total == 0 && s.Ignored != nil && slices.Contains(s.Ignored[c.start:c.end], true) {
		return probabilities
	}
	for i := range probabilities {
		probabilities[i] /= max(total, 1)
	}
	probabilities[0] = max(0, 1-total)
	return probabilities
}

// places says where some candidates are among their batch's words.
type places struct {
	// firsts has each candidate's first word. before and after have its neighbours, or the batch's
	// number of words where its sentence ends.
	firsts, before, after []int
	// words lists the words of all candidates, in sequences of the lengths. ends has the last place of each there.
	words, lengths, ends []int
}

func locate(batch *core.Batch, candidates []candidate) (at places) {
	starts := []int{0}
	for i, length := range batch.Lengths() {
		starts = append(starts, starts[i]+length)
	}
	none := batch.Words()
	for _, c := range candidates {
		first, end := starts[c.sentence]+c.start, starts[c.sentence]+c.end
		before, after := first-1, end
		if c.start == 0 {
			before = none
		}
		if end == starts[c.sentence+1] {
			after = none
		}
		at.firsts = append(at.firsts, first)
		at.before = append(at.before, before)
		at.after = append(at.after, after)
		for word := first; word < end; word++ {
			at.words = append(at.words, word)
		}
		at.lengths = append(at.lengths, end-first)
		at.ends = append(at.ends, len(at.words)-1)
	}
	return at
}

// withoutOverlaps keeps each of a sentence's spans that overlaps no likelier one that is kept.
func withoutOverlaps(spans []core.TokenSpan, words int) (kept []core.TokenSpan) {
	slices.SortStableFunc(spans, func(a, b core.TokenSpan) int { return cmp.Compare(b.Score, a.Score) })
	taken := make([]bool, words)
	for _, span := range spans {
		if slices.Contains(taken[span.Start:span.End], true) {
			continue
		}
		kept = append(kept, span)
		for word := span.Start; word < span.End; word++ {
			taken[word] = true
		}
	}
	return kept
}
