package host

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// An Explanation says why a word got its label. What the model's plugins cannot tell is left empty.
type Explanation struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  string `json:"text"`
	// Leading holds the word's label, then its rival, and the next few.
	Leading []Choice `json:"leading"`
	// Margin is how far the label leads its rival. For a word in Pieces, it is their mean.
	Margin *Margin  `json:"margin,omitempty"`
	Pieces []Margin `json:"pieces,omitempty"`
	// Features holds the weightiest of the sparse features that are within the Margin's sources.
	Features []Feature `json:"features,omitempty"`
	Counts   []Counts  `json:"counts,omitempty"`
	// WithoutStatistics is the label if no statistical extractor knew any word.
	WithoutStatistics *Choice `json:"without_statistics,omitempty"`
}

// A Choice is a label with its score.
type Choice struct {
	// Label is such as "B-Die", "I-Die" or "O". Type is empty for O.
	Label string  `json:"label"`
	Type  string  `json:"type"`
	Score float64 `json:"score"`
}

// A Margin is in the discriminator's own units, such as logits.
type Margin struct {
	Piece string  `json:"piece,omitempty"`
	Value float64 `json:"value"`
	// Sources add up to Value. They are the extractors, and any parts of the discriminator's own.
	Sources []Source `json:"sources"`
}

// A Source is positive where it speaks for the label, and negative where for the rival.
type Source struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
}

// A Feature is one of an extractor's, on the word or on the one Offset words after it.
type Feature struct {
	Extractor string  `json:"extractor"`
	Name      string  `json:"name"`
	Offset    int     `json:"offset,omitempty"`
	Value     float64 `json:"value"`
}

// Counts says how often a component saw a word in training.
type Counts struct {
	Component string `json:"component"`
	// Types has the commonest first.
	Types []Count `json:"types"`
	// Weight is how far the counts are trusted, from 0 to 1, if the component weighs them.
	Weight *float64 `json:"weight,omitempty"`
}

// A Count is of one type, which is empty for no event.
type Count struct {
	Type  string `json:"type"`
	Count int    `json:"count"`
}

const shownChoices, shownFeatures = 4, 8

func (t *team) typeName(number int) string {
	if number == 0 {
		return ""
	}
	return t.types[number-1]
}

func (t *team) choice(p core.Prediction) Choice {
	return Choice{t.types.Name(p.Label), t.typeName(p.Label.Type()), math.Round(float64(p.Score)*1e4) / 1e4}
}

func (t *team) counts(byType []int) []Count {
	counts := []Count{}
	for number, n := range byType {
		if n > 0 {
			counts = append(counts, Count{t.typeName(number), n})
		}
	}
	slices.SortStableFunc(counts, func(a, b Count) int { return b.Count - a.Count })
	return counts
}

// explanation puts together what has been said of the inquiry's word i.
func (q *inquiry) explanation(i int) Explanation {
	reason := q.reasons[i]
	e := Explanation{Start: q.tokens[i].Start, End: q.tokens[i].End, Text: q.tokens[i].Text}
	for _, p := range reason.Leading[:min(len(reason.Leading), shownChoices)] {
		e.Leading = append(e.Leading, q.choice(p))
	}
	if q.without != nil {
		e.WithoutStatistics = new(q.choice(q.without[i]))
	}
	var spelt []string
	for _, m := range q.members {
		said := q.said[m]
		if len(said.Pieces) > 0 && spelt == nil {
			spelt = said.Pieces[i]
		}
		if len(said.Counts) > 0 {
			e.Counts = append(e.Counts, Counts{Component: m.Name, Types: q.counts(said.Counts[i])})
			if len(said.Weights) > 0 {
				e.Counts[len(e.Counts)-1].Weight = &said.Weights[i]
			}
		}
	}
	if len(reason.Margins) == 0 {
		return e
	}
	e.Margin, e.Features = new(q.mean(reason.Margins)), q.features(reason.Margins)
	for j := 0; len(reason.Margins) > 1 && j < len(reason.Margins); j++ {
		piece := q.mean(reason.Margins[j : j+1])
		if piece.Piece = fmt.Sprint(j + 1); len(spelt) == len(reason.Margins) {
			piece.Piece = spelt[j]
		}
		e.Pieces = append(e.Pieces, piece)
	}
	return e
}

func (q *inquiry) mean(margins []core.Margin) (mean Margin) {
	mean.Sources = make([]Source, len(q.extractors))
	for i, m := range q.extractors {
		mean.Sources[i].Name = m.Name
	}
	for _, m := range margins {
		mean.Value += m.Value / float64(len(margins))
		for _, p := range m.Parts {
			at := p.Block
			if name := q.discriminator.Name + ": " + p.Note; at < 0 {
				if at = slices.IndexFunc(mean.Sources, func(s Source) bool { return s.Name == name }); at < 0 {
					at, mean.Sources = len(mean.Sources), append(mean.Sources, Source{Name: name})
				}
			}
			mean.Sources[at].Value += p.Value / float64(len(margins))
		}
	}
	return mean
}

func (q *inquiry) features(margins []core.Margin) (features []Feature) {
	places := map[Feature]int{}
	for _, m := range margins {
		for _, p := range m.Parts {
			if p.Block < 0 || p.Column < 0 || p.Value == 0 {
				continue
			}
			f := Feature{Extractor: q.extractors[p.Block].Name, Name: fmt.Sprint("column ", p.Column), Offset: p.Offset}
			if names := q.said[q.extractors[p.Block]].Columns; len(names) > 0 {
				at, _ := slices.BinarySearch(q.columns[p.Block], p.Column)
				f.Name = names[at]
			}
			if _, ok := places[f]; !ok {
				places[f], features = len(features), append(features, f)
			}
			features[places[f]].Value += p.Value / float64(len(margins))
		}
	}
	slices.SortStableFunc(features, func(a, b Feature) int { return cmp.Compare(math.Abs(b.Value), math.Abs(a.Value)) })
	return features[:min(len(features), shownFeatures)]
}
