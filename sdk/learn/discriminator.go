package learn

import (
	"math"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// Discriminator supplies the methods of [core.LearningDiscriminator] other than Fit,
// Save, Load, Label and Loss.
type Discriminator struct {
	Weights
}

// inputs returns each block's rows. A sparse block, which has no gradient, gets none.
func (d *Discriminator) inputs(blocks []*core.Block) []torch.Tensor {
	inputs := make([]torch.Tensor, len(blocks))
	for i, b := range blocks {
		rows := torch.Zeros(0, b.Width)
		if b.Form() == core.Dense {
			rows = torch.FromFloats(b.Values, b.Rows(), b.Width)
		}
		inputs[i] = rows.To(d.Device).Leaf()
	}
	return inputs
}

// Minimise implements Loss, given a function from each block's rows to the loss.
func (d *Discriminator) Minimise(batch *core.Batch, blocks []*core.Block, loss func(rows []torch.Tensor) torch.Tensor) (core.Report, [][]float32, error) {
	var report core.Report
	var gradients [][]float32
	err := d.pass(batch, func() {
		inputs := d.inputs(blocks)
		value := loss(inputs)
		squaredNorm, ofInputs := d.backward([]torch.Tensor{value}, []torch.Tensor{torch.Call("full_like", value, d.share)}, inputs)
		report = core.Report{Loss: value.Float(), SquaredNorm: squaredNorm}
		for _, g := range ofInputs {
			gradients = append(gradients, g.Floats())
		}
	})
	return report, gradients, err
}

// Infer runs f on each block's rows, for a Label that decodes in its own way.
func (d *Discriminator) Infer(batch *core.Batch, blocks []*core.Block, f func(rows []torch.Tensor)) error {
	if len(batch.Sentences) == 0 {
		return nil
	}
	return d.pass(batch, func() { f(d.inputs(blocks)) })
}

// Likeliest implements Label, given a function from each block's rows to the words'
// log-probabilities [words, labels].
func (d *Discriminator) Likeliest(batch *core.Batch, blocks []*core.Block, logProbabilities func(rows []torch.Tensor) torch.Tensor) ([]core.Prediction, error) {
	var predictions []core.Prediction
	err := d.Infer(batch, blocks, func(rows []torch.Tensor) {
		best := torch.CallAll("max.dim", logProbabilities(rows), 1)
		scores := best[0].Floats()
		for i, label := range best[1].Ints() {
			predictions = append(predictions, core.Prediction{Label: core.Label(label), Score: float32(min(1, math.Exp(float64(scores[i]))))})
		}
	})
	return predictions, err
}

// NegativeLogLikelihood returns the mean, over the batch's words, of minus the
// log-probability of the gold label. logProbabilities is [words, labels].
func NegativeLogLikelihood(batch *core.Batch, logProbabilities torch.Tensor) torch.Tensor {
	gold := make([]int, 0, batch.Words())
	for _, s := range batch.Sentences {
		for _, label := range s.Labels {
			gold = append(gold, int(label))
		}
	}
	return torch.Call("nll_loss", logProbabilities, torch.FromInts(gold).To(logProbabilities.Device()))
}
