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

// A Function computes a tensor from the rows of each block.
// A sparse block has no rows, and nor has a prior in training.
type Function = func(rows []torch.Tensor) torch.Tensor

// Minimise implements Loss, given the function that computes the loss.
func (d *Discriminator) Minimise(
	batch *core.Batch, blocks []*core.Block, loss Function,
) (report core.Report, gradients [][]float32, err error) {
	err = d.pass(batch, func() {
		inputs := d.leaves(blocks)
		value := loss(inputs)
		share := torch.Call("full_like", value, d.share)
		report.Loss = value.Float()
		report.SquaredNorm, gradients = d.backward([]torch.Tensor{value}, []torch.Tensor{share}, inputs)
	})
	return report, gradients, err
}

// Infer runs f on each block's rows, for a Label that decodes in its own way.
func (d *Discriminator) Infer(batch *core.Batch, blocks []*core.Block, f func(rows []torch.Tensor)) error {
	if len(batch.Sentences) == 0 {
		return nil
	}
	return d.pass(batch, func() { f(d.leaves(blocks)) })
}

// Likeliest implements Label, given the function that computes the words' log-probabilities [words, labels].
func (d *Discriminator) Likeliest(
	batch *core.Batch, blocks []*core.Block, logProbabilities Function,
) (predictions []core.Prediction, err error) {
	err = d.Infer(batch, blocks, func(rows []torch.Tensor) {
		best := torch.CallAll("max.dim", logProbabilities(rows), 1)
		scores := best[0].Floats()
		for i, label := range best[1].Ints() {
			probability := min(1, math.Exp(float64(scores[i])))
			predictions = append(predictions, core.Prediction{Label: core.Label(label), Score: float32(probability)})
		}
	})
	return predictions, err
}

// NegativeLogLikelihood returns the cross-entropy of logProbabilities [words, labels] with the
// gold labels, or with the soft ones where there are any, divided by the number of words.
// Ignored words add nothing to it.
func NegativeLogLikelihood(batch *core.Batch, logProbabilities torch.Tensor) torch.Tensor {
	words, labels := batch.Words(), logProbabilities.Shape()[1]
	targets := make([]float32, words*labels)
	rest := targets
	for _, s := range batch.Sentences {
		for i, label := range s.Labels {
			switch {
			case s.Ignores(i):
			case s.Soft != nil:
				copy(rest, s.Soft[i*labels:][:labels])
			default:
				rest[label] = 1
			}
			rest = rest[labels:]
		}
	}
	gold := torch.FromFloats(targets, words, labels).To(logProbabilities.Device())
	return logProbabilities.Mul(gold).Sum().Scale(-1 / float64(words))
}
