package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/internal/runtime"
)

// An Explanation says why a word got its label. What the model's plugins cannot tell is left empty.
type Explanation struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Text  string `json:"text"`
	// Trigger is the trigger that the word is in, as tagging gives it, or nil.
	Trigger *core.Trigger `json:"trigger,omitempty"`
	// Leading holds the word's label, then its rival, and the next few.
	Leading []Choice `json:"leading"`
	// RuledBy is "word_list" or "correction" if that has overruled the model, whose own label is then the rival.
	RuledBy string `json:"ruled_by,omitempty"`
	// Margin is how far the label leads its rival. For a word in Pieces, it is their mean.
	Margin *Margin  `json:"margin,omitempty"`
	Pieces []Margin `json:"pieces,omitempty"`
	// Features holds the strongest of the sparse features that are within the Margin's sources.
	Features []Feature `json:"features,omitempty"`
	Counts   []Counts  `json:"counts,omitempty"`
	// WithoutStatistics is the label if no statistical extractor knew any word.
	WithoutStatistics *Choice `json:"without_statistics,omitempty"`
}

// A Choice is a label with its score.
type Choice struct {
	// Label is such as "B-Die", "I-Die" or "O". Type is empty for O.
	Label string `json:"label"`
	Type  string `json:"type"`
	// Score is the trigger's score, as tagging gives it, if the word has this label and so
	// is in a trigger. For O, and for a label that lost, it equals RawScore.
	Score float64 `json:"score"`
	// RawScore is the discriminator's confidence in this label for this word alone, before calibration.
	RawScore float64 `json:"raw_score"`
}

// A Margin is in the discriminator's own units, such as logits.
type Margin struct {
	Piece string  `json:"piece,omitempty"`
	Value float64 `json:"value"`
	// Sources add up to Value. They are the extractors that the discriminator takes, and
	// any parts of the discriminator's own.
	Sources []Source `json:"sources"`
}

