package bridge

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/evoke-nlp/evoke/sdk/torch/internal/hardware"
	"github.com/evoke-nlp/evoke/sdk/torch/internal/libtorch"
)

// A Bridge holds the C functions of native/bridge.cpp. Each returns an error's
// message, or "".
type Bridge struct {
	Start func(mostThreads int64) string
	Find  func(name, overload string, op *uintptr) string
	Call  func(op uintptr, in *int64, words int64, results **int64, count *int64) string
	Copy  func(handle int64, memory unsafe.Pointer, bytes, inward int64) string
	Free  func(handles *int64, count int64) string
}

// Open loads a libtorch and its bridge into this process.
func Open(ctx context.Context, lib *libtorch.Installation) (*Bridge, error) {
	dir, err := Build(ctx, lib)
	if err != nil {
		return nil, err
	}
	// Idle OpenMP threads spin for a long time by default, and would take the cores
	// from the other plugins of a pipeline.
	for name, value := range map[string]string{"KMP_BLOCKTIME": "1", "GOMP_SPINCOUNT": "30000"} {
		if os.Getenv(name) == "" {
			err = errors.Join(err, os.Setenv(name, value))
		}
	}
	if err != nil {
		return nil, err
	}
	var handle uintptr
	for _, file := range append(lib.Libraries(), filepath.Join(dir, variantFor(hardware.CPU).library)) {
		if handle, err = purego.Dlopen(file, purego.RTLD_LAZY|purego.RTLD_GLOBAL); err != nil {
			return nil, fmt.Errorf("cannot load libtorch from %s: %w; "+
				"name a working one in EVOKE_LIBTORCH, or empty Evoke's cache to have it installed again",
				lib.Root, err)
		}
	}
	b := &Bridge{}
	functions := map[string]any{"start": &b.Start, "find": &b.Find, "call": &b.Call, "copy": &b.Copy, "free": &b.Free}
	for name, function := range functions {
		purego.RegisterLibFunc(function, handle, "evoke_"+name)
	}
	return b, nil
}
