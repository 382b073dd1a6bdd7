package hardware

import (
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/klauspost/cpuid/v2"
)

func TestTheLimitHoldsForEveryFeature(t *testing.T) {
	var old, recent cpuid.CPUInfo
	old.Enable(cpuid.AVX2, cpuid.FMA3)
	recent.Enable(cpuid.AVX2, cpuid.FMA3, cpuid.AVX512F, cpuid.AVX512DQ, cpuid.AVX512BF16)
	for i, c := range []struct {
		cpu   cpuid.CPUInfo
		limit string
		want  Processor
	}{
		{recent, "", Processor{Vectors: AVX512, BFloat16: true}},
		{recent, "avx2", Processor{Vectors: AVX2}},
		{recent, "default", Processor{Vectors: Baseline}},
		{old, "avx512", Processor{Vectors: AVX2}},
		{cpuid.CPUInfo{}, "avx2", Processor{Vectors: Baseline}},
	} {
		if got := describe(c.cpu, c.limit); got != c.want {
			t.Errorf("case %d: got %+v, want %+v", i, got, c.want)
		}
	}
}

func TestSignsOfAGPU(t *testing.T) {
	defer func(was fs.FS) { root = was }(root)
	device := func(vendor, class string) fstest.MapFS {
		return fstest.MapFS{
			"sys/bus/pci/devices/0000:01:00.0/vendor": {Data: []byte(vendor + "\n")},
			"sys/bus/pci/devices/0000:01:00.0/class":  {Data: []byte(class + "\n")},
		}
	}
	for name, c := range map[string]struct {
		files        fstest.MapFS
		card, driver bool
	}{
		"a card":           {files: device("0x10de", "0x030200"), card: true},
		"a bridge":         {files: device("0x10de", "0x068000")},
		"another's card":   {files: device("0x8086", "0x030000")},
		"a running driver": {files: fstest.MapFS{"dev/nvidiactl": {}}, driver: true},
	} {
		root = c.files
		if HasNVIDIACard() != c.card || HasNVIDIADriver() != c.driver {
			t.Errorf("%s: card %v, driver %v", name, HasNVIDIACard(), HasNVIDIADriver())
		}
	}
}
