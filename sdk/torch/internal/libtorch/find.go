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
	for _, name := range []string{"libtorch_global_deps", "libtorch"} { // the latter brings in any CUDA
		if path := sharedLibrary(in.Root, name); path != "" {
			files = append(files, path)
		}
	}
	return files
}

// HasCUDA reports whether it is built with CUDA.
func (in *Installation) HasCUDA() bool { return sharedLibrary(in.Root, "libtorch_cuda") != "" }

// checkLibraries finds a library that is cut short, which would kill the process that loaded it.
// An ELF file ends with its table of sections, so reading that table is enough.
func (in *Installation) checkLibraries() error {
	for _, name := range []string{"libtorch_global_deps", "libtorch", "libtorch_cpu", "libtorch_cuda", "libc10"} {
		path := sharedLibrary(in.Root, name)
		if filepath.Ext(path) != ".so" {
			continue
		}
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		_, err = elf.NewFile(f)
		f.Close()
		if err != nil {
			return fmt.Errorf("%s is cut short or damaged (%w)", path, err)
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

const oldestMinor = 10 // of libtorch 2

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
		if sharedLibrary(root, "libtorch") == "" {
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
	header, _ := os.ReadFile(filepath.Join(root, "include/torch/headeronly/version.h")) // absent from old releases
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