// A Source is positive where it speaks for the label, and negative where for the rival.
type Source struct {
	// Name is an extractor's name, or the discriminator's with that of its part: "crf: bias".
	Name string `json:"name"`
	// Component is the extractor's or the discriminator's name alone.
	Component string `json:"component"`
	// Description says in plain words what the source stands for, such as "context".
	Description string  `json:"description"`
	Value       float64 `json:"value"`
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

const (
	shownChoices  = 4
	shownFeatures = 8
)

func typeName(types core.Types, number int) string {
	if number == 0 {
		return ""
	}
	return types[number-1]
}

func (q *inquiry) choice(word decision) Choice {
	raw := runtime.RoundScore(float64(word.Score))
	c := Choice{Label: q.Types.Name(word.Label), Type: typeName(q.Types, word.Label.Type()), Score: raw, RawScore: raw}
	if word.trigger != nil {
		c.Score = word.trigger.Score
	}
	return c
}

func namedCounts(types core.Types, byType []int) []Count {
	counts := []Count{}
	for number, n := range byType {
		if n > 0 {
			counts = append(counts, Count{typeName(types, number), n})
		}
	}
	slices.SortStableFunc(counts, func(a, b Count) int { return b.Count - a.Count })
	return counts
}

// explanation puts together what has been said of the inquiry's word i.
func (q *inquiry) explanation(i int) Explanation {
	token := q.tokens[i]
	reason := q.reasons[i]
	e := Explanation{
		Start:   token.Start,
		End:     token.End,
		Text:    string(q.text[token.Start:token.End]),
		Trigger: q.decisions[i].trigger,
		Leading: []Choice{q.choice(q.decisions[i])},
		Counts:  q.trainingCounts(i),
	}
	if d := q.decisions[i]; d.ruledBy != "" {
		e.RuledBy = string(d.ruledBy)
		e.Leading = append(e.Leading, q.choice(decision{Prediction: d.overruled}))
		return e
	}
	for _, rival := range reason.Leading[1:min(len(reason.Leading), shownChoices)] {
		e.Leading = append(e.Leading, q.choice(decision{Prediction: rival}))
	}
	if q.withoutStatistics != nil {
		e.WithoutStatistics = new(q.choice(q.withoutStatistics[i]))
	}
	if len(reason.Margins) > 0 {
		e.Margin = new(q.mean(reason.Margins))
		e.Features = q.features(reason.Margins)
	}
	if len(reason.Margins) > 1 {
		e.Pieces = q.pieces(i)
	}
	return e
}

func (q *inquiry) trainingCounts(word int) []Counts {
	var all []Counts
	for _, stage := range q.Stages {
		answer := q.answers[stage]
		if len(answer.Counts) == 0 {
			continue
		}
		counts := Counts{Component: stage.Name, Types: namedCounts(q.Types, answer.Counts[word])}
		if len(answer.Weights) > 0 {
			counts.Weight = &answer.Weights[word]
		}
		all = append(all, counts)
	}
	return all
}

// pieces gives a margin for each piece of a word. Pieces that no component spells are numbered.
func (q *inquiry) pieces(word int) []Margin {
	var spellings []string
	for _, stage := range q.Stages {
		if answer := q.answers[stage]; len(answer.Pieces) > 0 {
			spellings = answer.Pieces[word]
			break
		}
	}
	margins := q.reasons[word].Margins
	pieces := make([]Margin, len(margins))
	for i := range pieces {
		pieces[i] = q.mean(margins[i : i+1])
		pieces[i].Piece = fmt.Sprint(i + 1)
		if len(spellings) == len(margins) {
			pieces[i].Piece = spellings[i]
		}
	}
	return pieces
}

// describeExtractor says what an extractor's features stand for.
func describeExtractor(d core.Description) string {
	switch {
	case d.Kind == core.KindStatistical:
		return "how the word was used in training"
	case d.Gives == core.Sparse:
		return "the word and its neighbours"
	}
	return "context"
}

// ownSource names a part of a margin that is the discriminator's own.
func (q *inquiry) ownSource(note string) Source {
	component := q.Discriminator.Name
	source := Source{Name: component + ": " + note, Component: component, Description: note}
	if note == "bias" {
		source.Description = "the model's bias for any word"
	}
	return source
}

// mean averages margins, and adds up their parts by source.
func (q *inquiry) mean(margins []core.Margin) Margin {
	mean := Margin{Sources: make([]Source, len(q.Discriminator.Sources))}
	for i, stage := range q.Discriminator.Sources {
		description := describeExtractor(stage.Description)
		mean.Sources[i] = Source{Name: stage.Name, Component: stage.Name, Description: description}
	}
	ownPlaces := map[string]int{} // in Sources, by note
	for _, m := range margins {
		mean.Value += m.Value / float64(len(margins))
		for _, p := range m.Parts {
			place := p.Block
			if p.Block < 0 {
				if _, listed := ownPlaces[p.Note]; !listed {
					ownPlaces[p.Note] = len(mean.Sources)
					mean.Sources = append(mean.Sources, q.ownSource(p.Note))
				}
				place = ownPlaces[p.Note]
			}
			mean.Sources[place].Value += p.Value / float64(len(margins))
		}
	}
	return mean
}

// features returns the sparse features that add most to the mean of the margins, or take most from it.
func (q *inquiry) features(margins []core.Margin) []Feature {
	var features []Feature
	places := map[Feature]int{}
	for _, m := range margins {
		for _, p := range m.Parts {
			if p.Block < 0 || p.Column < 0 || p.Value == 0 {
				continue
			}
			f := Feature{Extractor: q.Discriminator.Sources[p.Block].Name, Name: q.columnName(p), Offset: p.Offset}
			if _, listed := places[f]; !listed {
				places[f] = len(features)
				features = append(features, f)
			}
			features[places[f]].Value += p.Value / float64(len(margins))
		}
	}
	slices.SortStableFunc(features, func(a, b Feature) int { return cmp.Compare(math.Abs(b.Value), math.Abs(a.Value)) })
	return features[:min(len(features), shownFeatures)]
}

func (q *inquiry) columnName(p core.Part) string {
	names := q.answers[q.Discriminator.Sources[p.Block]].Columns
	if len(names) == 0 {
		return fmt.Sprint("column ", p.Column)
	}
	place, _ := slices.BinarySearch(q.columns[p.Block], p.Column)
	return names[place]
}
