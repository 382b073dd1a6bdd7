package pretrained

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"

	"github.com/nlpodyssey/gopickle/types"

	"github.com/evoke-nlp/evoke/sdk/torch"
)

// A stateDict is an open file that torch.save wrote. Reading one runs none of its code.
//
// gopickle parses the pickle, but libtorch converts the numbers, since gopickle's own
// package for PyTorch misreads the smallest float16 values.
type stateDict struct {
	*os.File
	tensors dictionary
	// contents holds, by key, a way to read each storage's bytes.
	contents map[string]func() ([]byte, error)
	// last is the storage that was read last. Some trainers keep all the weights in one.
	last struct {
		key  string
		data []byte
	}
}

type dictionary interface{ Get(key any) (any, bool) }

func openStateDict(path string) (*stateDict, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	d := &stateDict{File: f, contents: map[string]func() ([]byte, error){}}
	if err := d.read(); err != nil {
		f.Close()
		return nil, d.damaged(err)
	}
	return d, nil
}

func (d *stateDict) damaged(cause error) error {
	return fmt.Errorf("%s is cut short or is not a state dictionary (%.100w); get it again, or save it as safetensors",
		d.Name(), cause)
}

func (d *stateDict) read() error {
	info, err := d.Stat()
	if err != nil {
		return err
	}
	var top any
	if archive, notZip := zip.NewReader(d, info.Size()); notZip == nil {
		top, err = d.readArchive(archive)
	} else {
		top, err = d.readSequence(info.Size())
	}
	if err != nil {
		return err
	}
	tensors, ok := top.(dictionary)
	if !ok {
		return errors.New("it holds no dictionary")
	}
	d.tensors = tensors
	return nil
}

// readArchive reads the format of PyTorch 1.6 and later: a ZIP file of NAME/data.pkl and NAME/data/KEY.
func (d *stateDict) readArchive(archive *zip.Reader) (top any, err error) {
	for _, file := range archive.File {
		d.contents[path.Base(file.Name)] = func() ([]byte, error) {
			r, err := file.Open()
			if err != nil {
				return nil, err
			}
			defer r.Close()
			return io.ReadAll(r)
		}
		if path.Base(file.Name) != "data.pkl" {
			continue
		}
		r, err := file.Open()
		if err != nil {
			return nil, err
		}
		top, err = unpickle(r, map[string]storage{})
		if err := errors.Join(err, r.Close()); err != nil {
			return nil, err
		}
	}
	return top, nil
}

// readSequence reads the older format: five pickles, and then each storage after its count of elements.
func (d *stateDict) readSequence(fileSize int64) (top any, err error) {
	var magic, protocol, system, keys any
	storages := map[string]storage{}
	for _, value := range []*any{&magic, &protocol, &system, &top, &keys} {
		if *value, err = unpickle(d.File, storages); err != nil {
			return nil, err
		}
	}
	order, ok := keys.(*types.List)
	if !ok || protocol != 1001 {
		return nil, errors.New("torch.save did not write it")
	}
	for _, key := range *order {
		s := storages[fmt.Sprint(key)]
		var count int64
		if err := binary.Read(d, binary.LittleEndian, &count); err != nil {
			return nil, err
		}
		size := count * int64(s.class.elementSize)
		end, err := d.Seek(size, io.SeekCurrent)
		if err != nil || size < 0 || end > fileSize {
			return nil, io.ErrUnexpectedEOF
		}
		d.contents[s.key] = func() ([]byte, error) {
			data := make([]byte, size)
			_, err := d.ReadAt(data, end-size)
			return data, err
		}
	}
	return top, nil
}

func (d *stateDict) Has(name string) bool {
	_, ok := d.tensors.Get(name)
	return ok
}

// Tensor returns a float32 copy of the tensor of that name. If a shape is given, the tensor must have it.
func (d *stateDict) Tensor(name string, shape ...int) torch.Tensor {
	entry, _ := d.tensors.Get(name)
	t, ok := entry.(pickledTensor)
	class := t.storage.class
	if !ok || !class.floating {
		torch.Fail(fmt.Errorf("%s: %s does not hold floating-point numbers", d.Name(), name))
	}
	if shape != nil && !slices.Equal(shape, t.shape) {
		torch.Fail(fmt.Errorf("%s: %s has the shape %v, not %v", d.Name(), name, t.shape, shape))
	}
	data, err := d.bytesOf(t)
	if err != nil {
		torch.Fail(d.damaged(fmt.Errorf("%s: %w", name, err)))
	}
	return torch.Scope(func() torch.Tensor {
		elements := torch.FromBytes(data, class.dtype, len(data)/class.elementSize)
		view := torch.Call("as_strided", elements, t.shape, t.strides, 0)
		return torch.Call("contiguous", view.As(torch.Float32))
	})
}

// bytesOf returns the part of a tensor's storage from its first element to its last.
func (d *stateDict) bytesOf(t pickledTensor) ([]byte, error) {
	if d.last.data == nil || d.last.key != t.storage.key {
		read := d.contents[t.storage.key]
		if read == nil {
			return nil, errors.New("its numbers are missing")
		}
		data, err := read()
		if err != nil {
			return nil, err
		}
		d.last.key, d.last.data = t.storage.key, data
	}
	span := 1
	for i := range min(len(t.shape), len(t.strides)) {
		span += (t.shape[i] - 1) * t.strides[i]
	}
	start := t.offset * t.storage.class.elementSize
	end := start + span*t.storage.class.elementSize
	if start < 0 || end < start || end > len(d.last.data) {
		return nil, errors.New("it lies outside its storage")
	}
	return d.last.data[start:end], nil
}
