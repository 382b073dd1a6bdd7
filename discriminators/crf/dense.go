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
	scorer learn.Scorer
	labels []core.Label
	chain  *chain
	// transitions has a weight for each of weighted. It is a matrix [from, to] if that is all of them.
	weighted    []transition
	transitions torch.Tensor

	decoder *decoder
	current []float32 // the transitions that the chain and the decoder have
}

const (
	// transitionRate suits the transitions, each of which is one weight that must move by whole logits.
	transitionRate = 0.01
	// fewTypes is the most for which every transition has a weight. With more, those would be
	// most of the work, and nearly all would be of steps that no training sentence takes.
	fewTypes = 50
)

// denseTransitions returns the transitions that are to have a weight.
func denseTransitions(types core.Types, sentences []core.Sentence) []transition {
	if len(types) <= fewTypes {
		return allTransitions(types.Labels())
	}
	return likelyTransitions(len(types), sentences)
}

func (d *crf) beginDense(ctx context.Context, setting core.Setting, weighted []transition) error {
	L := setting.Types.Labels()
	d.Light = true
	d.Rate = transitionRate
	d.dense = denseModel{scorer: learn.Scorer{LayerNorm: d.LayerNorm, ZeroUnknown: true}, weighted: weighted}
	m := &d.dense
	for label := range L {
		m.labels = append(m.labels, core.Label(label))
	}
	m.chain = newChain(m.labels, true, weighted)
	shape := []int{len(weighted)}
	if m.hasMatrix() {
		shape = []int{L, L}
	}
	return d.Begin(ctx, setting, func() {
		m.scorer.AddTo(&d.Weights, d.inputs, L)
		m.transitions = d.Add("transitions", learn.Plain, torch.Zeros(shape...))
	})
}

func (m *denseModel) hasMatrix() bool { return len(m.weighted) == len(m.labels)*len(m.labels) }

// scores returns [words, labels]. A word's scores are the mean of its pieces'.
func (m *denseModel) scores(blocks []*core.Block, rows []torch.Tensor, training bool) torch.Tensor {
	pieces := learn.PiecesOf(blocks, m.transitions.Device())
	if training {
		return pieces.Mean(m.scorer.Learnt(pieces, blocks, rows))
	}
	return pieces.Mean(m.scorer.Scores(pieces, blocks, rows))
}

// refresh gives the chain the present transitions.
func (m *denseModel) refresh() {
	if now := m.transitions.Floats(); !slices.Equal(now, m.current) {
		m.current = now
		m.chain.setTransitions(m.weighted, now)
		m.decoder = nil
	}
}

// ready returns a decoder for the present transitions.
func (m *denseModel) ready() *decoder {
	m.refresh()
	if m.decoder == nil {
		m.decoder = newDecoder(m.chain)
	}
	return m.decoder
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
		sum = sum.Add(m.transitions.Mul(torch.FromFloats(ofTransitions, m.transitions.Shape()...).To(d.Device)).Sum())
		return sum.Scale(1 / float64(W))
	})
	report.Loss = loss / float64(W)
	return report, gradients, err
}

// gradients returns the batch's loss, with its gradients for the scores [words, labels] and the transitions.
func (m *denseModel) gradients(batch *core.Batch, scores []float32) (loss float64, ofScores, ofTransitions []float32) {
	m.refresh()
	l := learner{lattice: lattice{chain: m.chain}}
	ofEdges := make([]float64, len(l.edges))
	ofScores = make([]float32, 0, len(scores))
	for _, s := range batch.Sentences {
		scores = l.fill(len(s.Tokens), scores)
		loss += l.learn(gold{states: statesOf(s.Labels), ignored: s.Ignored, soft: s.Soft}, ofEdges)
		for _, g := range l.alpha {
			ofScores = append(ofScores, float32(g))
		}
	}
	ofTransitions = make([]float32, len(m.weighted))
	for i, t := range m.weighted {
		if e, found := m.chain.edgeOf(t); found {
			ofTransitions[i] = float32(ofEdges[e])
		}
	}
	return loss, ofScores, ofTransitions
}

func (d *crf) labelDense(batch *core.Batch, blocks []*core.Block) (predictions []core.Prediction, err error) {
	err = d.Infer(batch, blocks, func(rows []torch.Tensor) {
		decoder := d.dense.ready()
		rest := d.dense.scores(blocks, rows, false).Floats()
		for _, s := range batch.Sentences {
			rest = decoder.fill(len(s.Tokens), rest)
			predictions = decoder.decode(predictions)
		}
	})
	return predictions, err
}
