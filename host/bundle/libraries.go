package bundle

import (
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/evoke-nlp/evoke/sdk/torch"
)

var (
	// dependency matches a line of ldd: "libm.so.6 => /lib/libm.so.6 (0x…)", or only a path for the loader.
	dependency = regexp.MustCompile(`(?m)^\s*(?:(\S+) => )?(/.*) \(0x[0-9a-f]+\)$`)
	// ofCLibrary matches the parts of glibc, which must all be of one release with the loader.
	ofCLibrary = regexp.MustCompile(`^(ld-linux.*|lib(c|m|mvec|dl|rt|pthread|util|resolv))\.so`)
)

// copyPrograms copies the running program and libtorch's parts, with every shared library that they need.
func copyPrograms(ctx context.Context, dir string, parts torch.Parts) (err error) {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	binaries := map[string]string{programFile: program}
	for name, path := range parts.Libraries {
		binaries[filepath.Join(libtorchFolder, name)] = path
	}
	for _, name := range slices.Sorted(maps.Keys(binaries)) {
		if err := addDependencies(ctx, binaries, binaries[name]); err != nil {
			return err
		}
	}
	for name, path := range binaries {
		err = errors.Join(err, copyFile(path, filepath.Join(dir, name), strip))
	}
	for _, path := range binaries {
		err = errors.Join(err, linkAliases(dir, binaries, path))
	}
	for name, path := range parts.Others {
		err = errors.Join(err, copyFile(path, filepath.Join(dir, libtorchFolder, name), nil))
	}
	return err
}

func addDependencies(ctx context.Context, binaries map[string]string, binary string) error {
	listing, err := exec.CommandContext(ctx, "ldd", binary).Output()
	if err != nil {
		return fmt.Errorf("ldd cannot list the libraries that %s needs: %w", binary, err)
	}
	for _, found := range dependency.FindAllStringSubmatch(string(listing), -1) {
		name, path := found[1], found[2]
		if name == "" {
			name = filepath.Base(path)
		}
		folder := filepath.Join(libtorchFolder, "lib")
		if ofCLibrary.MatchString(name) {
			folder = systemFolder
		}
		if name = filepath.Join(folder, name); binaries[name] == "" {
			binaries[name] = path
		}
	}
	return nil
}

// linkAliases makes sure that the bundle has each library that a binary names. Of two names for one
// file, ldd lists only the first. The second must be a link, or the library would be loaded twice.
func linkAliases(dir string, binaries map[string]string, binary string) error {
	f, err := elf.Open(binary)
	if err != nil {
		return err
	}
	needed, err := f.ImportedLibraries()
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	for _, name := range needed {
		link := filepath.Join(dir, libtorchFolder, "lib", name)
		if exists(link) || exists(filepath.Join(dir, systemFolder, name)) {
			continue
		}
		first := nameOf(binaries, filepath.Join(filepath.Dir(binary), name))
		if first == "" {
			return fmt.Errorf("%s needs %s, which cannot be found", binary, name)
		}
		if err := os.Symlink(filepath.Base(first), link); err != nil {
			return err
		}
	}
	return nil
}

// nameOf returns the name under which the file at a path is among the binaries, or "".
func nameOf(binaries map[string]string, path string) string {
	wanted, _ := os.Stat(path) // if it is missing, it is the same as no file
	for name, source := range binaries {
		if info, _ := os.Stat(source); os.SameFile(info, wanted) {
			return name
		}
	}
	return ""
}

// copyFile copies a file, and then calls change with the copy, unless that is nil.
func copyFile(from, to string, change func(*os.File) error) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
		return err
	}
	target, err := os.Create(to)
	if err != nil {
		return err
	}
	if _, err = io.Copy(target, source); err == nil && change != nil {
		err = change(target)
	}
	return errors.Join(err, target.Close())
}

// strip cuts an executable or a library off after the last byte that the loader reads, which leaves
// out its symbols. So making a bundle needs no binutils.
func strip(f *os.File) error {
	const sectionsOffset, sectionsCount = 0x28, 0x3c // where a 64-bit ELF header has those
	binary, err := elf.NewFile(f)
	if err != nil {
		return fmt.Errorf("%s: %w", f.Name(), err)
	}
	var end uint64
	for _, segment := range binary.Progs {
		end = max(end, segment.Off+segment.Filesz)
	}
	_, offsetErr := f.WriteAt(make([]byte, 8), sectionsOffset)
	_, countErr := f.WriteAt(make([]byte, 4), sectionsCount) // and the index of their names
	return errors.Join(offsetErr, countErr, f.Truncate(int64(end)), f.Chmod(0o755))
}
