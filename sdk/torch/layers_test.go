package torch

import (
	"context"
	"fmt"
	"math"
	"slices"
	"testing"
)

func do(t testing.TB, f func()) {
	t.Helper()
	if _, err := Load(context.Background()); err != nil {
		t.Fatal(err)
	}
	if err := Do(func() { Seed(1, CPU); f() }); err != nil {
		t.Fatal(err)
	}
}

// A productSize is that of a linear map and its input.
type productSize struct{ rows, in, out int }

func largest(x Tensor) float64 { return Call("max", Call("abs", x)).Float() }

// agree compares two functions of the inputs, and their gradients. The second is
// computed in float64 by libtorch's own operators.
func agree(t *testing.T, name string, inputs []Tensor, fast, plain func([]Tensor) Tensor) {
	t.Helper()
	var singles, doubles []Tensor
	for _, x := range inputs {
		singles, doubles = append(singles, x.Leaf()), append(doubles, x.As(Float64).Leaf())
	}
	got, want := fast(singles), plain(doubles)
	weight := Normal(1, got.Shape()...)
	gots := append(Grad([]Tensor{got}, []Tensor{weight}, singles), got)
	wants := append(Grad([]Tensor{want}, []Tensor{weight.As(Float64)}, doubles), want)
	for i := range gots {
		if diff := largest(gots[i].Sub(wants[i])); !(diff <= 5e-6*max(1, largest(wants[i]))) {
			t.Errorf("%s: result %d of %d (gradients, then the value) is off by %g", name, i+1, len(gots), diff)
		}
	}
}

func TestLinearEqualsLibtorch(t *testing.T) {
	sizes := []int{1, 5, 16, 49, 200, 530} // on both sides of every edge of a tile and a block
	for _, n := range sizes {
		do(t, func() {
			for _, in := range sizes {
				for _, out := range sizes {
					agree(t, fmt.Sprint(n, in, out), []Tensor{Normal(1, n, in), Normal(1, out, in), Normal(1, out)},
						func(x []Tensor) Tensor { return Call("evoke::linear", x[0], x[1], x[2], false) },
						func(x []Tensor) Tensor { return Call("linear", x[0], x[1], x[2]) })
				}
			}
			agree(t, "no bias", []Tensor{Normal(1, n, 7), Normal(1, 3, 7)},
				func(x []Tensor) Tensor { return Call("evoke::linear", x[0], x[1], nil, false) },
				func(x []Tensor) Tensor { return Call("linear", x[0], x[1]) })
		})
	}
}

func TestGELUEqualsLibtorch(t *testing.T) {
	do(t, func() {
		for _, deviation := range []float64{0.01, 1, 30} {
			gelu := func(x []Tensor) Tensor { return x[0].GELU() }
			agree(t, fmt.Sprint(deviation), []Tensor{Normal(deviation, 333, 101)}, gelu, gelu)
		}
	})
}

func TestAttentionEqualsLibtorch(t *testing.T) {
	do(t, func() {
		for _, width := range []int{4, 32, 64} {
			lengths := []int{7, 1, 130, 16, 33, 2}
			s := NewSequences(lengths, CPU)
			attend := func(x []Tensor) Tensor { return x[0].Attention(s, 3, 0) } // padded in float64
			agree(t, fmt.Sprint(width), []Tensor{Normal(1, 189, 9*width)}, attend, attend)
		}
	})
}

func TestRunningMaxEqualsLibtorch(t *testing.T) {
	do(t, func() {
		s := NewSequences([]int{7, 1, 130, 16}, CPU)
		runningMax := func(x []Tensor) Tensor { return x[0].RunningMax(s) } // padded in float64
		agree(t, "running max", []Tensor{Normal(1, 154, 37)}, runningMax, runningMax)
	})
}

func TestAttentionDropoutHasTheRightGradient(t *testing.T) {
	do(t, func() {
		s := NewSequences([]int{5, 19}, CPU)
		x := Normal(1, 24, 24).Leaf()
		direction := Normal(1, 24, 24)
		weight := Normal(1, 24, 8)
		f := func(x Tensor) Tensor {
			Seed(7, CPU)
			return x.Attention(s, 2, 0.3)
		}
		const h = 1e-2
		want := f(x.Add(direction.Scale(h))).Sub(f(x.Sub(direction.Scale(h)))).Mul(weight).Sum().Float() / (2 * h)
		got := Grad([]Tensor{f(x)}, []Tensor{weight}, []Tensor{x})[0].Mul(direction).Sum().Float()
		if math.Abs(got-want) > 2e-3*math.Abs(want) {
			t.Errorf("derivative %v, but %v by finite differences", got, want)
		}
		if slices.Equal(f(x).Floats(), x.Attention(s, 2, 0).Floats()) {
			t.Error("nothing was dropped")
		}
	})
}

func TestDropout(t *testing.T) {
	do(t, func() {
		const n, rate = 200_000, 0.25
		ones := Call("ones", []int{n}).Leaf()
		first, second := ones.Dropout(rate), ones.Dropout(rate)
		a, b := first.Floats(), second.Floats()
		var dropped, twice, neighbours float64
		for i := 1; i < n; i++ {
			if a[i] != 0 {
				if math.Abs(float64(a[i])-1/(1-rate)) > 1e-6 {
					t.Errorf("kept element is %v", a[i])
					return
				}
				continue
			}
			dropped++
			if b[i] == 0 {
				twice++
			}
			if a[i-1] == 0 {
				neighbours++
			}
		}
		shares := map[string]float64{
			"all":           dropped / n,
			"the next mask": twice / dropped,
			"neighbours":    neighbours / dropped,
		}
		for name, share := range shares {
			if math.Abs(share-rate) > 0.008 {
				t.Errorf("%s: dropped %v, want %v", name, share, rate)
			}
		}
		if !slices.Equal(Grad([]Tensor{first}, []Tensor{ones}, []Tensor{ones})[0].Floats(), a) {
			t.Error("the backward pass used another mask")
		}
	})
}

// BenchmarkLinear sets Evoke's matrix products beside libtorch's, forward and backward.
func BenchmarkLinear(b *testing.B) {
	sizes := []productSize{{477, 384, 1536}, {477, 1536, 384}, {477, 384, 384}, {477, 768, 3072}, {1400, 384, 1152}}
	for _, size := range sizes {
		for _, op := range []string{"evoke::linear", "linear"} {
			for _, products := range []int{1, 3} {
				b.Run(fmt.Sprint(op, size, products), func(b *testing.B) {
					do(b, func() { benchmarkProducts(b, op, size, products) })
				})
			}
		}
	}
}

// benchmarkProducts times the forward pass, which is one product, or both passes, which are three.
func benchmarkProducts(b *testing.B, op string, size productSize, products int) {
	x := Normal(1, size.rows, size.in).Leaf()
	weight := Normal(1, size.out, size.in).Leaf()
	gradient := Normal(1, size.rows, size.out)
	b.ResetTimer()
	for range b.N {
		Scope(func() Tensor {
			y := Call(op, x, weight, nil)
			if products == 3 {
				Grad([]Tensor{y}, []Tensor{gradient}, []Tensor{x, weight})
			}
			return Tensor{}
		})
	}
	operations := 2 * products * size.rows * size.in * size.out * b.N
	b.ReportMetric(float64(operations)/b.Elapsed().Seconds()/1e9, "GFLOP/s")
}
