package core

import (
	"cmp"
	"fmt"
	"slices"
)

// A Prediction is a word's label, with the confidence in it from 0 to 1.
type Prediction struct {
	Label Label   `json:"label"`
	Score float32 `json:"score"`
}

func isProbability(score float32) bool { return score >= 0 && score <= 1 }

// Check reports how the predictions fail to be valid for that number of words.
func (ts Types) Check(predictions []Prediction, words int) error {
	if len(predictions) != words {
		return fmt.Errorf("it labelled %d words of %d", len(predictions), words)
	}
	for _, p := range predictions {
		if p.Label < 0 || int(p.Label) >= ts.Labels() || !isProbability(p.Score) {
			return fmt.Errorf("it gave label %d with score %v; labels run from 0 to %d, and scores from 0 to 1",
				p.Label, p.Score, ts.Labels()-1)
		}
	}
	return nil
}

// CheckSpans reports how the spans fail to be those of the sentences.
func (ts Types) CheckSpans(spans [][]TokenSpan, sentences []Sentence) error {
	if len(spans) != len(sentences) {
		return fmt.Errorf("it gave spans for %d sentences of %d", len(spans), len(sentences))
	}
	for i, sentence := range sentences {
		for _, s := range spans[i] {
			if s.Start < 0 || s.End <= s.Start || s.End > len(sentence.Tokens) {
				return fmt.Errorf("it gave a span from token %d to %d, in a sentence of %d; the end is excluded",
					s.Start, s.End, len(sentence.Tokens))
			}
			if s.Type < 1 || s.Type > len(ts) || !isProbability(s.Score) {
				return fmt.Errorf("it gave type %d with score %v; types run from 1 to %d, and scores from 0 to 1",
					s.Type, s.Score, len(ts))
			}
		}
	}
	return nil
}

// SpansOf joins the predictions for a sentence's words into spans. An I label that continues
// nothing starts a span. A span's score is the lowest among its words.
func SpansOf(predictions []Prediction) []TokenSpan {
	var spans []TokenSpan
	previous := Outside
	for i, p := range predictions {
		switch {
		case p.Label.Continues() && p.Label.MayFollow(previous):
			open := &spans[len(spans)-1]
			open.End = i + 1
			open.Score = min(open.Score, p.Score)
		case p.Label != Outside:
			spans = append(spans, TokenSpan{Start: i, End: i + 1, Type: p.Label.Type(), Score: p.Score})
		}
		previous = p.Label
	}
	return spans
}

// LabelsOf is the B-I-O view of the spans of a sentence with that number of words. A word in several
// spans follows the one with the highest score. A word in none is [Outside], with a score of 0.
func LabelsOf(spans []TokenSpan, words int) []Prediction {
	predictions := make([]Prediction, words)
	best := slices.SortedStableFunc(slices.Values(spans), func(a, b TokenSpan) int {
		return cmp.Compare(b.Score, a.Score)
	})
	for _, s := range slices.Backward(best) {
		for token := s.Start; token < s.End; token++ {
			predictions[token] = Prediction{Label: s.Label(token), Score: s.Score}
		}
	}
	return predictions
}

// Triggers turns a sentence's spans into triggers, without their Text.
func (ts Types) Triggers(tokens []Token, spans []TokenSpan) []Trigger {
	var triggers []Trigger
	for _, s := range spans {
		triggers = append(triggers, Trigger{
			Start: tokens[s.Start].Start,
			End:   tokens[s.End-1].End,
			Type:  ts[s.Type-1],
			Score: float64(s.Score),
		})
	}
	return triggers
}

// Decode turns the predictions for a sentence's words into triggers, by [SpansOf].
func (ts Types) Decode(tokens []Token, predictions []Prediction) []Trigger {
	return ts.Triggers(tokens, SpansOf(predictions))
}
