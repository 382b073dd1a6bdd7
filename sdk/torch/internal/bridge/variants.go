package bridge

import (
	"runtime"
	"slices"

	"github.com/evoke-nlp/evoke/sdk/torch/internal/hardware"
)

// A variant is the bridge with its kernels compiled for one set of vector instructions.
type variant struct {
	library string
	flags   []string
}

var (
	baseline = variant{"baseline.so", nil}
	avx2     = variant{"avx2.so", []string{"-mavx2", "-mfma"}}
	avx512   = variant{"avx512.so", []string{"-mavx512f", "-mavx512dq", "-mfma", "-mprefer-vector-width=512"}}
	withDots = variant{
		"avx512-dots.so", slices.Concat(avx512.flags, []string{"-mavx512bw", "-mavx512bf16", "-mavx512vnni"}),
	}
)

func variants() []variant {
	if runtime.GOARCH != "amd64" {
		return []variant{baseline}
	}
	return []variant{baseline, avx2, avx512, withDots}
}

func variantFor(cpu hardware.Processor) variant {
	if cpu.DotProducts {
		return withDots
	}
	return [...]variant{hardware.Baseline: baseline, hardware.AVX2: avx2, hardware.AVX512: avx512}[cpu.Vectors]
}
