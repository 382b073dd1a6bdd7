package pretrained

import (
	"fmt"
	"io"

	"github.com/nlpodyssey/gopickle/pickle"
	"github.com/nlpodyssey/gopickle/types"

	"github.com/evoke-nlp/evoke/sdk/torch"
)

// A pickledTensor is a view of a storage. Its offset and strides count elements.
type pickledTensor struct {
	storage        storage
	offset         int
	shape, strides []int
}

// A storage is an array of numbers, which the file holds outside the pickle, under a key.
type storage struct {
	class storageClass
	key   string
}

type storageClass struct {
	elementSize int
	floating    bool
	dtype       torch.DType // if floating
}

// A function stands in for one of Python's that a pickle calls.
type function func(args []any) any

func (f function) Call(args ...any) (any, error) { return f(args), nil }

// pythonNames holds all that a state dictionary may refer to, besides plain containers.
var pythonNames = map[string]any{
	"torch.DoubleStorage":   storageClass{8, true, torch.Float64},
	"torch.FloatStorage":    storageClass{4, true, torch.Float32},
	"torch.HalfStorage":     storageClass{2, true, torch.Float16},
	"torch.BFloat16Storage": storageClass{2, true, torch.BFloat16},
	"torch.LongStorage":     storageClass{elementSize: 8},
	"torch.IntStorage":      storageClass{elementSize: 4},
	"torch.ShortStorage":    storageClass{elementSize: 2},
	"torch.CharStorage":     storageClass{elementSize: 1},
	"torch.ByteStorage":     storageClass{elementSize: 1},
	"torch.BoolStorage":     storageClass{elementSize: 1},

	"torch._utils._rebuild_tensor":               function(rebuildTensor),
	"torch._utils._rebuild_tensor_v2":            function(rebuildTensor),
	"torch._utils._rebuild_parameter":            function(rebuildParameter),
	"torch._utils._rebuild_parameter_with_state": function(rebuildParameter),
}

func rebuildTensor(args []any) any {
	return pickledTensor{
		storage: args[0].(storage),
		offset:  args[1].(int),
		shape:   ints(args[2]),
		strides: ints(args[3]),
	}
}

// rebuildParameter returns the parameter's tensor.
func rebuildParameter(args []any) any { return args[0] }

func ints(tuple any) (values []int) {
	for _, value := range *tuple.(*types.Tuple) {
		values = append(values, value.(int))
	}
	return values
}

// unpickle reads one pickle, and no further. It notes the storages that the pickle refers to, by key.
func unpickle(r io.Reader, storages map[string]storage) (value any, err error) {
	defer func() { // in a damaged pickle, any value may have the wrong type
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	u := pickle.NewUnpickler(r)
	u.FindClass = func(module, name string) (any, error) {
		known, ok := pythonNames[module+"."+name]
		if !ok {
			return nil, fmt.Errorf("it refers to %s.%s", module, name)
		}
		return known, nil
	}
	u.PersistentLoad = func(id any) (any, error) {
		fields := *id.(*types.Tuple) // "storage", class, key, device, count of elements
		s := storage{class: fields[1].(storageClass), key: fields[2].(string)}
		storages[s.key] = s
		return s, nil
	}
	return u.Load()
}
