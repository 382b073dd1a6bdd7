package learn

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// Led supplies Fit, Save and Load for a discriminator that runs a network of its own on its first
// input, which is dense. Any further input adds to the words' scores through a [Scorer], so that
// features and priors can be put beside any such network. Its plugin must ask for pooled features.
type Led struct {
	Discriminator
	inputs []core.Input
	others Scorer
}

const inputsFile = "inputs.json"

// FitWith runs build, which adds the network's weights for the width of the first input.
func (d *Led) FitWith(ctx context.Context, setting core.Setting, inputs []core.Input, build func(width int)) error {
	if len(inputs) == 0 || inputs[0].Form != core.Dense {
		return errors.New("its first input must be dense features; put their extractor first, or first in input")
	}
	if err := CheckInputs(inputs, setting.Types.Labels()); err != nil {
		return err
	}
	d.inputs = inputs
	d.others = Scorer{LayerNorm: true, ZeroUnknown: true}
	return d.Begin(ctx, setting, func() {
		build(inputs[0].Width)
		d.others.AddTo(&d.Weights, inputs[1:], setting.Types.Labels())
	})
}

// Save implements [core.Fitter].
func (d *Led) Save(_ context.Context, dir string) error {
	return errors.Join(sdk.SaveJSON(filepath.Join(dir, inputsFile), d.inputs), d.SaveWeights(dir))
}

// LoadWith is like FitWith, and then reads the weights.
func (d *Led) LoadWith(ctx context.Context, setting core.Setting, dir string, build func(width int)) error {
	var inputs []core.Input
	if err := sdk.LoadJSON(filepath.Join(dir, inputsFile), &inputs); err != nil {
		return err
	}
	if err := d.FitWith(ctx, setting, inputs, build); err != nil {
		return err
	}
	return d.LoadWeights(dir)
}

// Others returns the scores [words, labels] of all inputs but the first, or the zero tensor if they
// give none. In training that leaves out the priors.
func (d *Led) Others(batch *core.Batch, blocks []*core.Block, rows []torch.Tensor) torch.Tensor {
	if batch.Training {
		return d.others.Learnt(&Pieces{}, blocks[1:], rows[1:])
	}
	return d.others.Scores(&Pieces{}, blocks[1:], rows[1:])
}
