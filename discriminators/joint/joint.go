// Package joint is the discriminator of S²-JDN (Li et al., 2021): one linear
// classifier over all extractors' features, normalised together.
//
// In shapes, W counts a batch's words, P their pieces, and L the labels.
package joint

import (
	"context"
	"path/filepath"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// Plugin is the plugin "joint".
var Plugin = sdk.Discriminator[joint]{
	Name: "joint", Version: "1",
	Doc:   "a linear classifier over the layer-normalised features of all extractors",
	Takes: []core.Features{core.Dense},
}

type joint struct {
	LayerNorm   bool   `toml:"layer_norm" default:"true" help:"normalise the joined features, by Eqs. (8) to (10)"`
	ZeroUnknown bool   `toml:"zero_unknown" default:"true" help:"after that, set back to zero the features of an extractor that does not know the word"`
	Pieces      string `toml:"pieces" default:"probabilities" choices:"probabilities,log_probabilities,first" help:"what is averaged over a word's pieces, or only the first piece"`

	learn.Discriminator
	widths []int
	u      torch.Tensor // [L, the sum of widths]
}

const widthsFile = "widths.json"

func (d *joint) Fit(ctx context.Context, setting core.Setting, set *core.TrainingSet) error {
	d.widths = set.Inputs
	total := 0
	for _, width := range d.widths {
		total += width
	}
	return d.Begin(ctx, setting, func() {
		d.u = d.Add("U", learn.Decaying, torch.Normal(0.02, setting.Types.Labels(), total))
	})
}

func (d *joint) Save(_ context.Context, dir string) error {
	if err := sdk.SaveJSON(filepath.Join(dir, widthsFile), d.widths); err != nil {
		return err
	}
	return d.SaveWeights(dir)
}

func (d *joint) Load(ctx context.Context, setting core.Setting, dir string) error {
	var set core.TrainingSet
	if err := sdk.LoadJSON(filepath.Join(dir, widthsFile), &set.Inputs); err != nil {
		return err
	}
	if err := d.Fit(ctx, setting, &set); err != nil {
		return err
	}
	return d.LoadWeights(dir)
}

// Loss is the first term of Eq. (12), divided by the number of words.
func (d *joint) Loss(_ context.Context, batch *core.Batch, blocks []*core.Block) (core.Report, [][]float32, error) {
	return d.Minimise(batch, blocks, func(rows []torch.Tensor) torch.Tensor {
		return learn.NegativeLogLikelihood(batch, d.logProbabilities(blocks, rows))
	})
}

func (d *joint) Label(_ context.Context, batch *core.Batch, blocks []*core.Block) ([]core.Prediction, error) {
	return d.Likeliest(batch, blocks, func(rows []torch.Tensor) torch.Tensor { return d.logProbabilities(blocks, rows) })
}

// logProbabilities returns log p[i] of Eq. (11), [W, L].
func (d *joint) logProbabilities(blocks []*core.Block, rows []torch.Tensor) torch.Tensor {
	pieces := learn.PiecesOf(blocks, d.Device)
	parts := make([]torch.Tensor, len(blocks))
	for i, b := range blocks {
		parts[i] = pieces.Align(b, rows[i])
	}
	r := torch.Cat(1, parts...)
	if d.LayerNorm {
		r = r.LayerNorm(torch.Tensor{}, torch.Tensor{}, 1e-5)
	}
	// U r' is taken block by block, so that zeroing costs L numbers a row and not a block's width.
	var logits torch.Tensor
	u := d.u.Split(1, d.widths...)
	for i, part := range r.Split(1, d.widths...) {
		own := torch.Call("linear", part, u[i])
		if d.ZeroUnknown && blocks[i].Known != nil {
			own = own.Mul(pieces.Spread(indicator(blocks[i].Known).To(d.Device)))
		}
		if i > 0 {
			own = own.Add(logits)
		}
		logits = own
	}
	switch d.Pieces {
	case "first":
		return pieces.First(logits).LogSoftmax()
	case "log_probabilities":
		return pieces.Mean(logits.LogSoftmax())
	}
	return pieces.LogMeanExp(logits.LogSoftmax())
}

// indicator returns [W, 1], with ones for true.
func indicator(flags []bool) torch.Tensor {
	values := make([]float32, len(flags))
	for i, flag := range flags {
		if flag {
			values[i] = 1
		}
	}
	return torch.FromFloats(values, len(values), 1)
}
