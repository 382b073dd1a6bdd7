package hardware

import (
	"io/fs"
	"os"
	"path"
	"strings"
)

// root is the machine's file system.
var root = os.DirFS("/")

// HasNVIDIADriver reports whether an NVIDIA driver is at work, on Linux or under WSL.
func HasNVIDIADriver() bool {
	for _, name := range []string{"dev/nvidiactl", "usr/lib/wsl/lib/libcuda.so.1"} {
		if _, err := fs.Stat(root, name); err == nil {
			return true
		}
	}
	return false
}

// HasNVIDIACard reports whether Linux lists a graphics device of NVIDIA's, with a driver or without.
func HasNVIDIACard() bool {
	const (
		nvidiaVendor = "0x10de"
		displayClass = "0x03"
	)
	devices, _ := fs.Glob(root, "sys/bus/pci/devices/*") // the pattern is valid
	for _, device := range devices {
		vendor, _ := fs.ReadFile(root, path.Join(device, "vendor")) // what cannot be read does not count
		if !strings.HasPrefix(string(vendor), nvidiaVendor) {
			continue
		}
		if class, _ := fs.ReadFile(root, path.Join(device, "class")); strings.HasPrefix(string(class), displayClass) {
			return true
		}
	}
	return false
}
