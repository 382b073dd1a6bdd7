package conformance

import (
	"errors"
	"fmt"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// A plugin need not read ignored words or soft labels, and one that does not passes with a note.
// One that reads them must be right.

// doubtful says how the word "town" is marked. It is no trigger in training, and occurs in the new sentences.
type doubtful struct{ ignored, relabelled bool }

// in returns a copy of the sentences with the word so marked.
func (d doubtful) in(sentences []core.Sentence) []core.Sentence {
	sentences = slices.Clone(sentences)
	for i := range sentences {
		s := &sentences[i]
		word := slices.IndexFunc(s.Tokens, func(token core.Token) bool { return token.Text == "town" })
		if word >= 0 && d.ignored {
			s.Ignored = make([]bool, len(s.Tokens))
			s.Ignored[word] = true
		}
		if word >= 0 && d.relabelled {
			s.Labels = slices.Clone(s.Labels)
			s.Labels[word] = core.Begin(1)
		}
	}
	return sentences
}

// softened returns a copy of the sentences in which each target has that probability.
func softened(sentences []core.Sentence, probability float32) []core.Sentence {
	sentences = slices.Clone(sentences)
	for i := range sentences {
		s := &sentences[i]
		s.Targets = slices.Clone(s.Targets)
		for k := range s.Targets {
			s.Targets[k].Score = probability
		}
		types.Soften(s)
	}
	return sentences
}

// An outcome is what a component makes of some labelled sentences.
type outcome func([]core.Sentence) ([]answer, error)

// afterFitting is the outcome of fitting: the answers for the new sentences.
func (t *trial) afterFitting(sentences []core.Sentence) ([]answer, error) {
	if err := t.fitTo(sentences); err != nil {
		return nil, err
	}
	return t.answers(t.fresh)
}

// lossOn is the outcome of a training pass of a fitted component: its loss.
func (t *trial) lossOn(sentences []core.Sentence) ([]answer, error) {
	batch := trainingBatch(sentences, 7)
	report, err := t.step(batch, t.blocks(batch), look)
	return []answer{{values: []float32{float32(report.Loss)}}}, err
}

// each returns the outcome for each set of sentences.
func (o outcome) each(sets ...[]core.Sentence) (all [][]answer, err error) {
	for _, sentences := range sets {
		answers, err := o(sentences)
		if err != nil {
			return nil, err
		}
		all = append(all, answers)
	}
	return all, nil
}

func (t *trial) ignoredWords() error {
	// Fitting may read an ignored word's label as the context of its neighbours, but a loss may not learn from it.
	labelMatters, heeded, err := t.effectOfIgnoring(t.afterFitting)
	if err != nil {
		return err
	}
	var remark error
	if labelMatters && !heeded {
		remark = note("its fitting takes an ignored word for no event; leave such words out")
	}
	if !t.learns() {
		return remark
	}
	if err := t.fit(); err != nil {
		return err
	}
	labelMatters, heeded, err = t.effectOfIgnoring(t.lossOn)
	switch {
	case err != nil:
		return err
	case !heeded && (labelMatters || t.Description.Spans): // a loss on spans reads no labels
		return note("its loss takes an ignored word for no event; leave such words out")
	case labelMatters:
		return errors.New("the label of an ignored word changes its loss")
	}
	return remark
}

// effectOfIgnoring reports whether an ignored word's label changes the outcome, and whether the mark does.
func (t *trial) effectOfIgnoring(of outcome) (labelMatters, heeded bool, err error) {
	marked, err := of.each(doubtful{ignored: true}.in(t.training), doubtful{true, true}.in(t.training))
	if err != nil {
		return false, false, err
	}
	unmarked, err := of.each(t.training, doubtful{relabelled: true}.in(t.training))
	return !same(marked[0], marked[1]), !slices.EqualFunc(marked, unmarked, same), err
}

func (t *trial) softLabels() error {
	if err := t.train(); err != nil {
		return err
	}
	losses, err := outcome(t.lossOn).each(t.training, softened(t.training, 1), softened(t.training, 0.5))
	if err != nil {
		return err
	}
	hard, certain, uncertain := losses[0], losses[1], losses[2]
	if !same(hard, certain) {
		return fmt.Errorf("its loss is %.4g on hard labels, but %.4g on soft labels that say the same",
			hard[0].values[0], certain[0].values[0])
	}
	if same(hard, uncertain) {
		return note("its loss does not use soft labels")
	}
	return nil
}
