package torch

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"

	"github.com/nlpodyssey/safetensors"
)

// A File is an open safetensors file.
type File struct {
	path    string
	mapped  []byte
	tensors safetensors.SafeTensors
}

// Open maps a safetensors file into memory. It needs no [Do].
func Open(path string) (*File, error) {
	source, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	info, err := source.Stat()
	if err != nil {
		return nil, err
	}
	f := &File{path: path}
	f.mapped, err = syscall.Mmap(int(source.Fd()), 0, int(info.Size()), syscall.PROT_READ, syscall.MAP_PRIVATE)
	if err == nil {
		err = f.readHeader()
	}
	if err != nil {
		return nil, fmt.Errorf("%s is cut short or is not a safetensors file (%.100w); get it again", path, err)
	}
	return f, nil
}

// readHeader closes the file if it fails.
func (f *File) readHeader() error {
	err := protect(func() { // the library panics on some damage
		tensors, err := safetensors.Deserialize(f.mapped)
		Fail(err)
		f.tensors = tensors
	})
	if err != nil {
		return errors.Join(err, f.Close())
	}
	return nil
}

// Close releases the file. Tensors read from it stay valid.
func (f *File) Close() error { return syscall.Munmap(f.mapped) }

// Has reports whether the file has a tensor of that name.
func (f *File) Has(name string) bool {
	_, ok := f.tensors.Tensor(name)
	return ok
}

var storedTypes = map[safetensors.DType]DType{
	safetensors.F32: Float32, safetensors.F16: Float16, safetensors.BF16: BFloat16, safetensors.F64: Float64,
}

// Tensor returns a float32 copy of the tensor of that name. If a shape is given, the
// tensor must have it.
func (f *File) Tensor(name string, shape ...int) Tensor {
	view, ok := f.tensors.Tensor(name)
	if !ok {
		Fail(fmt.Errorf("%s has no tensor %s", f.path, name))
	}
	dtype, ok := storedTypes[view.DType()]
	quantized := view.DType() == safetensors.I8 && f.Has(name+stepsSuffix)
	if !ok && !quantized {
		Fail(fmt.Errorf("%s: %s holds %s, not floating-point numbers", f.path, name, view.DType()))
	}
	var stored []int
	for _, n := range view.Shape() {
		stored = append(stored, int(n))
	}
	if shape != nil && !slices.Equal(shape, stored) {
		Fail(fmt.Errorf("%s: %s has the shape %v, not %v", f.path, name, stored, shape))
	}
	return Scope(func() Tensor {
		if quantized {
			return FromBytes(view.Data(), Int8, stored...).Mul(f.Tensor(name+stepsSuffix, stored[0], 1))
		}
		return FromBytes(view.Data(), dtype, stored...).As(Float32)
	})
}

// stepsSuffix follows the name of a matrix in int8, in that of its rows' steps.
const stepsSuffix = ".evoke_steps"

// Quantize replaces a matrix, among tensors to [Save], by a quarter as many bytes: int8 with a
// step for each row. [File.Tensor] gives the product of the two.
func Quantize(tensors map[string]Tensor, name string) {
	var steps Tensor
	tensors[name] = Scope(func() Tensor {
		rounded, ofRows := quantizeRows(tensors[name], 127)
		steps = ofRows.Keep()
		return rounded.As(Int8)
	})
	tensors[name+stepsSuffix] = steps.Reshape(-1, 1)
	steps.Free()
}

// Save writes tensors to a safetensors file, as float32 unless they are int8.
func Save(path string, tensors map[string]Tensor) {
	views := map[string]view{}
	for name, t := range tensors {
		views[name] = view{t}
	}
	f, err := os.Create(path)
	Fail(err)
	defer func() { Fail(f.Close()) }()
	w := bufio.NewWriter(f)
	Fail(safetensors.SerializeToWriter(views, map[string]string{"format": "pt"}, w))
	Fail(w.Flush())
}

// A view copies a tensor out only when it is its turn to be written.
type view struct{ t Tensor }

func (v view) DType() safetensors.DType {
	if v.t.DType() == Int8 {
		return safetensors.I8
	}
	return safetensors.F32
}

func (v view) Data() []byte {
	if v.t.DType() == Int8 {
		return bytesOf(elements[int8](v.t, Int8))
	}
	return bytesOf(v.t.Floats())
}

func (v view) Shape() []uint64 {
	shape := []uint64{}
	for _, n := range v.t.Shape() {
		shape = append(shape, uint64(n))
	}
	return shape
}

func (v view) DataLen() uint64 {
	size := v.DType().Size()
	for _, n := range v.Shape() {
		size *= n
	}
	return size
}
