package torch

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/sdk/torch/internal/hardware"
)

// offBy returns the largest difference, as a share of the largest value wanted.
func offBy(got, want Tensor) float64 {
	return largest(got.Sub(want)) / largest(want)
}

func TestFrozenEqualsLibtorch(t *testing.T) {
	tolerances := map[Precision]float64{
		Float32Precision: 3e-6, BFloat16Precision: 2e-2, Int8Precision: 4e-2,
		Int7Precision: 4e-2,
	}
	for precision, tolerance := range tolerances {
		if precision.isInteger() && !precision.IsFastOn(CPU) {
			t.Log("this system has no int8, and Evoke never uses it here")
			continue
		}
		for _, size := range []productSize{{1, 8, 12}, {5, 1999, 70}, {7, 400, 33}, {97, 384, 200}, {700, 50, 1536}} {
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

func TestAFusedLayerEqualsItsSteps(t *testing.T) {
	const hidden, inner = 75, 150
	lengths := slices.Repeat([]int{130, 1, 7, 40, 16, 33, 65}, runtime.NumCPU())
	for _, precision := range []Precision{Float32Precision, BFloat16Precision, Int8Precision} {
		do(t, func() {
			mapOf := func(in, out int) *Frozen { return Freeze(Normal(0.2, out, in), Normal(1, out), precision) }
			l := EncoderLayer{
				Heads: 3, QKV: mapOf(hidden, 3*hidden), Output: mapOf(hidden, hidden),
				Expand: mapOf(hidden, inner), Contract: mapOf(inner, hidden),
				AfterAttention: Norm{Normal(1, hidden), Normal(1, hidden)},
				AfterNetwork:   Norm{Normal(1, hidden), Normal(1, hidden)},
				Epsilon:        1e-12,
			}
			for _, f := range []*Frozen{l.QKV, l.Output, l.Expand, l.Contract} {
				defer f.Free()
			}
			s := NewSequences(lengths, CPU)
			x := Normal(1, 292*runtime.NumCPU(), hidden)
			Recording(false, func() {
				if off := offBy(l.Apply(x, s), l.stepByStep(x, s)); off != 0 {
					t.Errorf("%s: off by %g, so a sentence's result would depend on its batch", precision, off)
				}
			})
		})
	}
}

func TestAttendEqualsLibtorchsAttention(t *testing.T) {
	for precision, tolerance := range map[Precision]float64{Float32Precision: 3e-6, BFloat16Precision: 2e-2} {
		for _, lengths := range [][]int{{1}, {7, 1, 130, 16, 33}, slices.Repeat([]int{3, 18}, 2*runtime.NumCPU())} {
			for _, width := range []int{5, 32, 64} {
				do(t, func() {
					const heads = 3
					s := NewSequences(lengths, CPU)
					rows := 0
					for _, n := range lengths {
						rows += n
					}
					x := Normal(1, rows, 20)
					f := Freeze(Normal(0.2, 3*heads*width, 20), Normal(0.2, 3*heads*width), precision)
					defer f.Free()
					want := f.Apply(x, false).BiasedAttention(s, heads, 0, nil)
					if off := offBy(f.Attend(x, s, heads), want); !(off <= tolerance) {
						t.Errorf("%s, %v, %d wide: off by %g", precision, lengths, width, off)
					}
				})
			}
		}
	}
}

// The reference is float64 on factors that have been rounded, so the tolerance is far below bfloat16's own.
func TestAProductInBFloat16AndItsGradientsRoundOnlyTheirFactors(t *testing.T) {
	tolerance := 3e-6
	if !hardware.CPU.DotProducts { // libtorch rounds the results too
		tolerance = 1e-2
	}
	for _, size := range []productSize{{1, 1, 1}, {7, 1101, 33}, {1100, 50, 201}, {97, 384, 1300}} {
		do(t, func() {
			rounded := func(x Tensor) Tensor { return x.Detach().As(BFloat16).As(Float64) }
			x, weight := Normal(1, size.rows, size.in).Leaf(), Normal(1, size.out, size.in).Leaf()
			bias, ofOutput := Zeros(size.out), Normal(1, size.rows, size.out)
			y := x.LinearIn(BFloat16Precision, weight, bias).As(Float32)
			gradients := Grad([]Tensor{y}, []Tensor{ofOutput}, []Tensor{x, weight})
			for name, off := range map[string]float64{
				"output":            offBy(y, Call("linear", rounded(x), rounded(weight))),
				"input's gradient":  offBy(gradients[0], Call("mm", rounded(ofOutput), rounded(weight))),
				"weight's gradient": offBy(gradients[1], Call("mm", Call("t", rounded(ofOutput)), rounded(x))),
			} {
				if !(off <= tolerance) {
					t.Errorf("%v: the %s is off by %g", size, name, off)
				}
			}
		})
	}
}

func TestAQuantizedMatrixIsStoredInAQuarterOfTheBytes(t *testing.T) {
	do(t, func() {
		path := filepath.Join(t.TempDir(), "weights.safetensors")
		weight := Normal(1, 100, 400)
		tensors := map[string]Tensor{"w": weight}
		Quantize(tensors, "w")
		Save(path, tensors)
		f, err := Open(path)
		Fail(err)
		defer func() { Fail(f.Close()) }()
		if off := offBy(f.Tensor("w", 100, 400), weight); off > 1./254 || len(f.mapped) > 41_000 {
			t.Errorf("it is off by %g, in %d bytes", off, len(f.mapped))
		}
	})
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
