package core

import (
	"cmp"
	"slices"
	"sort"
)

// Encode sets the Targets, Labels and Ignored of a document's sentences from its triggers.
//
// It returns the triggers that B-I-O labels cannot express: those of another type, those whose
// edges are not the edges of tokens of one sentence, and those that overlap a labelled one.
// Their tokens are ignored, unless they have a label from another trigger. Of overlapping
// triggers the earliest gets the labels, then the longest, then the first by type.
func (ts Types) Encode(sentences []Sentence, triggers []Trigger) (lost []Trigger) {
	for i := range sentences {
		s := &sentences[i]
		s.Labels = make([]Label, len(s.Tokens))
		s.Targets = nil
		s.Ignored = nil
	}
	byPrecedence := slices.SortedFunc(slices.Values(triggers), func(a, b Trigger) int {
		return cmp.Or(a.Start-b.Start, b.End-a.End, cmp.Compare(a.Type, b.Type))
	})
	labelledTo := 0
	for _, t := range byPrecedence {
		s, target, fits := ts.target(sentences, t)
		if fits {
			s.Targets = append(s.Targets, target)
		}
		if !fits || t.Start < labelledTo {
			lost = append(lost, t)
			continue
		}
		labelledTo = t.End
		for token := target.Start; token < target.End; token++ {
			s.Labels[token] = target.Label(token)
		}
	}
	for _, t := range lost {
		ignore(sentences, t)
	}
	return lost
}

// Label returns the B-I-O label that the span gives to one of its tokens.
func (s TokenSpan) Label(token int) Label {
	if token == s.Start {
		return Begin(s.Type)
	}
	return Inside(s.Type)
}

// firstAfter finds the first token that ends after an offset. If there is none, sentence is len(sentences).
func firstAfter(sentences []Sentence, offset int) (sentence, token int) {
	sentence = sort.Search(len(sentences), func(i int) bool {
		tokens := sentences[i].Tokens
		return tokens[len(tokens)-1].End > offset
	})
	if sentence == len(sentences) {
		return sentence, 0
	}
	tokens := sentences[sentence].Tokens
	return sentence, sort.Search(len(tokens), func(i int) bool { return tokens[i].End > offset })
}

// target finds a trigger's sentence and tokens. It does not fit if its type is unknown, or its edges are not theirs.
func (ts Types) target(sentences []Sentence, t Trigger) (s *Sentence, target TokenSpan, fits bool) {
	index, known := slices.BinarySearch(ts, t.Type)
	sentence, first := firstAfter(sentences, t.Start)
	if !known || sentence == len(sentences) || sentences[sentence].Tokens[first].Start != t.Start {
		return nil, target, false
	}
	s = &sentences[sentence]
	last, ends := slices.BinarySearchFunc(s.Tokens, t.End, func(token Token, end int) int { return token.End - end })
	target = TokenSpan{Start: first, End: last + 1, Type: index + 1, Score: float32(cmp.Or(t.Score, 1))}
	return s, target, ends && last >= first
}

// ignore marks the unlabelled tokens that a trigger touches.
func ignore(sentences []Sentence, t Trigger) {
	sentence, token := firstAfter(sentences, t.Start)
	for ; sentence < len(sentences); sentence++ {
		s := &sentences[sentence]
		for ; token < len(s.Tokens); token++ {
			if s.Tokens[token].Start >= t.End {
				return
			}
			if s.Labels[token] != Outside {
				continue
			}
			if s.Ignored == nil {
				s.Ignored = make([]bool, len(s.Tokens))
			}
			s.Ignored[token] = true
		}
		token = 0
	}
}

// Soften sets a sentence's Soft labels from the scores of its Targets. A token's labels get
// the scores of the targets that cover it, scaled down if they add up to more than 1, and
// [Outside] gets the rest.
func (ts Types) Soften(s *Sentence) {
	labels := ts.Labels()
	s.Soft = make([]float32, len(s.Tokens)*labels)
	for _, target := range s.Targets {
		for token := target.Start; token < target.End; token++ {
			s.Soft[token*labels+int(target.Label(token))] += target.Score
		}
	}
	for row := range slices.Chunk(s.Soft, labels) {
		var total float32
		for _, p := range row {
			total += p
		}
		for label := range row {
			row[label] /= max(total, 1)
		}
		row[Outside] = max(0, 1-total)
	}
}
