package torch

import (
	"unsafe"
)

// A Tensor is a handle to one of libtorch's. The zero value is no tensor, and can be
// passed for an optional argument.
type Tensor struct{ handle int64 }

// DType is the type of a tensor's elements, numbered as in libtorch.
type DType int

// The types of element.
const (
	Int8     DType = 1
	Int64    DType = 4
	Float16  DType = 5
	Float32  DType = 6
	Float64  DType = 7
	Bool     DType = 11
	BFloat16 DType = 15
)

// FromBytes copies raw elements into a new tensor.
func FromBytes(data []byte, dtype DType, shape ...int) Tensor {
	t := Call("empty.memory_format", shape, dtype)
	check("FromBytes", native.Copy(t.handle, unsafe.Pointer(unsafe.SliceData(data)), int64(len(data)), 1))
	return t
}

// FromFloats copies values into a new float32 tensor.
func FromFloats(values []float32, shape ...int) Tensor {
	return FromBytes(bytesOf(values), Float32, shape...)
}

// FromInts copies values into a new int64 vector, such as indexing needs.
func FromInts(values []int) Tensor { return FromBytes(bytesOf(values), Int64, len(values)) }

func bytesOf[T any](values []T) []byte {
	var element T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(element)))
}

// elements copies them out.
func elements[T any](t Tensor, dtype DType) []T {
	mark := len(scoped)
	count := 1
	for _, n := range t.Shape() {
		count *= n
	}
	values := make([]T, count)
	plain := Call("contiguous", t.Detach().To(CPU).As(dtype))
	memory := bytesOf(values)
	check("copying out", native.Copy(plain.handle, unsafe.Pointer(unsafe.SliceData(memory)), int64(len(memory)), 0))
	freeFrom(mark)
	return values
}

// Floats copies the elements out, row after row.
func (t Tensor) Floats() []float32 { return elements[float32](t, Float32) }

// Ints is like [Tensor.Floats], for integers.
func (t Tensor) Ints() []int { return elements[int](t, Int64) }

// Float returns the first element.
func (t Tensor) Float() float64 { return elements[float64](t, Float64)[0] }

// Shape returns the size of each dimension.
func (t Tensor) Shape() []int { return CallInts("evoke::shape", t) }

// DType returns the type of the elements.
func (t Tensor) DType() DType { return DType(CallInts("evoke::dtype", t)[0]) }

// Device returns where the tensor is.
func (t Tensor) Device() Device {
	if n := CallInts("evoke::gpu", t)[0]; n >= 0 {
		return gpu(n)
	}
	return CPU
}

// To returns the tensor on a device, which is itself if it is there already.
func (t Tensor) To(device Device) Tensor { return Call("to.dtype_layout", t, nil, nil, device) }

// As returns the tensor with elements of a type, which is itself if it has them already.
func (t Tensor) As(dtype DType) Tensor { return Call("to.dtype", t, dtype) }

// IsZero reports whether t is no tensor.
func (t Tensor) IsZero() bool { return t.handle == 0 }

// Keep returns another handle to the tensor, which lasts until its [Tensor.Free].
func (t Tensor) Keep() Tensor {
	if t.IsZero() {
		return t
	}
	kept := Call("evoke::same", t)
	scoped = scoped[:len(scoped)-1]
	return kept
}

// Free releases a handle that [Tensor.Keep] returned, and makes it zero.
func (t *Tensor) Free() {
	check("free", native.Free(&t.handle, 1))
	*t = Tensor{}
}

// Detach returns the same elements, cut off from autograd.
func (t Tensor) Detach() Tensor { return Call("detach", t) }

// Leaf returns the same elements as a tensor that gradients can be taken for.
func (t Tensor) Leaf() Tensor { return Call("evoke::leaf", t) }
