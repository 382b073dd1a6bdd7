package server

import (
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

const (
	// shortPassage is the length, in code points, after which a passage ends at a line break between sentences.
	shortPassage = 2000
	// longPassage is the length after which it ends with any sentence.
	longPassage = 4000
	// longestPassage is the most that a browser is given to lay out at once, unless a trigger is longer.
	longestPassage = 5000
)

// A passage is the unit in which a text is tagged for a page, and drawn on it. As a rule it is a run of whole
// sentences with the space around them. A text's passages cover it. Offsets count from the text's start.
type passage struct {
	Start    int            `json:"start"`
	End      int            `json:"end"`
	Text     string         `json:"text"`
	Words    [][2]int       `json:"words"`
	Triggers []core.Trigger `json:"triggers"`

	sentences []core.Sentence
}

// cutPassages groups a text's sentences. An empty text has one passage, which is empty.
func cutPassages(text []rune, sentences []core.Sentence) []passage {
	var passages []passage
	start := 0
	first := 0 // of the sentences from start on
	endAt := func(end, nextSentence int) {
		p := passage{Start: start, End: end, Text: string(text[start:end]), sentences: sentences[first:nextSentence]}
		passages = append(passages, p)
		start, first = end, nextSentence
	}
	for i := 1; i < len(sentences); i++ {
		previous := sentences[i-1].Tokens
		gapStart := previous[len(previous)-1].End
		gapEnd := sentences[i].Tokens[0].Start
		length := gapStart - start
		lineBreak := slices.Index(text[gapStart:gapEnd], '\n')
		if lineBreak >= 0 && length >= shortPassage {
			endAt(gapStart+lineBreak+1, i)
		} else if length >= longPassage {
			endAt(gapEnd, i)
		}
	}
	endAt(len(text), len(sentences))
	return passages
}

// divide cuts a tagged passage that is too long to draw, as of one endless sentence, word or blank.
func (p passage) divide() []passage {
	text := []rune(p.Text)
	var pieces []passage
	for start := p.Start; ; {
		end := p.End
		if end-start > longestPassage {
			end = p.cutFrom(start + longPassage)
		}
		piece := passage{Start: start, End: end, Words: [][2]int{}, Triggers: []core.Trigger{}}
		piece.Text = string(text[start-p.Start : end-p.Start])
		for _, word := range p.Words {
			if word[0] < end && start < word[1] {
				piece.Words = append(piece.Words, [2]int{max(word[0], start), min(word[1], end)})
			}
		}
		for _, t := range p.Triggers {
			if start <= t.Start && t.Start < end {
				piece.Triggers = append(piece.Triggers, t)
			}
		}
		pieces = append(pieces, piece)
		if end == p.End {
			return pieces
		}
		start = end
	}
}

// cutFrom returns the first offset from this one on that is within no trigger, and no word of ordinary length.
func (p passage) cutFrom(offset int) int {
	for _, word := range p.Words {
		if word[0] < offset && offset < word[1] && word[1]-offset < longestPassage-longPassage {
			offset = word[1]
		}
	}
	for _, t := range p.Triggers {
		if t.Start < offset && offset < t.End {
			offset = t.End
		}
	}
	return offset
}
