// Package crf is a linear-chain conditional random field (Lafferty et al., 2001) over
// B-I-O labels. It never gives an I label that continues nothing.
//
// On sparse features, with or without priors, it is fitted by L-BFGS, without libtorch.
// With any dense block it is trained by gradient, together with the extractors.
package crf

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/learn"
)

// Plugin is the plugin "crf".
var Plugin = sdk.Discriminator[crf]{
	Name: "crf", Version: "1", Seedless: true,
	Doc:   "a linear-chain conditional random field",
	Takes: []core.Features{core.Dense, core.Sparse, core.Prior}, Solves: true,
}

type crf struct {
	L1         float64 `toml:"l1" default:"0.1" min:"0" help:"on sparse features alone: the L1 penalty"`
	L2         float64 `toml:"l2" default:"0.1" min:"0" help:"on sparse features alone: the L2 penalty"`
	Iterations int     `toml:"iterations" default:"100" min:"1" help:"on sparse features alone: L-BFGS's limit"`
	LayerNorm  bool    `toml:"layer_norm" default:"true" help:"normalise the joined dense features, as joint does"`

	learn.Discriminator
	inputs []core.Input
	sparse *sparseModel // nil if it is trained by gradient
	dense  denseModel
}

const inputsFile = "inputs.json"

// Prepare needs nothing: a pipeline with dense features gets libtorch for its extractors.
func (*crf) Prepare(context.Context) error { return nil }

func (d *crf) has(form core.Features) bool {
	return slices.ContainsFunc(d.inputs, func(in core.Input) bool { return in.Form == form })
}

func (d *crf) Fit(ctx context.Context, setting core.Setting, set *core.TrainingSet) (err error) {
	d.inputs = set.Inputs
	if d.has(core.Dense) || !d.has(core.Sparse) {
		if err := learn.CheckInputs(set.Inputs, setting.Types.Labels()); err != nil {
			return err
		}
		return d.beginDense(ctx, setting, denseTransitions(setting.Types, set.Sentences))
	}
	d.sparse, _, err = fitSparse(ctx, set, d.L1, d.L2, d.Iterations)
	return err
}

func (d *crf) Save(_ context.Context, dir string) error {
	if err := sdk.SaveJSON(filepath.Join(dir, inputsFile), d.inputs); err != nil {
		return err
	}
	if d.sparse != nil {
		return d.sparse.save(dir)
	}
	if !d.dense.hasMatrix() {
		if err := saveTransitions(dir, d.dense.weighted); err != nil {
			return err
		}
	}
	return d.SaveWeights(dir)
}

func (d *crf) Load(ctx context.Context, setting core.Setting, dir string) (err error) {
	if err := sdk.LoadJSON(filepath.Join(dir, inputsFile), &d.inputs); err != nil {
		return err
	}
	if _, missing := os.Stat(filepath.Join(dir, sparseFile)); missing == nil {
		d.sparse, err = loadSparse(dir)
		return err
	}
	weighted, err := loadTransitions(dir, setting.Types.Labels())
	if err != nil {
		return err
	}
	if err := d.beginDense(ctx, setting, weighted); err != nil {
		return err
	}
	return d.LoadWeights(dir)
}

// Label gives each word its label on the best path, scored by that label's marginal.
func (d *crf) Label(_ context.Context, batch *core.Batch, blocks []*core.Block) ([]core.Prediction, error) {
	if d.sparse != nil {
		return d.sparse.label(batch, pooled(blocks)), nil
	}
	return d.labelDense(batch, blocks)
}
