package spans

import (
	"cmp"
	"iter"
	"math"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// A role is a part that a word can play in a span. A span of one word plays all three.
type role int

const (
	first role = iota
	last
	within
	roles
)

// columns returns how many scores a word has: one for each role and type, with no event as type 0.
func (s shape) columns() int { return int(roles) * (s.Types + 1) }

func (s shape) column(r role, eventType int) int { return int(r)*(s.Types+1) + eventType }

// A table holds the scores of some words, from the first of a sentence. The logit of the span from
// word i to word j, for type t, is
//
//	lead(i, first, t) + lead(j, last, t) + Σ lead(k, within, t) over i ≤ k ≤ j + bias[j − i, t]
//
// where a lead is the type's score less that of no event.
type table struct {
	shape
	scores []float32 // [words, columns]
	bias   []float32 // [MaxWords, types]
}

// after returns the table of the words after so many.
func (t table) after(words int) table {
	t.scores = t.scores[words*t.columns():]
	return t
}

func (t table) lead(word int, r role, eventType int) float64 {
	row := t.scores[word*t.columns():]
	return float64(row[t.column(r, eventType)] - row[t.column(r, 0)])
}

func (t table) biasIndex(s core.TokenSpan) int { return (s.End-s.Start-1)*t.Types + s.Type - 1 }

// candidates yields each span and type of the first sentence, which has so many words, with its logit.
func (t table) candidates(words int) iter.Seq2[core.TokenSpan, float64] {
	return func(yield func(core.TokenSpan, float64) bool) {
		for start := range words {
			for eventType := 1; eventType <= t.Types; eventType++ {
				sum := t.lead(start, first, eventType)
				for end := start + 1; end <= min(start+t.MaxWords, words); end++ {
					span := core.TokenSpan{Start: start, End: end, Type: eventType}
					sum += t.lead(end-1, within, eventType)
					if !yield(span, sum+t.lead(end-1, last, eventType)+float64(t.bias[t.biasIndex(span)])) {
						return
					}
				}
			}
		}
	}
}

// terms yields the word and the role of each lead in a span's logit.
func terms(s core.TokenSpan) iter.Seq2[int, role] {
	return func(yield func(int, role) bool) {
		more := yield(s.Start, first) && yield(s.End-1, last)
		for word := s.Start; more && word < s.End; word++ {
			more = yield(word, within)
		}
	}
}

func sigmoid(logit float64) float64 { return 1 / (1 + math.Exp(-logit)) }

// gradients returns the loss of the table's sentences, with its gradients for the scores and the biases.
func (t table) gradients(sentences []core.Sentence) (loss float64, ofScores, ofBias []float32) {
	ofScores = make([]float32, len(t.scores))
	ofBias = make([]float32, len(t.bias))
	rest := ofScores
	for _, s := range sentences {
		for span, logit := range t.candidates(len(s.Tokens)) {
			target, known := targetOf(&s, span)
			if !known {
				continue
			}
			loss += math.Log1p(math.Exp(-math.Abs(logit))) + max(logit, 0) - target*logit
			slope := float32(sigmoid(logit) - target)
			ofBias[t.biasIndex(span)] += slope
			for word, r := range terms(span) {
				rest[word*t.columns()+t.column(r, span.Type)] += slope
				rest[word*t.columns()+t.column(r, 0)] -= slope
			}
		}
		t = t.after(len(s.Tokens))
		rest = rest[len(s.Tokens)*t.columns():]
	}
	return loss, ofScores, ofBias
}

// targetOf returns the probability that a candidate is a trigger. That is not known if it has an ignored word.
func targetOf(s *core.Sentence, candidate core.TokenSpan) (probability float64, known bool) {
	for _, target := range s.Targets {
		if target.Start == candidate.Start && target.End == candidate.End && target.Type == candidate.Type {
			return float64(target.Score), true
		}
	}
	return 0, s.Ignored == nil || !slices.Contains(s.Ignored[candidate.Start:candidate.End], true)
}

// decode returns the triggers of the first sentence, the likeliest first.
func (t table) decode(words int, threshold float64) (found []core.TokenSpan) {
	least := math.Log(threshold / (1 - threshold))
	var likely []core.TokenSpan
	for span, logit := range t.candidates(words) {
		if logit > least {
			span.Score = float32(sigmoid(logit))
			likely = append(likely, span)
		}
	}
	slices.SortStableFunc(likely, func(a, b core.TokenSpan) int { return cmp.Compare(b.Score, a.Score) })
	for _, span := range likely {
		beaten := slices.ContainsFunc(found, func(better core.TokenSpan) bool {
			return better.Type == span.Type && better.Start < span.End && span.Start < better.End
		})
		if !beaten {
			found = append(found, span)
		}
	}
	return found
}
