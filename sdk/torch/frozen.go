package torch

import "github.com/evoke-nlp/evoke/sdk/torch/internal/hardware"

// A Frozen is a linear map whose weights no longer change, laid out for fast products.
// It has no gradient, and lasts until its Free.
type Frozen struct {
	precision    Precision
	out          int
	weight, bias Tensor
	// In int8, each row of the weight has a step and a zero point, and its sum.
	steps, zeros, sums Tensor
	// columns is set if the weight is packed for Evoke's own kernels. It holds the biases, the steps and the sums.
	columns Tensor
}

// Freeze copies a weight [Out, In] and a bias [Out], which may be the zero tensor.
func Freeze(weight, bias Tensor, precision Precision) *Frozen {
	f := &Frozen{precision: precision, out: weight.Shape()[0]}
	packs := weight.suitsKernels() && hardware.CPU.Vectors >= hardware.AVX2 &&
		(precision == Float32Precision || hardware.CPU.DotProducts)
	Scope(func() Tensor {
		weight = weight.Detach()
		if bias.IsZero() {
			bias = Zeros(f.out).To(weight.Device())
		}
		f.bias = bias.Detach().Keep()
		switch {
		case precision == Int8Precision && packs:
			weight = f.quantize(weight, 127)
		case precision.isInteger():
			weight = f.quantize(weight, 63)
		case precision == BFloat16Precision:
			weight = weight.As(BFloat16)
		}
		switch {
		case packs:
			weight = f.pack(weight)
		case precision.isInteger():
			weight = Call("onednn::qlinear_prepack", weight, nil)
		}
		f.weight = weight.Keep()
		return Tensor{}
	})
	return f
}

func (f *Frozen) quantize(weight Tensor, largest float64) Tensor {
	rounded, steps := quantizeRows(weight, largest)
	f.steps = steps.Keep()
	f.zeros = Zeros(f.out).As(Int64).Keep()
	f.sums = Call("sum.dim_IntList", rounded, []int{1}).Mul(steps).Keep()
	return rounded.As(Int8)
}

// pack lays the weight out as the C++ type Packed describes.
func (f *Frozen) pack(weight Tensor) Tensor {
	width := CallInts("evoke::panel_width")[0]
	group := map[DType]int{Float32: 1, BFloat16: 2, Int8: 4}[weight.DType()]
	in := weight.Shape()[1]
	moreIn, moreOut := (group-in%group)%group, (width-f.out%width)%width
	columns := []Tensor{f.bias, f.bias, f.bias} // only int8 reads the last two
	if f.precision.isInteger() {
		columns = []Tensor{f.bias, f.steps, f.sums}
	}
	f.columns = Call("constant_pad_nd", Call("stack", columns), []int{0, moreOut}).Keep()
	if moreIn+moreOut > 0 {
		weight = Call("constant_pad_nd", weight, []int{0, moreIn, 0, moreOut})
	}
	// A group is moved as one float32, which is much faster.
	groups := Call("view.dtype", Call("contiguous", weight), Float32).Reshape(-1, width, (in+moreIn)/group)
	return Call("view.dtype", Call("contiguous", Call("transpose.int", groups, 1, 2)), weight.DType())
}

// Free releases the map.
func (f *Frozen) Free() {
	for _, t := range []*Tensor{&f.weight, &f.bias, &f.steps, &f.zeros, &f.sums, &f.columns} {
		t.Free()
	}
}

// Apply maps x [N, In] to [N, Out], and then applies GELU if asked.
func (f *Frozen) Apply(x Tensor, gelu bool) Tensor {
	if !f.columns.IsZero() {
		return Call("evoke::packed_linear", x, f.weight, f.columns, f.out, gelu)
	}
	// oneDNN compiles and keeps a kernel for each shape, so it is given few.
	const step = 32
	rows := x.Shape()[0]
	padded := (rows + step - 1) / step * step
	return Scope(func() Tensor {
		switch {
		case f.precision.isInteger():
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

// Attend applies a map that gives queries, keys and values, and then [Tensor.Attention] with no dropout.
// With a map in bfloat16 or int8, the attention's own products are in bfloat16 where that is fast.
func (f *Frozen) Attend(x Tensor, s *Sequences, heads int) Tensor {
	qkv := f.Apply(x, false)
	if !qkv.suitsKernels() {
		return qkv.Attention(s, heads, 0)
	}
	reduced := f.precision == BFloat16Precision || f.precision == Int8Precision
	return Call("evoke::quick_attention", qkv, s.lengths, heads, reduced)
}
