// Package learn gives a component everything about learning by gradient except its
// forward pass. Most need only [Semantic], [Statistical], [Classifier] or [Arguments]. One that saves
// itself in its own way, or has a loss of another kind, embeds [Extractor] or [Discriminator].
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

// A Role says how a weight is treated.
type Role int

// The roles of a weight.
const (
	Plain     Role = iota // learnt and saved
	Decaying              // the same, with weight decay
	Temporary             // like Decaying, but of no use after training, and so not saved
	Fixed                 // saved, but not learnt
)

// DefaultRate suits most small networks that start from random weights.
const DefaultRate = 1e-3

// LinearRate suits a linear layer over so many normalised features. A step of Adam moves every
// weight by about the rate, and so moves the layer's output by about the same at any width.
func LinearRate(width int) float64 { return min(0.4/float64(width), 0.05) }

const weightsFile = "weights.safetensors"

// Weights holds a component's tensors and their optimizer.
type Weights struct {
	// Device is where the weights are, once Begin has chosen it.
	Device torch.Device
	// Light says that the forward pass is so small that, in tagging, it should leave most
	// cores to the components that run beside it.
	Light bool
	// Rate is the learning rate that suits the weights, for a pipeline that sets none. 0 means [DefaultRate].
	Rate float64

	share    float64 // of the last training batch
	seed     uint64
	all      []*weight
	learnt   []*weight
	steps    int
	gradient []torch.Tensor // of each learnt weight, between backward and Step
}

type weight struct {
	name  string
	role  Role
	value torch.Tensor
	rate  float64 // 0 for that of the Weights
	// mean and square are Adam's running moments, made at the first step.
	mean, square torch.Tensor
}

// Prepare implements [core.Preparer]: it finds or installs libtorch.
func (*Weights) Prepare(ctx context.Context) error {
	info, err := torch.Load(ctx)
	if err == nil {
		core.Say(ctx, "found %s", info)
	}
	return err
}

// Begin loads libtorch and runs build, which adds the weights, inside [torch.Do] with
// random numbers seeded from the setting.
func (w *Weights) Begin(ctx context.Context, setting core.Setting, build func()) error {
	info, err := torch.Load(ctx)
	if err != nil {
		return err
	}
	if w.Device, err = info.Device(setting.Device); err != nil {
		return err
	}
	w.seed = setting.Seed
	return torch.Do(func() {
		torch.UseAllThreads(true)
		if setting.Loading {
			torch.WithoutRandomness(build)
			return
		}
		torch.Seed(w.seed, w.Device)
		build()
	})
}

// Add takes over a tensor as a weight, and returns it, on the device, for use until Close.
func (w *Weights) Add(name string, role Role, first torch.Tensor) torch.Tensor {
	value := first.To(w.Device)
	added := &weight{name: name, role: role}
	w.all = append(w.all, added)
	if role != Fixed {
		value = value.Leaf()
		w.learnt = append(w.learnt, added)
	}
	added.value = value.Keep()
	return added.value
}

func (w *Weights) named(name string) *weight {
	return w.all[slices.IndexFunc(w.all, func(x *weight) bool { return x.name == name })]
}

// SetRate is like the field Rate, for one weight that has been added.
func (w *Weights) SetRate(name string, rate float64) { w.named(name).rate = rate }

// Replace gives a weight a new value, of any shape, and returns it as Add does. No step may have been taken.
func (w *Weights) Replace(name string, value torch.Tensor) torch.Tensor {
	x := w.named(name)
	x.value.Free()
	value = value.To(w.Device)
	if x.role != Fixed {
		value = value.Leaf()
	}
	x.value = value.Keep()
	return x.value
}

// saved returns the weights that a model needs.
func (w *Weights) saved() map[string]torch.Tensor {
	tensors := map[string]torch.Tensor{}
	for _, x := range w.all {
		if x.role != Temporary {
			tensors[x.name] = x.value
		}
	}
	return tensors
}

