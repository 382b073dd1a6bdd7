package torch

import (
	"fmt"
	"math"
	"strings"
	"unsafe"
)

// Keep in step with Tag in bridge.cpp.
const (
	tagNone = iota
	tagTensor
	tagInt
	tagFloat
	tagBool
	tagInts
	tagTensors
	tagString
	tagDevice
	tagNoScalars
)

// noScalars is an empty argument of the type Scalar?[].
type noScalars struct{}

// operators holds those that have been looked up. Only libtorch's thread touches it.
var operators = map[string]uintptr{}

// Call runs an operator that returns a tensor. Its name is as in PyTorch's
// native_functions.yaml, with the overload after a dot: "add.Tensor". The namespace
// is aten unless one is given. The arguments follow the schema, keyword-only ones
// too, and those with defaults can be left off the end. Each is nil, a [Tensor], an
// int, a float64, a bool, a string, a [DType], a [Device], a []int or a []Tensor.
func Call(op string, args ...any) Tensor {
	results := CallAll(op, args...)
	if len(results) != 1 {
		Fail(fmt.Errorf("%s returns %d tensors; use CallAll", op, len(results)))
	}
	return results[0]
}

// CallAll is like [Call], for an operator that returns any number of tensors.
func CallAll(op string, args ...any) []Tensor {
	tensors, _ := call(op, args)
	return tensors
}

// CallInts is like [Call], for an operator that returns integers or booleans.
func CallInts(op string, args ...any) []int {
	_, ints := call(op, args)
	return ints
}

func call(op string, args []any) (tensors []Tensor, ints []int) {
	in := make([]int64, 0, 2*len(args)+8)
	for _, arg := range args {
		in = encode(in, op, arg)
	}
	var results *int64
	var count int64
	check(op, native.Call(operator(op), unsafe.SliceData(in), int64(len(in)), &results, &count))
	for out := unsafe.Slice(results, count); len(out) > 0; out = out[2:] {
		if out[0] == tagTensor {
			tensors = append(tensors, Tensor{out[1]})
			scoped = append(scoped, out[1])
		} else {
			ints = append(ints, int(out[1]))
		}
	}
	return tensors, ints
}

func operator(op string) uintptr {
	found, ok := operators[op]
	if !ok {
		name, overload, _ := strings.Cut(op, ".")
		if !strings.Contains(name, "::") {
			name = "aten::" + name
		}
		check(op, native.Find(name, overload, &found))
		operators[op] = found
	}
	return found
}

func encode(in []int64, op string, arg any) []int64 {
	switch v := arg.(type) {
	case nil:
		return append(in, tagNone, 0)
	case Tensor:
		return append(in, tagTensor, v.handle)
	case int:
		return append(in, tagInt, int64(v))
	case DType:
		return append(in, tagInt, int64(v))
	case float64:
		return append(in, tagFloat, int64(math.Float64bits(v)))
	case bool:
		if v {
			return append(in, tagBool, 1)
		}
		return append(in, tagBool, 0)
	case noScalars:
		return append(in, tagNoScalars, 0)
	case string:
		return encodeList(in, tagString, []byte(v))
	case Device:
		return encodeList(in, tagDevice, []byte(v))
	case []int:
		return encodeList(in, tagInts, v)
	case []Tensor:
		in = append(in, tagTensors, int64(len(v)))
		for _, t := range v {
			in = append(in, t.handle)
		}
		return in
	}
	panic(failure{fmt.Errorf("%s: cannot pass a %T to libtorch", op, arg)})
}

func encodeList[T byte | int](in []int64, tag int64, list []T) []int64 {
	in = append(in, tag, int64(len(list)))
	for _, item := range list {
		in = append(in, int64(item))
	}
	return in
}
