package torch

// Zeros returns a float32 tensor of zeros.
func Zeros(shape ...int) Tensor { return Call("zeros", shape) }

// Cat joins tensors along a dimension.
func Cat(dim int, tensors ...Tensor) Tensor {
	if len(tensors) == 1 {
		return tensors[0]
	}
	return Call("cat", tensors, dim)
}

// Add returns t + u, with broadcasting.
func (t Tensor) Add(u Tensor) Tensor { return Call("add.Tensor", t, u) }

// Sub returns t - u, with broadcasting.
func (t Tensor) Sub(u Tensor) Tensor { return Call("sub.Tensor", t, u) }

// Mul returns t times u, element by element, with broadcasting.
func (t Tensor) Mul(u Tensor) Tensor { return Call("mul.Tensor", t, u) }

// Scale returns t times a number.
func (t Tensor) Scale(by float64) Tensor { return Call("mul.Scalar", t, by) }

// Sum adds all the elements up.
func (t Tensor) Sum() Tensor { return Call("sum", t) }

// Reshape returns the elements in another shape; one size may be -1.
func (t Tensor) Reshape(shape ...int) Tensor { return Call("reshape", t, shape) }

// Rows returns the rows at the indices of an int64 vector on the same device.
func (t Tensor) Rows(indices Tensor) Tensor { return Call("index_select", t, 0, indices) }

// Split cuts t along a dimension into parts of the sizes.
func (t Tensor) Split(dim int, sizes ...int) []Tensor {
	return CallAll("split_with_sizes", t, sizes, dim)
}

// LogSoftmax returns the logarithm of the softmax of each row.
func (t Tensor) LogSoftmax() Tensor { return Call("log_softmax.int", t, -1) }

// LayerNorm gives each row mean 0 and variance 1, then applies gain and bias unless
// they are zero tensors.
func (t Tensor) LayerNorm(gain, bias Tensor, epsilon float64) Tensor {
	shape := t.Shape()
	return Call("layer_norm", t, shape[len(shape)-1:], gain, bias, epsilon)
}

// SumInto returns [groups, D], the sums of the rows of t [N, D] by their groups, an int64 vector [N].
func (t Tensor) SumInto(groups int, groupOf Tensor) Tensor {
	return Call("index_add", Call("new_zeros", t, []int{groups, t.Shape()[1]}), 0, groupOf, t)
}

// MaxInto is like [Tensor.SumInto], with the element-wise maximum. A group with no rows gets zeros.
func (t Tensor) MaxInto(groups int, groupOf Tensor) Tensor {
	const withZeros = false
	zeros := Call("new_zeros", t, []int{groups, t.Shape()[1]})
	return Call("scatter_reduce.two", zeros, 0, Call("expand_as", groupOf.Reshape(-1, 1), t), t, "amax", withZeros)
}

// Sigmoid returns 1 / (1 + exp(−x)) for each element x.
func (t Tensor) Sigmoid() Tensor { return Call("sigmoid", t) }

// ReLU returns max(0, x) for each element x.
func (t Tensor) ReLU() Tensor { return Call("relu", t) }

// Softmax returns the softmax of each row.
func (t Tensor) Softmax() Tensor { return Call("softmax.int", t, -1) }
