// Package libtorch finds libtorch, or installs it.
package libtorch

import (
	"debug/elf"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
)

// An Installation is a libtorch on this machine.
type Installation struct {
	Root    string // holds lib and include
	Version string
}

// Lib returns the folder of the shared libraries.
func (in *Installation) Lib() string { return filepath.Join(in.Root, "lib") }

// Include returns the folder of the headers.
func (in *Installation) Include() string { return filepath.Join(in.Root, "include") }

// Libraries returns the shared libraries to load, in order.
func (in *Installation) Libraries() []string {
	var files []string
	for _, name := range []string{"libtorch_global_deps", "libtorch", "libtorch_cpu"} { // libtorch brings in any CUDA
		if path := sharedLibrary(in.Root, name); path != "" {
			files = append(files, path)
		}
	}
	return files
}

// Build tells this libtorch from others of its version, such as pip's from conda's, wherever it lies.
func (in *Installation) Build() string {
	var size int64
	if info, err := os.Stat(sharedLibrary(in.Root, "libtorch_cpu")); err == nil {
		size = info.Size()
	}
	return fmt.Sprintf("%s-%x", in.Version, size)
}

// mklKernels matches those of MKL's libraries that it opens by itself, for AVX2 and for any other processor.
var mklKernels = regexp.MustCompile(`^libmkl_(vml_)?(avx2|def)\.so\.\d+$`)

// ForTagging returns the libraries that tagging on a CPU opens, and the other files that [In] reads.
// Both are by their paths within the root.
func (in *Installation) ForTagging() (libraries, others map[string]string) {
	libraries = map[string]string{"lib/libtorch_cpu.so": sharedLibrary(in.Root, "libtorch_cpu")}
	entries, _ := os.ReadDir(in.Lib()) // it has been loaded from
	for _, entry := range entries {
		if mklKernels.MatchString(entry.Name()) {
			libraries["lib/"+entry.Name()] = filepath.Join(in.Lib(), entry.Name())
		}
	}
	return libraries, map[string]string{versionHeader: filepath.Join(in.Root, versionHeader)}
}

// HasCUDA reports whether it is built with CUDA.
func (in *Installation) HasCUDA() bool { return sharedLibrary(in.Root, "libtorch_cuda") != "" }

// checkLibraries finds a library that is cut short, which would kill the process that loaded it.
func (in *Installation) checkLibraries() error {
	for _, name := range []string{"libtorch_global_deps", "libtorch", "libtorch_cpu", "libtorch_cuda", "libc10"} {
		path := sharedLibrary(in.Root, name)
		if filepath.Ext(path) != ".so" {
			continue
		}
		if err := readEnds(path); err != nil {
			return fmt.Errorf("%s is cut short or damaged (%w)", path, err)
		}
	}
	return nil
}

// readEnds reads an ELF file's table of sections, and the last byte of each segment. It ends with one of those.
func readEnds(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	library, err := elf.NewFile(f)
	if err != nil {
		return err
	}
	for _, segment := range library.Progs {
		if _, err := segment.ReadAt(make([]byte, 1), int64(segment.Filesz)-1); err != nil && segment.Filesz > 0 {
			return err
		}
	}
	return nil
}

func sharedLibrary(root, name string) string {
	path := filepath.Join(root, "lib", name+".so")
	if runtime.GOOS == "darwin" {
		path = filepath.Join(root, "lib", name+".dylib")
	}
	if _, err := os.Stat(path); err != nil {
		return ""
	}
	return path
}

const (
	oldestMinor   = 10 // of libtorch 2
	versionHeader = "include/torch/headeronly/version.h"
)

var versionPattern = regexp.MustCompile(`MAJOR (\d+)[\s\S]*?MINOR (\d+)[\s\S]*?PATCH (\d+)`)

// In returns the libtorch in a folder: an unpacked libtorch, a torch package, or a
// conda or virtual environment with either.
func In(dir string) (*Installation, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	roots := []string{dir, filepath.Join(dir, "libtorch"), filepath.Join(dir, "torch")}
	pythons, _ := os.ReadDir(filepath.Join(dir, "lib")) // there may be none
	for _, python := range pythons {
		roots = append(roots, filepath.Join(dir, "lib", python.Name(), "site-packages", "torch"))
	}
	for _, root := range roots {
		if sharedLibrary(root, "libtorch") == "" && sharedLibrary(root, "libtorch_cpu") == "" {
			continue
		}
		version := readVersion(root)
		if version == "" {
			return nil, fmt.Errorf("the libtorch in %s is older than 2.%d, or has no headers", root, oldestMinor)
		}
		in := &Installation{Root: root, Version: version}
		return in, in.checkLibraries()
	}
	return nil, fmt.Errorf("there is no libtorch in %s", dir)
}

// readVersion returns a libtorch's version, or "" if it is too old.
func readVersion(root string) string {
	header, _ := os.ReadFile(filepath.Join(root, versionHeader)) // absent from old releases
	m := versionPattern.FindStringSubmatch(string(header))
	if m == nil {
		return ""
	}
	major, _ := strconv.Atoi(m[1]) // digits
	minor, _ := strconv.Atoi(m[2])
	if major < 2 || major == 2 && minor < oldestMinor {
		return ""
	}
	return m[1] + "." + m[2] + "." + m[3]
}
