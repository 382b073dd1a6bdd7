// Package gates is the head of G-GCN (Lai, Nguyen and Nguyen, 2020). Each word gates the states of two
// graph layers, so that it sees the sentence in its own way.
package gates

import (
	"context"
	"errors"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/syntax"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// Plugin is the plugin "gates".
var Plugin = sdk.Discriminator[gates]{
	Name: "gates", Version: "1", Needs: []string{core.LayerHead},
	Doc:   "G-GCN's head, over a graph with two layers and all_layers: each word gates the sentence's states",
	Takes: []core.Features{core.Dense, core.Sparse, core.Prior}, Pooled: true,
}

type gates struct {
	Diversity  float64 `toml:"diversity" default:"0.01" min:"0" help:"the weight of the loss that makes the two gates differ"`
	Importance float64 `toml:"importance" default:"0.01" min:"0" help:"the weight of the loss that ties a word's importance to its distance in the parse"`
	Dropout    float64 `toml:"dropout" default:"0.25" min:"0" max:"0.95" help:"dropout before the classifier"`

	learn.Led
	width         int // of each of the three parts of the first input
	first, second gate
	classify      learn.Linear
	relevance     torch.Tensor // [labels, width]
}

// A gate is two sigmoid layers.
type gate [2]learn.Linear

func (g gate) of(h torch.Tensor) torch.Tensor { return g[1].Apply(g[0].Apply(h).Sigmoid()).Sigmoid() }

func (d *gates) Fit(ctx context.Context, setting core.Setting, set *core.TrainingSet) error {
	return d.FitWith(ctx, setting, set.Inputs, func(width int) { d.build(width, setting.Types.Labels()) })
}

func (d *gates) Load(ctx context.Context, setting core.Setting, dir string) error {
	return d.LoadWith(ctx, setting, dir, func(width int) { d.build(width, setting.Types.Labels()) })
}

func (d *gates) build(inputWidth, labels int) {
	if inputWidth%3 != 0 {
		torch.Fail(errors.New("its first input must be a graph with layers = 2 and all_layers = true"))
	}
	d.width = inputWidth / 3
	square := func(name string) learn.Linear { return d.AddLinear(name, d.width, d.width) }
	d.first = gate{square("first.0"), square("first.1")}
	d.second = gate{square("second.0"), square("second.1")}
	d.classify = d.AddLinear("classify", 2*d.width, labels)
	d.relevance = d.Add("relevance", learn.Decaying, torch.Normal(0.02, labels, d.width))
}

// states is a batch's forward pass. Each tensor has a row for each word.
type states struct {
	h0, h1, h2, secondGate, logits torch.Tensor
	// overSentence gives each word the maximum of its sentence's rows. Gates are positive, so they
	// can be applied after it, and one maximum serves every word.
	overSentence func(torch.Tensor) torch.Tensor
}

func (d *gates) forward(batch *core.Batch, blocks []*core.Block, rows []torch.Tensor) states {
	h := rows[0].Split(1, d.width, d.width, d.width)
	sentenceOf := torch.FromInts(batch.SentenceOfWords()).To(d.Device)
	s := states{h0: h[0], h1: h[1], h2: h[2], secondGate: d.second.of(h[0])}
	s.overSentence = func(x torch.Tensor) torch.Tensor {
		return x.MaxInto(len(batch.Sentences), sentenceOf).Rows(sentenceOf)
	}
	seen := torch.Cat(1, s.h0, s.secondGate.Mul(s.overSentence(s.h2)))
	s.logits = d.classify.Apply(seen.Dropout(learn.InTraining(batch, d.Dropout)))
	if others := d.Others(batch, blocks, rows); !others.IsZero() {
		s.logits = s.logits.Add(others)
	}
	return s
}

func (d *gates) Label(_ context.Context, batch *core.Batch, blocks []*core.Block) ([]core.Prediction, error) {
	return d.Likeliest(batch, blocks, func(rows []torch.Tensor) torch.Tensor {
		return d.forward(batch, blocks, rows).logits.LogSoftmax()
	})
}

func (d *gates) Loss(_ context.Context, batch *core.Batch, blocks []*core.Block) (core.Report, [][]float32, error) {
	return d.Minimise(batch, blocks, func(rows []torch.Tensor) torch.Tensor {
		s := d.forward(batch, blocks, rows)
		pooled := s.overSentence(s.h1)
		likeness := d.first.of(s.h0).Mul(pooled).Mul(s.secondGate.Mul(pooled)).Sum()
		penalties := likeness.Scale(d.Diversity).Add(d.importanceLoss(batch, s).Scale(d.Importance))
		crossEntropy := learn.NegativeLogLikelihood(batch, s.logits.LogSoftmax())
		return crossEntropy.Add(penalties.Scale(1 / float64(batch.Words())))
	})
}

// importanceLoss sums, over the words, softmax(q)·softmax(d): q is how much each other word of the
// sentence supports the word's logits, and d is their distance in the parse.
func (d *gates) importanceLoss(batch *core.Batch, s states) torch.Tensor {
	queries := torch.Call("matmul", s.logits, d.relevance).Mul(s.secondGate).Split(0, batch.Lengths()...)
	keys := s.h2.Split(0, batch.Lengths()...)
	sum := torch.Zeros().To(d.Device)
	for i, sentence := range batch.Sentences {
		support := torch.Call("linear", queries[i], keys[i]).Softmax()
		sum = sum.Add(support.Mul(distances(sentence).To(d.Device).Softmax()).Sum())
	}
	return sum
}

// distances returns [n, n]. Words under different roots are one arc further apart than any others.
func distances(s core.Sentence) torch.Tensor {
	tree, err := syntax.Of(s)
	torch.Fail(err)
	n := len(s.Tokens)
	values := make([]float32, 0, n*n)
	for word := range n {
		_, arcs := tree.Nearest(word)
		apart := slices.Max(arcs) + 1
		for _, count := range arcs {
			if count < 0 {
				count = apart
			}
			values = append(values, float32(count))
		}
	}
	return torch.FromFloats(values, n, n)
}
