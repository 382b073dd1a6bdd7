package torch

// Seed seeds the random numbers of the CPU, and of a device.
func Seed(seed uint64, device Device) {
	// The CPU's generator uses only the lower half.
	seed = (seed ^ seed>>32) & (1<<63 - 1)
	CallAll("evoke::seed", int(seed), CPU)
	CallAll("evoke::seed", int(seed), device)
}

// drawsZeros is touched only by the thread of [Do].
var drawsZeros bool

// WithoutRandomness runs f with [Normal] and [Uniform] giving zeros. So loading a model never starts
// libtorch's generator, which needs /dev/urandom even if it is then seeded.
func WithoutRandomness(f func()) {
	drawsZeros = true
	defer func() { drawsZeros = false }()
	f()
}

// Normal draws from a normal distribution with a mean of zero.
func Normal(deviation float64, shape ...int) Tensor {
	if drawsZeros {
		return Zeros(shape...)
	}
	return Call("randn", shape).Scale(deviation)
}

// Uniform draws evenly from between -bound and bound.
func Uniform(bound float64, shape ...int) Tensor {
	if drawsZeros {
		return Zeros(shape...)
	}
	return Call("uniform_", Zeros(shape...), -bound, bound)
}
