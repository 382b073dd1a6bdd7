package torch

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

func TestAGPUIsTakenOnlyIfItComputes(t *testing.T) {
	for name, c := range map[string]struct {
		choice  string
		gpus    int
		signs   gpuSigns
		broken  []Device
		want    Device // "" for an error
		message string // in the notices, or in the error
	}{
		"no sign of one": {choice: "auto", signs: gpuSigns{cudaBuild: true}, want: CPU},
		"one that works": {choice: "auto", gpus: 1, want: "cuda:0"},
		"not wanted":     {choice: "cpu", gpus: 1, broken: []Device{"cuda:0"}, want: CPU},
		"one named":      {choice: "cuda:1", gpus: 2, want: "cuda:1"},
		"one too old":    {choice: "auto", gpus: 1, broken: []Device{"cuda:0"}, want: CPU, message: "no kernel"},
		"the second":     {choice: "auto", gpus: 2, broken: []Device{"cuda:0"}, want: "cuda:1", message: "on cuda:0"},
		"named, too old": {choice: "cuda", gpus: 1, broken: []Device{"cuda:0"}, message: "(no kernel image)"},
		"named, absent":  {choice: "cuda:1", gpus: 1, message: "there is no device cuda:1"},
		"no driver":      {choice: "auto", signs: gpuSigns{card: true}, want: CPU, message: "driver is not running"},
		"a CPU build":    {choice: "auto", signs: gpuSigns{driver: true}, want: CPU, message: "without CUDA"},
		"an old driver":  {choice: "cuda", signs: gpuSigns{driver: true, cudaBuild: true}, message: "nvidia-smi"},
		"hidden": {
			choice: "auto", signs: gpuSigns{driver: true, cudaBuild: true, restricted: true},
			want: CPU, message: "CUDA_VISIBLE_DEVICES",
		},
	} {
		var message string
		info := Info{GPUs: c.gpus, whyNoGPU: c.signs.whyNoGPU(), say: func(notice string) { message += notice }}
		got, err := info.chooseDevice(c.choice, func(device Device) error {
			if slices.Contains(c.broken, device) {
				return errors.New("no kernel image\nFor debugging consider")
			}
			return nil
		})
		if err != nil {
			message = err.Error()
		}
		if got != c.want || !strings.Contains(message, c.message) || (message == "") != (c.message == "") {
			t.Errorf("%s: got %q and the message %q", name, got, message)
		}
	}
}

func TestKernelsRunOnlyOnADeviceThatIsThere(t *testing.T) {
	do(t, func() {})
	if err := runKernels(CPU); err != nil {
		t.Error(err)
	}
	if runKernels(gpu(99)) == nil {
		t.Error("they ran on the hundredth GPU")
	}
}
