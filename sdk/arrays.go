package sdk

import (
	"encoding/binary"
	"fmt"
	"os"

	"github.com/nlpodyssey/safetensors"
)

// Arrays names the vectors of a component that needs no libtorch.
type Arrays struct {
	Floats map[string]*[]float32
	Ints   map[string]*[]int32
}

// Save writes the vectors to a safetensors file.
func (a Arrays) Save(path string) error {
	views := map[string]safetensors.TensorView{}
	if err := addViews(views, safetensors.F32, a.Floats); err != nil {
		return err
	}
	if err := addViews(views, safetensors.I32, a.Ints); err != nil {
		return err
	}
	data, err := safetensors.Serialize(views, nil)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}

func addViews[T float32 | int32](
	views map[string]safetensors.TensorView, dtype safetensors.DType, vectors map[string]*[]T,
) error {
	for name, vector := range vectors {
		data, err := binary.Append(nil, binary.LittleEndian, *vector)
		if err == nil {
			views[name], err = safetensors.NewTensorView(dtype, []uint64{uint64(len(*vector))}, data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Load sets the vectors to what Save wrote.
func (a Arrays) Load(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	file, err := safetensors.Deserialize(data)
	if err == nil {
		err = readViews(file, safetensors.F32, a.Floats)
	}
	if err == nil {
		err = readViews(file, safetensors.I32, a.Ints)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func readViews[T float32 | int32](
	file safetensors.SafeTensors, dtype safetensors.DType, vectors map[string]*[]T,
) error {
	for name, vector := range vectors {
		view, ok := file.Tensor(name)
		if !ok || view.DType() != dtype {
			return fmt.Errorf("it has no %s vector %q", dtype, name)
		}
		*vector = make([]T, len(view.Data())/4)
		if _, err := binary.Decode(view.Data(), binary.LittleEndian, *vector); err != nil {
			return err
		}
	}
	return nil
}