// SaveWeights writes the weights that a model needs into a folder.
func (w *Weights) SaveWeights(dir string) error {
	return torch.Do(func() { torch.Save(filepath.Join(dir, weightsFile), w.saved()) })
}

// LoadWeights sets the weights that have been added to what SaveWeights wrote.
func (w *Weights) LoadWeights(dir string) error {
	return readInto(filepath.Join(dir, weightsFile), func(*torch.File) map[string]torch.Tensor { return w.saved() })
}

// readInto copies a file's tensors over those that targets returns.
func readInto(path string, targets func(*torch.File) map[string]torch.Tensor) error {
	f, err := torch.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(torch.Do(func() {
		for name, t := range targets(f) {
			torch.Scope(func() torch.Tensor { return torch.Call("copy_", t.Detach(), f.Tensor(name, t.Shape()...)) })
		}
	}), f.Close())
}

// Close frees the weights.
func (w *Weights) Close() error {
	if len(w.all) == 0 {
		return nil
	}
	return torch.Do(func() {
		w.forgetGradient()
		for _, x := range w.all {
			x.value.Free()
			x.mean.Free()
			x.square.Free()
		}
		w.all, w.learnt = nil, nil
	})
}

// leaves returns each block's rows, as tensors that gradients can be taken for. A sparse block gets no rows.
func (w *Weights) leaves(blocks []*core.Block) []torch.Tensor {
	leaves := make([]torch.Tensor, len(blocks))
	for i, b := range blocks {
		rows := torch.Zeros(0, b.Width)
		if b.Form() != core.Sparse && len(b.Values) > 0 {
			rows = torch.FromFloats(b.Values, b.Rows(), b.Width)
		}
		leaves[i] = rows.To(w.Device).Leaf()
	}
	return leaves
}

// pass runs a forward pass. In training it is recorded, and seeded from the batch.
func (w *Weights) pass(batch *core.Batch, forward func()) error {
	return torch.Do(func() {
		torch.UseAllThreads(batch.Training || !w.Light)
		if batch.Training {
			w.share = cmp.Or(batch.Share, 1)
			torch.Seed(w.seed^batch.Seed, w.Device)
		}
		torch.Recording(batch.Training, forward)
	})
}

// backward adds the weights' gradients to those kept for Step. It returns the sum of their squares,
// and the gradients of any further inputs.
func (w *Weights) backward(outputs, weights, further []torch.Tensor) (squaredNorm float64, ofFurther [][]float32) {
	var inputs []torch.Tensor
	for _, x := range w.learnt {
		inputs = append(inputs, x.value)
	}
	if len(inputs)+len(further) == 0 {
		return 0, nil
	}
	gradients := torch.Grad(outputs, weights, append(inputs, further...))
	for i, g := range gradients[:len(inputs)] {
		if i == len(w.gradient) {
			w.gradient = append(w.gradient, g.Keep())
			continue
		}
		sum := g.Add(w.gradient[i]) // not in place, since two weights may share one gradient
		w.gradient[i].Free()
		w.gradient[i] = sum.Keep()
	}
	for _, g := range gradients[len(inputs):] {
		ofFurther = append(ofFurther, g.Floats())
	}
	return w.squaredNorm(), ofFurther
}

func (w *Weights) squaredNorm() float64 {
	if len(w.gradient) == 0 {
		return 0
	}
	if w.Device != torch.CPU {
		norms := torch.Call("stack", torch.CallAll("_foreach_norm.Scalar", w.gradient))
		return norms.Mul(norms).Sum().Float()
	}
	squares := make([]torch.Tensor, len(w.gradient))
	for i, g := range w.gradient { // on the CPU a dot product is much faster than a norm
		flat := g.Reshape(-1)
		squares[i] = torch.Call("dot", flat, flat)
	}
	return torch.Call("stack", squares).Sum().Float()
}

func (w *Weights) forgetGradient() {
	for i := range w.gradient {
		w.gradient[i].Free()
	}
	w.gradient = nil
}
