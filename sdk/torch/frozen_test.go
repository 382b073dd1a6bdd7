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
	for precision, tolerance := range map[Precision]float64{Full: 3e-6, Half: 2e-2, Bytes: 4e-2} {
		if precision == Bytes && !Bytes.Speeds(CPU) {
			t.Log("this system has no int8, and Evoke never uses it here")
			continue
		}
		for _, size := range [][3]int{{1, 8, 12}, {7, 400, 33}, {97, 384, 200}, {700, 50, 1536}} { // rows, in, out
			do(t, func() {
				x, weight, bias := Normal(1, size[0], size[1]), Normal(0.2, size[2], size[1]), Normal(1, size[2])
				f, want := Freeze(weight, bias, precision), Call("linear", x.As(Float64), weight.As(Float64), bias.As(Float64))
				defer f.Free()
				if plain, gelu := offBy(f.Apply(x, false), want), offBy(f.Apply(x, true), Call("gelu", want)); !(max(plain, gelu) <= tolerance) {
					t.Errorf("%s %v: off by %g, and by %g with GELU", precision, size, plain, gelu)
				}
				last := func(x Tensor) Tensor { return Call("narrow", x, 0, size[0]-1, 1) }
				if off := offBy(f.Apply(last(x), true), last(f.Apply(x, true))); precision != Half && off > 1e-6 {
					t.Errorf("%s %v: a row depends on the others, by %g", precision, size, off)
				}
			})
		}
	}
}

func TestKernelsForTaggingEqualThoseForTraining(t *testing.T) {
	do(t, func() {
		for _, width := range []int{5, 384, 387} {
			x, residual, gain, bias := Normal(3, 154, width), Normal(1, 154, width), Normal(1, width), Normal(1, width)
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
	if err := Do(func() { Call("empty.memory_format", []int{1 << 30, 1 << 28}) }); err == nil || !strings.Contains(err.Error(), "training.accumulate") {
		t.Errorf("got %v", err)
	}
}
