// Package hardware says what this machine's processor can do, and whether it seems to have a GPU.
package hardware

import (
	"os"

	"github.com/klauspost/cpuid/v2"
)

// Vectors is a set of vector instructions. Each includes those before it.
type Vectors int

// The sets that Evoke's kernels are compiled for.
const (
	Baseline Vectors = iota
	AVX2             // with FMA
	AVX512           // F and DQ
)

// A Processor is what Evoke may use of the machine's.
type Processor struct {
	Vectors  Vectors
	BFloat16 bool // whether it multiplies in bfloat16
	// DotProducts says that it has AVX-512's dot products of bfloat16 and of bytes, BF16 and VNNI,
	// and no AMX, with which oneDNN is much faster than they are.
	DotProducts bool
	AMD         bool
}

// CPU is this machine's processor, as far as libtorch's variable ATEN_CPU_CAPABILITY allows its use.
// Both the compiling of kernels and the choice between them go by it.
var CPU = describe(cpuid.CPU, os.Getenv("ATEN_CPU_CAPABILITY"))

func describe(cpu cpuid.CPUInfo, limit string) Processor {
	p := Processor{AMD: cpu.VendorID == cpuid.AMD}
	switch {
	case limit == "default" || !cpu.Supports(cpuid.AVX2, cpuid.FMA3):
		p.Vectors = Baseline
	case limit == "avx2" || !cpu.Supports(cpuid.AVX512F, cpuid.AVX512DQ):
		p.Vectors = AVX2
	default:
		p.Vectors = AVX512
		p.BFloat16 = cpu.AnyOf(cpuid.AVX512BF16, cpuid.AMXBF16)
		p.DotProducts = cpu.Supports(cpuid.AVX512BF16, cpuid.AVX512VNNI, cpuid.AVX512BW) && !cpu.Supports(cpuid.AMXBF16)
	}
	return p
}
