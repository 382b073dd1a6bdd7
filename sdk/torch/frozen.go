package torch

import (
	"runtime"

	"github.com/evoke-nlp/evoke/sdk/torch/internal/hardware"
)

// Precision is that in which matrix products are taken. Their results are float32.
type Precision string

// The precisions.
const (
	Float32Precision  Precision = "float32"
	BFloat16Precision Precision = "bfloat16"
	Int8Precision     Precision = "int8"
)

// IsFastOn reports whether a device has instructions that make a precision worth its loss.
func (p Precision) IsFastOn(device Device) bool {
	switch p {
	case BFloat16Precision:
		return device != CPU || hardware.CPU.BFloat16
	case Int8Precision:
		return device == CPU && hardware.CPU.Vectors >= hardware.AVX2 && runtime.GOOS == "linux"
	}
	return true
}

// A Frozen is a linear map whose weights no longer change, laid out for fast products.
// It has no gradient, and lasts until its Free.
type Frozen struct {
	precision    Precision
	packed       bool
	weight, bias Tensor
	// In int8, each row of the weight has a step and a zero point, and its sum.
	steps, zeros, sums Tensor
}

// Freeze copies a weight [Out, In] and a bias [Out].
func Freeze(weight, bias Tensor, precision Precision) *Frozen {
	f := &Frozen{precision: precision}
	Scope(func() Tensor {
		weight = weight.Detach()
		f.bias = bias.Detach().Keep()
		out, in := weight.Shape()[0], weight.Shape()[1]
		switch {
		case precision == Int8Precision:
			// Seven bits, since without VNNI the sum of two products of bytes must fit in sixteen.
			steps := Call("clamp_min", Call("amax", Call("abs", weight), []int{1}), 1e-20).Scale(1. / 63)
			rounded := Call("round", Call("div.Tensor", weight, steps.Reshape(out, 1)))
			f.steps = steps.Keep()
			f.zeros = Zeros(out).As(Int64).Keep()
			f.sums = Call("sum.dim_IntList", rounded, []int{1}).Mul(steps).Keep()
			weight = Call("onednn::qlinear_prepack", rounded.As(Int8), nil)
		case precision == BFloat16Precision:
			weight = weight.As(BFloat16)
		case weight.suitsKernels() && hardware.CPU.Vectors >= hardware.AVX2:
			width := CallInts("evoke::panel_width")[0]
			if out%width != 0 {
				weight = Call("constant_pad_nd", weight, []int{0, 0, 0, width - out%width})
			}
			f.packed = true
			weight = Call("contiguous", Call("transpose.int", weight.Reshape(-1, width, in), 1, 2))
		}
		f.weight = weight.Keep()
		return Tensor{}
	})
	return f
}

// Free releases the map.
func (f *Frozen) Free() {
	for _, t := range []*Tensor{&f.weight, &f.bias, &f.steps, &f.zeros, &f.sums} {
		t.Free()
	}
}

// Apply maps x [N, In] to [N, Out], and then applies GELU if asked.
func (f *Frozen) Apply(x Tensor, gelu bool) Tensor {
	if f.packed {
		return Call("evoke::packed_linear", x, f.weight, f.bias, gelu)
	}
	// oneDNN compiles and keeps a kernel for each shape, so it is given few.
	const step = 32
	rows := x.Shape()[0]
	padded := (rows + step - 1) / step * step
	return Scope(func() Tensor {
		switch {
		case f.precision == Int8Precision:
			q := CallAll("evoke::quantise", x, padded)
			product := Call("onednn::qlinear_pointwise",
				q[0], 1.0, 0, // the input, with its step and zero point
				f.weight, f.steps, f.zeros, nil, // no bias
				1.0, 0, Float32, // the output's step, zero point and type
				"none", noScalars{}, "") // no activation
			return Call("evoke::dequantise", product, q[1], f.sums, f.bias, gelu)
		case f.precision == BFloat16Precision && x.Device() == CPU:
			CallAll("evoke::use_onednn", true)
			defer CallAll("evoke::use_onednn", false)
			input := Call("constant_pad_nd", x.As(BFloat16), []int{0, 0, 0, padded - rows})
			product := Call("linear", input, f.weight)
			x = Call("narrow", product, 0, 0, rows).As(Float32).Add(f.bias)
		case f.precision == BFloat16Precision:
			x = Call("linear", x.As(BFloat16), f.weight).As(Float32).Add(f.bias)
		default:
			x = Call("linear", x, f.weight, f.bias)
		}
		if gelu {
			return x.GELU()
		}
		return x
	})
}

// needsNoGradient reports whether a kernel that has no backward pass may be used on t.
func (t Tensor) needsNoGradient() bool { return !recording && t.suitsKernels() }

// AddNorm returns the layer normalisation of t + residual, both [N, D].
func (t Tensor) AddNorm(residual, gain, bias Tensor, epsilon float64) Tensor {
	if t.needsNoGradient() {
		return Call("evoke::add_normalise", t, residual, gain, bias, epsilon)
	}
	return residual.Add(t).LayerNorm(gain, bias, epsilon)
}
