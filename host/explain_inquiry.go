package host

import (
	"context"
	"fmt"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/score"
)

// An inquiry gathers what the components say of some words of a batch.
type inquiry struct {
	*team
	calibration *score.Calibration
	text        []rune // of the document
	batch       *core.Batch

	// words numbers, through the batch, the words to explain. The next four lists follow it.
	words     []int
	tokens    []core.Token
	decisions []decision
	reasons   []core.Explanation
	without   []decision // nil if there are no statistics

	said map[*member]core.Testimony
	// columns lists, for each extractor, those that it was asked to name.
	columns [][]int32
}

// A decision is the prediction for a word, and the trigger that the word is in, if any.
// The words of one trigger share the pointer.
type decision struct {
	core.Prediction
	trigger *core.Trigger
}

func (q *inquiry) explain(ctx context.Context, focus Focus) ([]Explanation, error) {
	predictions, blocks, err := q.label(ctx, q.batch)
	defer releaseBlocks(blocks)
	if err != nil {
		return nil, err
	}
	q.pick(focus, q.decode(predictions))
	if q.words == nil {
		return nil, nil
	}
	if err := q.askWhy(ctx, blocks); err != nil {
		return nil, err
	}
	if err := q.askWithoutStatistics(ctx, blocks); err != nil {
		return nil, err
	}
	if err := q.askWitnesses(ctx); err != nil {
		return nil, err
	}
	explanations := make([]Explanation, len(q.words))
	for i := range explanations {
		explanations[i] = q.explanation(i)
	}
	return explanations, nil
}

// decode gives each word of the batch its trigger, scored as by [Model.Tag].
func (q *inquiry) decode(predictions []core.Prediction) []decision {
	decisions := make([]decision, 0, len(predictions))
	for _, s := range q.batch.Sentences {
		own := predictions[len(decisions):][:len(s.Tokens)]
		triggers := q.types.Decode(s.Tokens, own)
		for i := range triggers {
			t := &triggers[i]
			t.Text = string(q.text[t.Start:t.End])
			t.Score = q.calibration.Apply(roundedScore(t.Score))
		}
		for i, token := range s.Tokens {
			word := decision{Prediction: own[i]}
			if word.Label != core.Outside {
				word.trigger = &triggers[0]
				if token.End == word.trigger.End {
					triggers = triggers[1:]
				}
			}
			decisions = append(decisions, word)
		}
	}
	return decisions
}

func (q *inquiry) pick(focus Focus, decisions []decision) {
	first := 0
	for _, s := range q.batch.Sentences {
		own := decisions[first:][:len(s.Tokens)]
		for i, picked := range focus.picks(q.text, s.Tokens, own) {
			if picked {
				q.words = append(q.words, first+i)
				q.tokens = append(q.tokens, s.Tokens[i])
				q.decisions = append(q.decisions, own[i])
			}
		}
		first += len(s.Tokens)
	}
}

// askWhy asks the discriminator for its reasons. One that has none gives only each word's label.
func (q *inquiry) askWhy(ctx context.Context, blocks []*core.Block) error {
	q.columns = make([][]int32, len(blocks))
	if !q.discriminator.Description.Explains {
		for _, word := range q.decisions {
			q.reasons = append(q.reasons, core.Explanation{Leading: []core.Prediction{word.Prediction}})
		}
		return nil
	}
	return q.discriminator.call(ctx, func(ctx context.Context, m *member) (err error) {
		q.reasons, err = m.running.(core.Explainer).Explain(ctx, q.batch, blocks, q.words)
		if err != nil {
			return err
		}
		if len(q.reasons) != len(q.words) {
			return fmt.Errorf("it explained %d words of %d", len(q.reasons), len(q.words))
		}
		for _, reason := range q.reasons {
			if err := q.types.Check(reason.Leading, max(1, len(reason.Leading))); err != nil {
				return fmt.Errorf("in an explanation: %w", err)
			}
			if err := q.noteColumns(reason.Margins, blocks); err != nil {
				return err
			}
		}
		return nil
	})
}

// noteColumns checks the margins' columns, and keeps them for the extractors to name.
func (q *inquiry) noteColumns(margins []core.Margin, blocks []*core.Block) error {
	for _, margin := range margins {
		for _, p := range margin.Parts {
			if p.Block < 0 {
				continue
			}
			if p.Block >= len(blocks) || int(p.Column) >= blocks[p.Block].Width {
				return fmt.Errorf("its explanation has column %d of block %d, which is not there", p.Column, p.Block)
			}
			if p.Column >= 0 {
				q.columns[p.Block] = append(q.columns[p.Block], p.Column)
			}
		}
	}
	return nil
}

// askWithoutStatistics labels the batch again, as if no statistical extractor knew any word.
func (q *inquiry) askWithoutStatistics(ctx context.Context, blocks []*core.Block) error {
	blind := slices.Clone(blocks)
	for i, m := range q.extractors {
		if m.Description.Kind == core.KindStatistical {
			blind[i] = new(*blocks[i])
			blind[i].Values = make([]float32, len(blocks[i].Values))
			blind[i].Known = make([]bool, q.batch.Words())
		}
	}
	if slices.Equal(blind, blocks) {
		return nil
	}
	predictions, err := q.decide(ctx, q.batch, blind)
	if err != nil {
		return err
	}
	decisions := q.decode(predictions)
	for _, word := range q.words {
		q.without = append(q.without, decisions[word])
	}
	return nil
}

func (q *inquiry) askWitnesses(ctx context.Context) error {
	texts := make([]string, len(q.tokens))
	for i, token := range q.tokens {
		texts[i] = token.Text
	}
	q.said = map[*member]core.Testimony{}
	for _, m := range q.members {
		var columns []int32
		if i := slices.Index(q.extractors, m); i >= 0 {
			slices.Sort(q.columns[i])
			q.columns[i] = slices.Compact(q.columns[i])
			columns = q.columns[i]
		}
		said, err := q.testimony(ctx, m, texts, columns)
		if err != nil {
			return err
		}
		q.said[m] = said
	}
	return nil
}

// testimony returns a member's checked answer, which is empty if it is no witness.
func (t *team) testimony(ctx context.Context, m *member, words []string, columns []int32) (core.Testimony, error) {
	var said core.Testimony
	if !m.Description.Testifies {
		return said, nil
	}
	err := m.call(ctx, func(ctx context.Context, m *member) (err error) {
		said, err = m.running.(core.Witness).Testify(ctx, words, columns)
		if err != nil {
			return err
		}
		return t.checkTestimony(said, len(words), len(columns))
	})
	return said, err
}

func (t *team) checkTestimony(said core.Testimony, words, columns int) error {
	for _, list := range []struct{ length, want int }{
		{len(said.Pieces), words},
		{len(said.Counts), words},
		{len(said.Weights), words},
		{len(said.Columns), columns},
	} {
		if list.length != 0 && list.length != list.want {
			return fmt.Errorf("it testified on %d words or columns of %d", list.length, list.want)
		}
	}
	for _, counts := range said.Counts {
		if len(counts) != len(t.types)+1 {
			return fmt.Errorf("its counts are not for the %d types and Other", len(t.types))
		}
	}
	return nil
}
