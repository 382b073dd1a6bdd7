// Package explain asks a running pipeline why it labels words as it does, and puts the answers together.
package explain

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/host/internal/rules"
	"github.com/evoke-nlp/evoke/host/internal/runtime"
)

// Document says why the words in focus get their labels. The words come in the order of the text.
func Document(
	ctx context.Context, p *runtime.Pipeline, calibration *score.Calibration, doc core.Document, focus Focus,
) ([]Explanation, error) {
	if err := doc.Check(); err != nil {
		return nil, err
	}
	text := []rune(doc.Text)
	inFocus := func(s core.Sentence) bool {
		return focus.isZero() || slices.Contains(focus.names(text, s.Tokens), true)
	}
	runs := slices.DeleteFunc(p.Runs(runtime.Split(p.Conventions, doc, 0), 0), func(run runtime.Run) bool {
		return !slices.ContainsFunc(run, inFocus)
	})
	explanations := []Explanation{}
	for batch := range p.TaggingBatches(runs) {
		q := &inquiry{Pipeline: p, calibration: calibration, text: text, batch: batch}
		err := p.WithFeatures(ctx, batch, func(ctx context.Context, features runtime.Features) error {
			more, err := q.explain(ctx, focus, features)
			explanations = append(explanations, more...)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return explanations, nil
}

// An inquiry gathers what the components say of some words of a batch.
type inquiry struct {
	*runtime.Pipeline
	calibration *score.Calibration
	text        []rune // of the document
	batch       *core.Batch

	// words holds the indices, within the batch, of the words to explain.
	// The next four slices have an element for each of them.
	words             []int
	tokens            []core.Token
	decisions         []decision
	reasons           []core.Explanation
	withoutStatistics []decision // nil if there are no statistics

	// answers holds what each stage knows of the words and columns.
	answers map[*runtime.Stage]core.Testimony
	// columns lists, for each extractor, those that it was asked to name.
	columns [][]int32
}

// A decision is the prediction for a word, and the trigger that the word is in, if any.
// The words of one trigger share the pointer.
type decision struct {
	core.Prediction
	trigger *core.Trigger
	// ruledBy is empty unless a rule has changed the word's label. Overruled is then the discriminator's.
	ruledBy   rules.Source
	overruled core.Prediction
}

func (q *inquiry) explain(ctx context.Context, focus Focus, features runtime.Features) ([]Explanation, error) {
	decisions, err := q.decide(ctx, features)
	if err != nil {
		return nil, err
	}
	q.pick(focus, decisions)
	if q.words == nil {
		return nil, nil
	}
	if err := q.askWhy(ctx, features.For(q.Discriminator)); err != nil {
		return nil, err
	}
	if err := q.askWithoutStatistics(ctx, features); err != nil {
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

// decide gives each word of the batch its prediction and its trigger, scored as in tagging.
// A word in several triggers gets the one with the highest score.
func (q *inquiry) decide(ctx context.Context, features runtime.Features) ([]decision, error) {
	predictions, spans, err := q.Decide(ctx, q.batch, features)
	if err != nil {
		return nil, err
	}
	decisions := make([]decision, len(predictions))
	for i, p := range predictions {
		decisions[i].Prediction = p
	}
	q.overrule(spans, decisions)
	for _, some := range spans {
		slices.SortStableFunc(some, func(a, b core.TokenSpan) int { return cmp.Compare(b.Score, a.Score) })
	}
	triggers, err := q.Triggers(ctx, q.batch, features, spans)
	if err != nil {
		return nil, err
	}
	rest := decisions
	for i, s := range q.batch.Sentences {
		for k, t := range slices.Backward(triggers[i]) {
			t.Text = string(q.text[t.Start:t.End])
			t.Score = q.calibration.Apply(t.Score)
			for n, a := range t.Arguments {
				t.Arguments[n].Text = string(q.text[a.Start:a.End])
			}
			for word := spans[i][k].Start; word < spans[i][k].End; word++ {
				rest[word].trigger = &t
			}
		}
		rest = rest[len(s.Tokens):]
	}
	return decisions, nil
}

// overrule applies the model's rules to the spans of the batch's sentences, and to the decisions on their words.
func (q *inquiry) overrule(spans [][]core.TokenSpan, decisions []decision) {
	for i, s := range q.batch.Sentences {
		var sources []rules.Source
		spans[i], sources = q.Rules.Apply(q.Types, s.Tokens, spans[i])
		for word, ruled := range core.LabelsOf(spans[i], len(s.Tokens)) {
			if d := &decisions[word]; sources != nil && sources[word] != "" && ruled.Label != d.Label {
				*d = decision{
					Prediction: core.Prediction{Label: ruled.Label, Score: 1},
					ruledBy:    sources[word], overruled: d.Prediction,
				}
			}
		}
		decisions = decisions[len(s.Tokens):]
	}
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
	if !q.Discriminator.Description.Explains {
		for _, word := range q.decisions {
			q.reasons = append(q.reasons, core.Explanation{Leading: []core.Prediction{word.Prediction}})
		}
		return nil
	}
	return q.Discriminator.Call(ctx, func(ctx context.Context, stage *runtime.Stage) (err error) {
		q.reasons, err = stage.Running.(core.Explainer).Explain(ctx, q.batch, blocks, q.words)
		if err != nil {
			return err
		}
		if len(q.reasons) != len(q.words) {
			return fmt.Errorf("it explained %d words of %d", len(q.reasons), len(q.words))
		}
		for _, reason := range q.reasons {
			if err := q.Types.Check(reason.Leading, max(1, len(reason.Leading))); err != nil {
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
func (q *inquiry) askWithoutStatistics(ctx context.Context, features runtime.Features) error {
	zeroed, err := q.Replace(ctx, q.batch, features, func(s *runtime.Stage, block core.Block) *core.Block {
		if s.Description.Kind != core.KindStatistical {
			return nil
		}
		block.Values = make([]float32, len(block.Values))
		block.Known = make([]bool, q.batch.Words())
		return &block
	})
	if err != nil || slices.Equal(zeroed, features) {
		return err
	}
	decisions, err := q.decide(ctx, zeroed)
	if err != nil {
		return err
	}
	for _, word := range q.words {
		q.withoutStatistics = append(q.withoutStatistics, decisions[word])
	}
	return nil
}

func (q *inquiry) askWitnesses(ctx context.Context) error {
	texts := make([]string, len(q.tokens))
	for i, token := range q.tokens {
		texts[i] = token.Text
	}
	q.answers = map[*runtime.Stage]core.Testimony{}
	for _, stage := range q.Stages {
		var columns []int32
		if i := slices.Index(q.Discriminator.Sources, stage); i >= 0 {
			slices.Sort(q.columns[i])
			q.columns[i] = slices.Compact(q.columns[i])
			columns = q.columns[i]
		}
		answer, err := testimony(ctx, stage, q.Types, texts, columns)
		if err != nil {
			return err
		}
		q.answers[stage] = answer
	}
	return nil
}

// testimony returns a stage's checked answer, which is empty if it is no witness.
func testimony(
	ctx context.Context, stage *runtime.Stage, types core.Types, words []string, columns []int32,
) (core.Testimony, error) {
	var answer core.Testimony
	if !stage.Description.Testifies {
		return answer, nil
	}
	err := stage.Call(ctx, func(ctx context.Context, stage *runtime.Stage) (err error) {
		answer, err = stage.Running.(core.Witness).Testify(ctx, words, columns)
		if err != nil {
			return err
		}
		return checkTestimony(answer, types, len(words), len(columns))
	})
	return answer, err
}

func checkTestimony(answer core.Testimony, types core.Types, words, columns int) error {
	for _, list := range []struct{ length, want int }{
		{len(answer.Pieces), words},
		{len(answer.Counts), words},
		{len(answer.Weights), words},
		{len(answer.Columns), columns},
	} {
		if list.length != 0 && list.length != list.want {
			return fmt.Errorf("it testified on %d words or columns of %d", list.length, list.want)
		}
	}
	for _, counts := range answer.Counts {
		if len(counts) != len(types)+1 {
			return fmt.Errorf("its counts are not for the %d types and Other", len(types))
		}
	}
	return nil
}
