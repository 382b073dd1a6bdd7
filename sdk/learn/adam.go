package learn

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"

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
		for setting, g := range w.groups(step) {
			counts := slices.Repeat([]torch.Tensor{count}, len(g.values))
			torch.Recording(false, func() {
				torch.CallAll("_fused_adamw_", g.values, g.gradients, g.means, g.squares, []torch.Tensor{}, counts,
					setting.rate, beta1, beta2, setting.decay, epsilon, false, false, divisor)
			})
		}
	})
}

// A group is the weights that share a groupSetting, and so can take their step in one call.
type group struct{ values, gradients, means, squares []torch.Tensor }

type groupSetting struct{ rate, decay float64 }

func (w *Weights) groups(step core.Step) map[groupSetting]group {
	groups := map[groupSetting]group{}
	for i, x := range w.learnt {
		setting := groupSetting{rate: step.Rate}
		if step.OwnRate > 0 {
			setting.rate = step.OwnRate * cmp.Or(x.rate, w.Rate, DefaultRate)
		}
		if x.role != Plain {
			setting.decay = step.WeightDecay
		}
		g := groups[setting]
		g.values = append(g.values, x.value)
		g.gradients = append(g.gradients, w.gradient[i])
		g.means = append(g.means, x.mean)
		g.squares = append(g.squares, x.square)
		groups[setting] = g
	}
	return groups
}

func (w *Weights) makeMoments() {
	for _, x := range w.learnt {
		if x.mean.IsZero() {
			x.mean = torch.Call("zeros_like", x.value).Keep()
			x.square = torch.Call("zeros_like", x.value).Keep()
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
		tensors[x.name] = x.value
		tensors["adam/mean/"+x.name] = x.mean
		tensors["adam/square/"+x.name] = x.square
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
