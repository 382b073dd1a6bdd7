package torch

import (
	"runtime"

	"github.com/evoke-nlp/evoke/sdk/torch/internal/hardware"
)

// Precision is that to which the factors of matrix products are rounded. Their results are float32.
type Precision string

// The precisions.
const (
	Float32Precision  Precision = "float32"
	BFloat16Precision Precision = "bfloat16"
	// Int8Precision has a scale for each row of the weights, and for each row of the input.
	Int8Precision Precision = "int8"
	// Int7Precision is the same with weights of seven bits. Without Evoke's own kernel, int8 falls back
	// to it, since AVX2 adds two products of bytes in sixteen bits.
	Int7Precision Precision = "int7"
)

func (p Precision) isInteger() bool { return p == Int8Precision || p == Int7Precision }

// IsFastOn reports whether a device has instructions that make tagging in a precision worth its loss.
func (p Precision) IsFastOn(device Device) bool {
	switch {
	case p == BFloat16Precision:
		return device != CPU || hardware.CPU.BFloat16
	case p.isInteger():
		return device == CPU && hardware.CPU.Vectors >= hardware.AVX2 && runtime.GOOS == "linux"
	}
	return true
}

// TrainsInBFloat16 reports whether [Tensor.LinearIn] is faster in bfloat16 on the CPU.
// On Intel's processors its instruction is no faster than float32's.
func TrainsInBFloat16() bool { return hardware.CPU.DotProducts && hardware.CPU.AMD }

// LinearIn is like [Tensor.Linear], with its products and those of its gradients in float32 or bfloat16.
// As under PyTorch's autocast, the weights and their gradients stay float32.
func (t Tensor) LinearIn(precision Precision, weight, bias Tensor) Tensor {
	switch {
	case precision != BFloat16Precision:
		return t.Linear(weight, bias)
	case hardware.CPU.DotProducts && t.suitsKernels():
		return Call("evoke::linear", t, weight, bias, true)
	}
	return t.As(BFloat16).Linear(weight.As(BFloat16), bias.As(BFloat16))
}

// quantizeRows rounds each row of a matrix to whole numbers from -largest to largest. It
// returns those, still as float32, and the step of each row.
func quantizeRows(weight Tensor, largest float64) (rounded, steps Tensor) {
	steps = Call("clamp_min", Call("amax", Call("abs", weight), []int{1}), 1e-20).Scale(1 / largest)
	return Call("round", Call("div.Tensor", weight, steps.Reshape(-1, 1))), steps
}
