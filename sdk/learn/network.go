package learn

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// A fitter is the [core.Fitter] of a [Network].
type fitter struct {
	weights *Weights
	network Network
	saved   struct {
		Width int `json:"width"`
		State any `json:"state"`
	}
}

const stateFile = "state.json"

func (f *fitter) Fit(ctx context.Context, setting core.Setting, set *core.TrainingSet) error {
	for _, in := range set.Inputs {
		f.saved.Width += in.Width
	}
	if student, ok := f.network.(Student); ok {
		if err := student.Study(setting, set); err != nil {
			return err
		}
		f.saved.State = student.State()
	}
	return f.build(ctx, setting)
}

func (f *fitter) build(ctx context.Context, setting core.Setting) error {
	shape := Shape{
		Labels: setting.Types.Labels(), Types: len(setting.Types), Width: f.saved.Width,
		TypeNames: setting.Types, Schema: setting.Schema,
	}
	if _, isHead := f.network.(Head); isHead {
		f.weights.Rate = LinearRate(shape.Width)
	}
	return f.weights.Begin(ctx, setting, func() { f.network.Build(f.weights, shape) })
}

func (f *fitter) Save(_ context.Context, dir string) error {
	return errors.Join(sdk.SaveJSON(filepath.Join(dir, stateFile), f.saved), f.weights.SaveWeights(dir))
}

func (f *fitter) Load(ctx context.Context, setting core.Setting, dir string) error {
	if student, ok := f.network.(Student); ok {
		f.saved.State = student.State()
	}
	if err := sdk.LoadJSON(filepath.Join(dir, stateFile), &f.saved); err != nil {
		return err
	}
	if err := f.build(ctx, setting); err != nil {
		return err
	}
	return f.weights.LoadWeights(dir)
}

// An extractor is the component of an [Encoder] or a [Stage].
type extractor struct {
	Extractor
	fitter
}

func (x *extractor) Extract(_ context.Context, batch *core.Batch) (*core.Block, error) {
	return x.ForwardFrom(batch, func(inputs []torch.Tensor) Output {
		if stage, ok := x.network.(Stage); ok {
			return stage.Forward(batch, torch.Cat(1, inputs...))
		}
		return x.network.(Encoder).Forward(batch)
	})
}

// A head is the component of a [Head].
type head struct {
	Discriminator
	fitter
	inner Head
}

func (d *head) logProbabilities(batch *core.Batch, rows []torch.Tensor) torch.Tensor {
	return d.inner.Forward(batch, torch.Cat(1, rows...)).LogSoftmax()
}

func (d *head) Loss(_ context.Context, batch *core.Batch, blocks []*core.Block) (core.Report, [][]float32, error) {
	return d.Minimise(batch, blocks, func(rows []torch.Tensor) torch.Tensor {
		return NegativeLogLikelihood(batch, d.logProbabilities(batch, rows))
	})
}

func (d *head) Label(_ context.Context, batch *core.Batch, blocks []*core.Block) ([]core.Prediction, error) {
	return d.Likeliest(batch, blocks, func(rows []torch.Tensor) torch.Tensor { return d.logProbabilities(batch, rows) })
}
