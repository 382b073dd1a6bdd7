package torch

import (
	"strings"
	"testing"
)

// offBy returns the largest difference, as a share of the largest value wanted.
func offBy(got, want Tensor) float64 {
	return largest(got.Sub(want)) / largest(want)
}

func TestFrozenEqualsLibtorch(t *testing.T) {
	tolerances := map[Precision]float64{Float32Precision: 3e-6, BFloat16Precision: 2e-2, Int8Precision: 4e-2}
	for precision, tolerance := range tolerances {
		if precision == Int8Precision && !precision.IsFastOn(CPU) {
			t.Log("this system has no int8, and Evoke never uses it here")
			continue
		}
		for _, size := range []productSize{{1, 8, 12}, {7, 400, 33}, {97, 384, 200}, {700, 50, 1536}} {
			do(t, func() {
				x := Normal(1, size.rows, size.in)
				weight := Normal(0.2, size.out, size.in)
				bias := Normal(1, size.out)
				f := Freeze(weight, bias, precision)
				defer f.Free()
				want := Call("linear", x.As(Float64), weight.As(Float64), bias.As(Float64))
				plain := offBy(f.Apply(x, false), want)
				gelu := offBy(f.Apply(x, true), Call("gelu", want))
				if !(max(plain, gelu) <= tolerance) {
					t.Errorf("%s %v: off by %g, and by %g with GELU", precision, size, plain, gelu)
				}
				last := func(x Tensor) Tensor { return Call("narrow", x, 0, size.rows-1, 1) }
				off := offBy(f.Apply(last(x), true), last(f.Apply(x, true)))
				if precision != BFloat16Precision && off > 1e-6 {
					t.Errorf("%s %v: a row depends on the others, by %g", precision, size, off)
				}
			})
		}
	}
}

func TestKernelsForTaggingEqualThoseForTraining(t *testing.T) {
	do(t, func() {
		for _, width := range []int{5, 384, 387} {
			x, residual := Normal(3, 154, width), Normal(1, 154, width)
			gain, bias := Normal(1, width), Normal(1, width)
			for name, f := range map[string]func() Tensor{
				"AddNorm":   func() Tensor { return x.AddNorm(residual, gain, bias, 1e-12) },
				"dynamic":   func() Tensor { return x.TwoSidedMax([]int{7, 1, 130, 16}, false) },
				"inclusive": func() Tensor { return x.TwoSidedMax([]int{7, 1, 130, 16}, true) },
			} {
				var fast Tensor
				Recording(false, func() { fast = f() })
				if off := offBy(fast, f()); !(off <= 2e-6) {
					t.Errorf("%s, %d wide: off by %g", name, width, off)
				}
			}
		}
	})
}

func TestRunningOutOfMemorySaysWhatToDo(t *testing.T) {
	do(t, func() {})
	err := Do(func() { Call("empty.memory_format", []int{1 << 30, 1 << 28}) })
	if err == nil || !strings.Contains(err.Error(), "training.accumulate") {
		t.Errorf("got %v", err)
	}
}
