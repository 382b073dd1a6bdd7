package learn

import (
	"context"
	"errors"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// Extractor supplies the methods of [core.LearningExtractor] other than Fit, Save,
// Load and Extract.
type Extractor struct {
	Weights
	// These are of the last training pass, until its Backward.
	pending Output
	inputs  []torch.Tensor
}

// Output is the result of an extractor's forward pass.
type Output struct {
	// Rows is [rows, width]. Pieces, Known and Prior are as in [core.Block].
	Rows   torch.Tensor
	Pieces []int32
	Known  []bool
	Prior  bool
	// Loss, if not the zero tensor, is a number added to the loss in training.
	Loss torch.Tensor
}

// Forward runs a forward pass inside [torch.Do], and in training keeps the way back.
func (x *Extractor) Forward(batch *core.Batch, forward func() Output) (*core.Block, error) {
	return x.ForwardFrom(batch, func([]torch.Tensor) Output { return forward() })
}

// ForwardFrom is like Forward, for an extractor that takes features. It passes the rows of the batch's Inputs.
func (x *Extractor) ForwardFrom(batch *core.Batch, forward func(inputs []torch.Tensor) Output) (*core.Block, error) {
	if len(batch.Sentences) == 0 {
		return &core.Block{Width: 1}, nil
	}
	var block *core.Block
	err := x.pass(batch, func() {
		x.forgetPass()
		inputs := x.leaves(batch.Inputs)
		out := forward(inputs)
		shape := out.Rows.Shape()
		if len(shape) != 2 {
			torch.Fail(errors.New("a forward pass must return a matrix"))
		}
		block = &core.Block{
			Width: shape[1], Values: out.Rows.Floats(), Pieces: out.Pieces, Known: out.Known, Prior: out.Prior,
		}
		if batch.Training {
			x.pending = Output{Rows: out.Rows.Keep(), Loss: out.Loss.Keep()}
			for _, in := range inputs {
				x.inputs = append(x.inputs, in.Keep())
			}
		}
	})
	return block, err
}

// Backward implements [core.LearningExtractor].
func (x *Extractor) Backward(_ context.Context, gradient []float32) (core.Report, error) {
	var report core.Report
	if x.pending.Rows.IsZero() {
		return report, errors.New("a backward pass needs a training batch before it")
	}
	err := torch.Do(func() {
		defer x.forgetPass()
		rows, loss := x.pending.Rows, x.pending.Loss
		outputs := []torch.Tensor{rows}
		weights := []torch.Tensor{torch.FromFloats(gradient, rows.Shape()...).To(x.Device)}
		if !loss.IsZero() {
			outputs = append(outputs, loss)
			weights = append(weights, torch.Call("full_like", loss, x.share))
			report.Loss = loss.Float()
		}
		report.SquaredNorm, report.InputGradients = x.backward(outputs, weights, x.inputs)
	})
	return report, err
}

func (x *Extractor) forgetPass() {
	x.pending.Rows.Free()
	x.pending.Loss.Free()
	for i := range x.inputs {
		x.inputs[i].Free()
	}
	x.inputs = nil
}

// Close frees the weights, and any pass that was left unfinished.
func (x *Extractor) Close() error {
	if x.pending.Rows.IsZero() {
		return x.Weights.Close()
	}
	return errors.Join(torch.Do(x.forgetPass), x.Weights.Close())
}
