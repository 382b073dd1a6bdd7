// Package spans is a discriminator that scores each candidate span for each event type on its own.
// So triggers may overlap, and one span may have several types.
package spans

import (
	"context"
	"math"
	"path/filepath"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// Plugin is the plugin "spans".
var Plugin = sdk.Discriminator[spans]{
	Name: "spans", Version: "1",
	Doc:   "scores candidate spans, so that triggers may overlap and one may have several types",
	Takes: []core.Features{core.Dense, core.Sparse, core.Prior}, Pooled: true,
}

type spans struct {
	MaxWords  int     `toml:"max_words" min:"0" max:"2048" help:"the most words in a candidate; 0 for as many as the longest training trigger has"`
	Threshold float64 `toml:"threshold" default:"0.5" min:"0.01" max:"0.99" help:"the probability above which a candidate is a trigger"`
	LayerNorm bool    `toml:"layer_norm" default:"true" help:"normalise the joined dense features, as the joint head does"`

	learn.Discriminator
	shape  shape
	scorer learn.Scorer
	bias   torch.Tensor // [MaxWords, types], by a candidate's length
}

// A shape is what a model needs before its weights can be loaded.
type shape struct {
	Inputs   []core.Input `json:"inputs"`
	MaxWords int          `json:"max_words"`
	Types    int          `json:"types"`
}

const (
	shapeFile = "shape.json"
	// biasRate suits the biases, each of which is one weight that must move by whole logits.
	biasRate = 0.01
)

func (d *spans) Fit(ctx context.Context, setting core.Setting, set *core.TrainingSet) error {
	longest := 1
	for _, s := range set.Sentences {
		for _, target := range s.Targets {
			longest = max(longest, target.End-target.Start)
		}
	}
	d.shape = shape{Inputs: set.Inputs, MaxWords: d.MaxWords, Types: len(setting.Types)}
	if d.MaxWords == 0 {
		d.shape.MaxWords = longest
	} else if longest > d.MaxWords {
		core.Say(ctx, "max_words is %d, so triggers of up to %d words cannot be learnt or found", d.MaxWords, longest)
	}
	if !slices.ContainsFunc(set.Inputs, func(in core.Input) bool { return in.Form != core.Prior }) {
		return d.begin(ctx, setting, nil) // nothing will be learnt, and a prior has the odds in it
	}
	return d.begin(ctx, setting, set.Sentences)
}

func (d *spans) begin(ctx context.Context, setting core.Setting, training []core.Sentence) error {
	d.Light = true
	d.Rate = biasRate
	d.scorer = learn.Scorer{LayerNorm: d.LayerNorm, ZeroUnknown: true}
	return d.Begin(ctx, setting, func() {
		d.scorer.AddTo(&d.Weights, d.shape.Inputs, d.shape.columns())
		odds := torch.FromFloats(d.shape.logOdds(training), d.shape.MaxWords, d.shape.Types)
		d.bias = d.Add("bias", learn.Plain, odds)
	})
}

// logOdds returns, for each length and type, the log-odds that a training candidate is a trigger.
// Nearly all are not, and biases that start from that save the first epoch.
func (s shape) logOdds(training []core.Sentence) []float32 {
	odds := make([]float32, s.MaxWords*s.Types)
	words := 0
	for _, sentence := range training {
		words += len(sentence.Tokens)
		for _, target := range sentence.Targets {
			if length := target.End - target.Start; length <= s.MaxWords {
				odds[(length-1)*s.Types+target.Type-1]++
			}
		}
	}
	if words == 0 {
		return odds
	}
	for i, count := range odds {
		odds[i] = float32(math.Log(float64(count+0.5) / float64(words+1)))
	}
	return odds
}

func (d *spans) Save(_ context.Context, dir string) error {
	if err := sdk.SaveJSON(filepath.Join(dir, shapeFile), d.shape); err != nil {
		return err
	}
	return d.SaveWeights(dir)
}

func (d *spans) Load(ctx context.Context, setting core.Setting, dir string) error {
	if err := sdk.LoadJSON(filepath.Join(dir, shapeFile), &d.shape); err != nil {
		return err
	}
	if err := d.begin(ctx, setting, nil); err != nil {
		return err
	}
	return d.LoadWeights(dir)
}

// Loss is the binary cross-entropy of every candidate and type, divided by the number of words.
func (d *spans) Loss(_ context.Context, batch *core.Batch, blocks []*core.Block) (core.Report, [][]float32, error) {
	words := batch.Words()
	var loss float64
	report, gradients, err := d.Minimise(batch, blocks, func(rows []torch.Tensor) torch.Tensor {
		scores := d.scorer.Learnt(learn.PiecesOf(blocks, d.Device), blocks, rows)
		t := d.table(scores)
		var ofScores, ofBias []float32
		loss, ofScores, ofBias = t.gradients(batch.Sentences)
		// This sum is not the loss, but it has the loss's gradient.
		sum := scores.Mul(torch.FromFloats(ofScores, scores.Shape()...).To(d.Device)).Sum()
		sum = sum.Add(d.bias.Mul(torch.FromFloats(ofBias, d.bias.Shape()...).To(d.Device)).Sum())
		return sum.Scale(1 / float64(words))
	})
	report.Loss = loss / float64(words)
	return report, gradients, err
}

func (d *spans) table(scores torch.Tensor) table {
	return table{shape: d.shape, scores: scores.Floats(), bias: d.bias.Floats()}
}

// FindSpans gives the candidates above the threshold. Of overlapping ones of one type, it keeps the likeliest.
func (d *spans) FindSpans(_ context.Context, batch *core.Batch, blocks []*core.Block) ([][]core.TokenSpan, error) {
	blocks = d.shape.withPriorsInColumns(blocks)
	var found [][]core.TokenSpan
	err := d.Infer(batch, blocks, func(rows []torch.Tensor) {
		t := d.table(d.scorer.Scores(learn.PiecesOf(blocks, d.Device), blocks, rows))
		for _, s := range batch.Sentences {
			found = append(found, t.decode(len(s.Tokens), d.Threshold))
			t = t.after(len(s.Tokens))
		}
	})
	return found, err
}

// withPriorsInColumns gives each prior the scorer's columns.
// A candidate's first and last word each bring half of theirs.
func (s shape) withPriorsInColumns(blocks []*core.Block) []*core.Block {
	blocks = slices.Clone(blocks)
	for i, b := range blocks {
		if b.Form() != core.Prior {
			continue
		}
		wide := &core.Block{Width: s.columns(), Values: make([]float32, b.Rows()*s.columns()), Prior: true}
		for word := range b.Rows() {
			byLabel, row := b.Values[word*b.Width:], wide.Values[word*wide.Width:]
			for eventType := range s.Types + 1 {
				half := byLabel[max(core.Outside, core.Begin(eventType))] / 2
				row[s.column(first, eventType)] = half
				row[s.column(last, eventType)] = half
			}
		}
		blocks[i] = wide
	}
	return blocks
}
