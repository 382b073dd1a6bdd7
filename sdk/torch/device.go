package torch

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/evoke-nlp/evoke/sdk/torch/internal/hardware"
	"github.com/evoke-nlp/evoke/sdk/torch/internal/libtorch"
)

// A Device is "cpu" or "cuda:N".
type Device string

// CPU is where tensors are made.
const CPU Device = "cpu"

func gpu(n int) Device { return Device("cuda:" + strconv.Itoa(n)) }

// Device returns the device for a choice of "auto", "cpu", "cuda" or "cuda:N". It returns a GPU
// only once kernels have run on it. For "auto" it takes the first GPU that works, or else the CPU,
// and tells the listener of [Load]'s context why it passed a GPU over. Call it outside [Do].
func (i Info) Device(choice string) (Device, error) { return i.chooseDevice(choice, runKernels) }

func (i Info) chooseDevice(choice string, try func(Device) error) (Device, error) {
	switch choice {
	case "cpu":
		return CPU, nil
	case "auto", "":
		return i.firstWorkingDevice(try), nil
	}
	n, _ := strconv.Atoi(strings.TrimPrefix(choice, "cuda:")) // 0 unless given
	if n >= i.GPUs {
		advice := cmp.Or(i.whyNoGPU, "this machine shows neither an NVIDIA GPU nor its driver; use --device cpu")
		if i.GPUs > 0 {
			advice = "GPUs are numbered from 0"
		}
		return "", fmt.Errorf("there is no device %s (%s); %s", choice, i, advice)
	}
	if err := try(gpu(n)); err != nil {
		return "", fmt.Errorf("%s, or use --device cpu", i.kernelFailure(gpu(n), err))
	}
	return gpu(n), nil
}

func (i Info) firstWorkingDevice(try func(Device) error) Device {
	if i.GPUs == 0 && i.whyNoGPU != "" {
		i.say("using the CPU: " + i.whyNoGPU)
	}
	for n := range i.GPUs {
		err := try(gpu(n))
		if err == nil {
			return gpu(n)
		}
		i.say("not using a GPU: " + i.kernelFailure(gpu(n), err))
	}
	return CPU
}

func (i Info) kernelFailure(device Device, err error) string {
	cause, _, _ := strings.Cut(err.Error(), "\n") // the rest is advice on debugging CUDA
	return fmt.Sprintf("libtorch %s cannot compute on %s (%s); "+
		"free that GPU if it is busy, or name a libtorch that is built for it in EVOKE_LIBTORCH",
		i.Version, device, cause)
}

// runKernels checks that a device computes. libtorch also counts a GPU that is full, or that it has
// no code for. The product is cuBLAS's, and the sum libtorch's own.
func runKernels(device Device) error {
	return Do(func() {
		x := FromFloats([]float32{1, 2, 3, 4}, 2, 2).To(device)
		if Call("mm", x, x).Sum().Float() != 7+10+15+22 {
			Fail(errors.New("a matrix product came out wrong"))
		}
	})
}

// gpuSigns is what suggests that a GPU is there, or explains why libtorch finds none.
type gpuSigns struct {
	card, driver bool
	cudaBuild    bool
	restricted   bool // whether CUDA_VISIBLE_DEVICES is set
}

func readGPUSigns(lib *libtorch.Installation) gpuSigns {
	_, restricted := os.LookupEnv("CUDA_VISIBLE_DEVICES")
	return gpuSigns{
		card:       hardware.HasNVIDIACard(),
		driver:     hardware.HasNVIDIADriver(),
		cudaBuild:  lib.HasCUDA(),
		restricted: restricted,
	}
}

// whyNoGPU says why libtorch would find no GPU although one seems to be there, or returns "" if none does.
func (s gpuSigns) whyNoGPU() string {
	switch {
	case !s.driver && !s.card:
		return ""
	case !s.driver:
		return "there is an NVIDIA GPU, but its driver is not running; " +
			"install the driver, or give this container the GPU"
	case !s.cudaBuild:
		return "there is an NVIDIA driver, but this libtorch is built without CUDA; name a CUDA build in EVOKE_LIBTORCH"
	case s.restricted:
		return "there is an NVIDIA driver, but libtorch finds no GPU among those that CUDA_VISIBLE_DEVICES allows"
	}
	return "there is an NVIDIA driver, but libtorch finds no GPU; check nvidia-smi, and if the driver is older than " +
		"libtorch's CUDA, update it or name another libtorch in EVOKE_LIBTORCH"
}
