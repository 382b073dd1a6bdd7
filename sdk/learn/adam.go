package learn

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// Adam's constants are PyTorch's defaults.
const beta1, beta2, epsilon = 0.9, 0.999, 1e-8

// Step implements [core.Learner] with AdamW.
func (w *Weights) Step(_ context.Context, step core.Step) error {
	if len(w.gradient) != len(w.learnt) {
		return errors.New("a step needs a backward pass before it")
	}
	return torch.Do(func() {
		defer w.forgetGradient()
		if step.Plain {
			for i, x := range w.learnt {
				torch.Call("sub_.Tensor", x.value.Detach(), w.gradient[i], step.Rate)
			}
			return
		}
		w.makeMoments()
		w.steps++
		count := torch.FromFloats([]float32{float32(w.steps)}).To(w.Device)
		var divisor torch.Tensor
		if step.Scale != 1 {
			divisor = torch.FromFloats([]float32{float32(1 / step.Scale)}).To(w.Device)
		}
		for decaying, decay := range map[bool]float64{false: 0, true: step.WeightDecay} {
			var values, gradients, means, squares, counts []torch.Tensor
			for i, x := range w.learnt {
				if (x.role != Plain) == decaying {
					values, gradients = append(values, x.value), append(gradients, w.gradient[i])
					means, squares, counts = append(means, x.mean), append(squares, x.square), append(counts, count)
				}
			}
			if len(values) > 0 {
				torch.Recording(false, func() {
					torch.CallAll("_fused_adamw_", values, gradients, means, squares, []torch.Tensor{}, counts,
						step.Rate, beta1, beta2, decay, epsilon, false, false, divisor)
				})
			}
		}
	})
}

func (w *Weights) makeMoments() {
	for _, x := range w.learnt {
		if x.mean.IsZero() {
			x.mean, x.square = torch.Call("zeros_like", x.value).Keep(), torch.Call("zeros_like", x.value).Keep()
		}
	}
}

const (
	checkpointFile = "checkpoint.safetensors"
	stepsName      = "adam/steps"
)

// changing returns every tensor that training changes.
func (w *Weights) changing() map[string]torch.Tensor {
	w.makeMoments()
	tensors := map[string]torch.Tensor{}
	for _, x := range w.learnt {
		tensors[x.name], tensors["adam/mean/"+x.name], tensors["adam/square/"+x.name] = x.value, x.mean, x.square
	}
	return tensors
}

// Checkpoint implements [core.Learner].
func (w *Weights) Checkpoint(_ context.Context, dir string) error {
	return torch.Do(func() {
		tensors := w.changing()
		tensors[stepsName] = torch.FromFloats([]float32{float32(w.steps)}, 1)
		torch.Save(filepath.Join(dir, checkpointFile), tensors)
	})
}

// Restore implements [core.Learner].
func (w *Weights) Restore(_ context.Context, dir string) error {
	return readInto(filepath.Join(dir, checkpointFile), func(f *torch.File) map[string]torch.Tensor {
		w.steps = int(f.Tensor(stepsName, 1).Float())
		return w.changing()
	})
}
