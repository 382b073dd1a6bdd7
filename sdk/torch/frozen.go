package torch

import (
	"runtime"

	"github.com/klauspost/cpuid/v2"
)

// Precision is that in which matrix products are taken. Their results are float32.
type Precision string

// The precisions.
const (
	Full  Precision = "float32"
	Half  Precision = "bfloat16"
	Bytes Precision = "int8"
)

// Speeds reports whether a device has instructions that make a precision worth its loss.
func (p Precision) Speeds(device Device) bool {
	switch p {
	case Half:
		return device != CPU || cpuid.CPU.Has(cpuid.AVX512BF16) || cpuid.CPU.Has(cpuid.AMXBF16)
	case Bytes:
		return device == CPU && cpuid.CPU.Has(cpuid.AVX2) && runtime.GOOS == "linux"
	}
	return true
}

// A Frozen is a linear map whose weights no longer change, laid out for fast products.
// It has no gradient, and lasts until its Free.
type Frozen struct {
	precision    Precision
	packed       bool
	weight, bias Tensor
	// In bytes, each row of the weight has a step and a zero point, and its sum.
	steps, zeros, sums Tensor
}

// Freeze copies a weight [Out, In] and a bias [Out].
func Freeze(weight, bias Tensor, precision Precision) *Frozen {
	f := &Frozen{precision: precision}
	Scope(func() Tensor {
		weight, f.bias = weight.Detach(), bias.Detach().Keep()
		out, in := weight.Shape()[0], weight.Shape()[1]
		switch {
		case precision == Bytes:
			// Seven bits, since without VNNI the sum of two products of bytes must fit in sixteen.
			steps := Call("clamp_min", Call("amax", Call("abs", weight), []int{1}), 1e-20).Scale(1. / 63)
			rounded := Call("round", Call("div.Tensor", weight, steps.Reshape(out, 1)))
			f.steps, f.zeros, f.sums = steps.Keep(), Zeros(out).As(Int64).Keep(), Call("sum.dim_IntList", rounded, []int{1}).Mul(steps).Keep()
			weight = Call("onednn::qlinear_prepack", rounded.As(Int8), nil)
		case precision == Half:
			weight = weight.As(BFloat16)
		case weight.suitsKernels() && cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3):
			width := CallInts("evoke::panel_width")[0]
			if out%width != 0 {
				weight = Call("constant_pad_nd", weight, []int{0, 0, 0, width - out%width})
			}
			f.packed, weight = true, Call("contiguous", Call("transpose.int", weight.Reshape(-1, width, in), 1, 2))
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
		case f.precision == Bytes:
			q := CallAll("evoke::quantise", x, padded)
			product := Call("onednn::qlinear_pointwise", q[0], 1.0, 0, f.weight, f.steps, f.zeros, nil, 1.0, 0, Float32, "none", noScalars{}, "")
			return Call("evoke::dequantise", product, q[1], f.sums, f.bias, gelu)
		case f.precision == Half && x.Device() == CPU:
			CallAll("evoke::use_onednn", true)
			defer CallAll("evoke::use_onednn", false)
			product := Call("linear", Call("constant_pad_nd", x.As(BFloat16), []int{0, 0, 0, padded - rows}), f.weight)
			x = Call("narrow", product, 0, 0, rows).As(Float32).Add(f.bias)
		case f.precision == Half:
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
