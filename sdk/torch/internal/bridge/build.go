// Package bridge compiles and loads the C++ between Go and libtorch.
package bridge

import (
	"cmp"
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/cpu"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/cache"
	"github.com/evoke-nlp/evoke/sdk/torch/internal/libtorch"
)

//go:embed native
var sources embed.FS

const library = "bridge.so"

// Compiler returns the command of a C++ compiler, or says how to get one.
func Compiler() ([]string, error) {
	for _, candidate := range []string{cmp.Or(os.Getenv("CXX"), "c++"), "g++", "clang++"} {
		if command := strings.Fields(candidate); len(command) > 0 {
			if _, err := exec.LookPath(command[0]); err == nil {
				return command, nil
			}
		}
	}
	return nil, fmt.Errorf("a C++20 compiler is needed once, to link Evoke to libtorch, and none is on PATH; " +
		"install g++ 12 or later (Debian and Ubuntu: apt install g++; Fedora: dnf install gcc-c++), or name one in CXX")
}

// vectorFlags selects the widest vectors that the processor has, or that libtorch's
// own variable ATEN_CPU_CAPABILITY allows.
func vectorFlags() []string {
	switch limit := os.Getenv("ATEN_CPU_CAPABILITY"); {
	case cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ && limit != "avx2" && limit != "default":
		return []string{"-mavx512f", "-mavx512dq", "-mfma", "-mprefer-vector-width=512"}
	case cpu.X86.HasAVX2 && cpu.X86.HasFMA && limit != "default":
		return []string{"-mavx2", "-mfma"}
	}
	return nil
}

// build returns the path of the bridge for a libtorch, compiling it on first use.
func build(ctx context.Context, lib *libtorch.Installation) (string, error) {
	names, err := fs.Glob(sources, "native/*")
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, lib.Root, lib.Version, runtime.GOARCH, vectorFlags()) // a hash never fails
	for _, name := range names {
		text, _ := sources.ReadFile(name) // embedded
		hash.Write(text)
	}
	dir, err := cache.Ensure(ctx, fmt.Sprintf("bridge-%x", hash.Sum(nil)[:8]), func(dir string) error {
		compiler, err := Compiler()
		if err != nil {
			return err
		}
		core.Say(ctx, "compiling the bridge to libtorch %s into %s (once, about half a minute)", lib.Version, dir)
		if err := compile(ctx, compiler, lib, dir, names); err != nil {
			return fmt.Errorf("cannot compile the bridge to libtorch %s; it needs g++ 12 or later, or a like compiler named in CXX: %w", lib.Version, err)
		}
		return nil
	})
	return filepath.Join(dir, library), err
}

func compile(ctx context.Context, compiler []string, lib *libtorch.Installation, dir string, names []string) error {
	if err := os.CopyFS(dir, sources); err != nil {
		return err
	}
	group, compiling := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	link := []string{"-shared", "-o", filepath.Join(dir, library)}
	for _, name := range names {
		if filepath.Ext(name) != ".cpp" {
			continue
		}
		flags := append([]string{"-O3", "-ffp-contract=fast"}, vectorFlags()...)
		if slices.Contains([]string{"native/bridge.cpp", "native/frozen.cpp", "native/operators.cpp"}, name) { // these see libtorch
			flags = []string{"-O1", "-I" + lib.Include(), "-I" + filepath.Join(lib.Include(), "torch/csrc/api/include")}
		}
		source := filepath.Join(dir, name)
		link = append(link, source+".o")
		group.Go(func() error {
			return cache.Run(compiling, slices.Concat(compiler, flags, []string{"-std=c++20", "-fPIC", "-c", source, "-o", source + ".o"})...)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	link = append(link, "-L"+lib.Lib(), "-Xlinker", "-rpath", "-Xlinker", lib.Lib(), "-ltorch_cpu", "-lc10")
	if err := cache.Run(ctx, slices.Concat(compiler, link)...); err != nil {
		return err
	}
	return os.RemoveAll(filepath.Join(dir, "native"))
}
