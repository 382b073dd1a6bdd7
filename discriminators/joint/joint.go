// Package joint is the discriminator of S²-JDN (Li et al., 2021): one linear
// classifier over all extractors' features, normalised together.
package joint

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// Plugin is the plugin "joint".
var Plugin = sdk.Discriminator[joint]{
	Name: "joint", Version: "1",
	Doc:   "a linear classifier over the layer-normalised features of all extractors",
	Takes: []core.Features{core.Dense, core.Sparse, core.Prior},
}

type joint struct {
	LayerNorm   bool    `toml:"layer_norm" default:"true" help:"apply layer normalisation to the concatenated dense features, Eqs. (8) to (10)"`
	ZeroUnknown bool    `toml:"zero_unknown" default:"true" help:"after layer normalisation, zero the features of an extractor that never saw the word"`
	Pieces      string  `toml:"pieces" default:"probabilities" choices:"probabilities,log_probabilities,first" help:"how a word's wordpieces are pooled: the mean of their probabilities, the mean of their log-probabilities, or the first wordpiece alone"`
	EventWeight float64 `toml:"event_weight" default:"1" min:"0.01" max:"1000" help:"the weight of a trigger's words in the loss, where other words have 1"`

	learn.Discriminator
	inputs []core.Input
	scorer learn.Scorer // U r' of Eqs. (8) to (11)
}

const inputsFile = "inputs.json"

func (d *joint) Fit(ctx context.Context, setting core.Setting, set *core.TrainingSet) error {
	if err := learn.CheckInputs(set.Inputs, setting.Types.Labels()); err != nil {
		return err
	}
	return d.begin(ctx, setting, set.Inputs)
}

func (d *joint) begin(ctx context.Context, setting core.Setting, inputs []core.Input) error {
	d.Light = true
	d.inputs = inputs
	d.scorer = learn.Scorer{LayerNorm: d.LayerNorm, ZeroUnknown: d.ZeroUnknown}
	return d.Begin(ctx, setting, func() { d.scorer.AddTo(&d.Weights, d.inputs, setting.Types.Labels()) })
}

func (d *joint) Save(_ context.Context, dir string) error {
	if err := sdk.SaveJSON(filepath.Join(dir, inputsFile), d.inputs); err != nil {
		return err
	}
	return d.SaveWeights(dir)
}

func (d *joint) Load(ctx context.Context, setting core.Setting, dir string) error {
	var inputs []core.Input
	if err := sdk.LoadJSON(filepath.Join(dir, inputsFile), &inputs); err != nil {
		return err
	}
	if err := d.begin(ctx, setting, inputs); err != nil {
		return err
	}
	return d.LoadWeights(dir)
}

// Loss is the first term of Eq. (12), divided by the number of words.
func (d *joint) Loss(_ context.Context, batch *core.Batch, blocks []*core.Block) (core.Report, [][]float32, error) {
	return d.Minimise(batch, blocks, func(rows []torch.Tensor) torch.Tensor {
		pieces := learn.PiecesOf(blocks, d.Device)
		logProbabilities := d.overPieces(pieces, d.scorer.Learnt(pieces, blocks, rows))
		return learn.NegativeLogLikelihood(batch, d.weighted(logProbabilities))
	})
}

// weighted multiplies the columns of all labels but O by the weight of events.
func (d *joint) weighted(logProbabilities torch.Tensor) torch.Tensor {
	if d.EventWeight == 1 {
		return logProbabilities
	}
	weights := slices.Repeat([]float32{float32(d.EventWeight)}, logProbabilities.Shape()[1])
	weights[core.Outside] = 1
	return logProbabilities.Mul(torch.FromFloats(weights, len(weights)).To(d.Device))
}

func (d *joint) Label(_ context.Context, batch *core.Batch, blocks []*core.Block) ([]core.Prediction, error) {
	return d.Likeliest(batch, blocks, func(rows []torch.Tensor) torch.Tensor {
		pieces := learn.PiecesOf(blocks, d.Device)
		return d.overPieces(pieces, d.scorer.Scores(pieces, blocks, rows))
	})
}

// overPieces turns the pieces' logits into the words' log-probabilities, log p[i] of Eq. (11).
func (d *joint) overPieces(pieces *learn.Pieces, logits torch.Tensor) torch.Tensor {
	switch d.Pieces {
	case "first":
		return pieces.First(logits).LogSoftmax()
	case "log_probabilities":
		return pieces.Mean(logits.LogSoftmax())
	}
	return pieces.LogMeanExp(logits.LogSoftmax())
}
