package crf

import (
	"context"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// A denseModel has a state for every label. libtorch computes the words' scores, and
// the lattice everything after them.
type denseModel struct {
	scorer      learn.Scorer
	labels      []core.Label
	transitions torch.Tensor // [from, to]

	built     *decoder
	builtFrom []float32 // the transitions as they were then
}

// transitionRate suits the transitions, each of which is one weight that must move by whole logits.
const transitionRate = 0.01

func (d *crf) beginDense(ctx context.Context, setting core.Setting) error {
	L := setting.Types.Labels()
	d.Light = true
	d.Rate = transitionRate
	d.dense = denseModel{scorer: learn.Scorer{LayerNorm: d.LayerNorm, ZeroUnknown: true}}
	for label := range L {
		d.dense.labels = append(d.dense.labels, core.Label(label))
	}
	return d.Begin(ctx, setting, func() {
		d.dense.scorer.AddTo(&d.Weights, d.inputs, L)
		d.dense.transitions = d.Add("transitions", learn.Plain, torch.Zeros(L, L))
	})
}

// scores returns [words, labels]. A word's scores are the mean of its pieces'.
func (m *denseModel) scores(blocks []*core.Block, rows []torch.Tensor, training bool) torch.Tensor {
	pieces := learn.PiecesOf(blocks, m.transitions.Device())
	if training {
		return pieces.Mean(m.scorer.Learnt(pieces, blocks, rows))
	}
	return pieces.Mean(m.scorer.Scores(pieces, blocks, rows))
}

func (m *denseModel) chain() *chain {
	return chainOf(m.labels, m.transitions.Floats(), func(int, int) bool { return true })
}

// decoder returns one for the present transitions. Building it takes labels³ steps.
func (m *denseModel) decoder() *decoder {
	if now := m.transitions.Floats(); !slices.Equal(now, m.builtFrom) {
		m.built, m.builtFrom = newDecoder(m.chain()), now
	}
	return m.built
}

// fill begins a sentence with the first of the scores, and returns the rest.
func (l *lattice) fill(words int, scores []float32) []float32 {
	l.begin(words)
	for i := range l.score {
		l.score[i] = float64(scores[i])
	}
	return scores[len(l.score):]
}

// Loss is minus the log-probability of the gold sequences, divided by the number of words.
func (d *crf) Loss(_ context.Context, batch *core.Batch, blocks []*core.Block) (core.Report, [][]float32, error) {
	m := &d.dense
	W, L := batch.Words(), len(m.labels)
	var loss float64
	report, gradients, err := d.Minimise(batch, blocks, func(rows []torch.Tensor) torch.Tensor {
		scores := m.scores(blocks, rows, true)
		var ofScores, ofTransitions []float32
		loss, ofScores, ofTransitions = m.gradients(batch, scores.Floats())
		// This sum is not the loss, but it has the loss's gradient.
		sum := scores.Mul(torch.FromFloats(ofScores, W, L).To(d.Device)).Sum()
		sum = sum.Add(m.transitions.Mul(torch.FromFloats(ofTransitions, L, L).To(d.Device)).Sum())
		return sum.Scale(1 / float64(W))
	})
	report.Loss = loss / float64(W)
	return report, gradients, err
}

// gradients returns the batch's loss, with its gradients for the scores [words, labels] and the transitions.
func (m *denseModel) gradients(batch *core.Batch, scores []float32) (loss float64, ofScores, ofTransitions []float32) {
	l := learner{lattice: lattice{chain: m.chain()}}
	ofEdges := make([]float64, len(l.edges))
	ofScores = make([]float32, 0, len(scores))
	for _, s := range batch.Sentences {
		scores = l.fill(len(s.Tokens), scores)
		states := make([]int32, len(s.Labels))
		for t, label := range s.Labels {
			states[t] = int32(label)
		}
		loss += l.learn(gold{states: states, ignored: s.Ignored, soft: s.Soft}, ofEdges)
		for _, g := range l.alpha {
			ofScores = append(ofScores, float32(g))
		}
	}
	L := len(m.labels)
	ofTransitions = make([]float32, L*L)
	for i, e := range l.edges {
		ofTransitions[int(e.from)*L+int(e.to)] = float32(ofEdges[i])
	}
	return loss, ofScores, ofTransitions
}

func (d *crf) labelDense(batch *core.Batch, blocks []*core.Block) (predictions []core.Prediction, err error) {
	err = d.Infer(batch, blocks, func(rows []torch.Tensor) {
		decoder, rest := d.dense.decoder(), d.dense.scores(blocks, rows, false).Floats()
		for _, s := range batch.Sentences {
			rest = decoder.fill(len(s.Tokens), rest)
			predictions = decoder.decode(predictions)
		}
	})
	return predictions, err
}
