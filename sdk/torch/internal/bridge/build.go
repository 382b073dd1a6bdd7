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

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/install"
	"github.com/evoke-nlp/evoke/sdk/cache"
	"github.com/evoke-nlp/evoke/sdk/torch/internal/hardware"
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
		"install g++ 12 or later (Debian and Ubuntu: apt install g++; Fedora: dnf install gcc-c++), " +
		"or name one in CXX")
}

// vectorFlags returns the compiler's flags for this processor's vector instructions.
func vectorFlags() []string {
	flags := map[hardware.Vectors][]string{
		hardware.AVX2:   {"-mavx2", "-mfma"},
		hardware.AVX512: {"-mavx512f", "-mavx512dq", "-mfma", "-mprefer-vector-width=512"},
	}[hardware.CPU.Vectors]
	if hardware.CPU.DotProducts {
		flags = append(flags, "-mavx512bw", "-mavx512bf16", "-mavx512vnni")
	}
	return flags
}

// build returns the path of the bridge for a libtorch. It compiles it on first use, and
// again if it has been damaged since.
func build(ctx context.Context, lib *libtorch.Installation) (string, error) {
	names, err := fs.Glob(sources, "native/*")
	if err != nil {
		return "", err
	}
	hash := sha256.New()
	hash.Write(fmt.Appendln(nil, lib.Root, lib.Version, runtime.GOARCH, vectorFlags(), names))
	for _, name := range names {
		text, _ := sources.ReadFile(name) // embedded
		hash.Write(text)
	}
	folder := fmt.Sprintf("bridge-%x", hash.Sum(nil)[:8])
	dir, err := cache.EnsureChecked(ctx, folder, verifyChecksum, func(dir string) error {
		compiler, err := Compiler()
		if err != nil {
			return err
		}
		core.Say(ctx, "compiling the bridge to libtorch %s into %s (once, about half a minute)", lib.Version, dir)
		if err := compile(ctx, compiler, lib, dir, names); err != nil {
			return fmt.Errorf("cannot compile the bridge to libtorch %s; "+
				"it needs g++ 12 or later, or a like compiler named in CXX: %w", lib.Version, err)
		}
		return writeChecksum(dir)
	})
	return filepath.Join(dir, library), err
}

// compileFlags returns those for one source. The sources that include libtorch's headers are slow
// to compile and do little themselves; the others are the kernels.
func compileFlags(name string, lib *libtorch.Installation) []string {
	flags := []string{"-std=c++20", "-fPIC"}
	if slices.Contains([]string{"native/bridge.cpp", "native/frozen.cpp", "native/operators.cpp"}, name) {
		return append(flags, "-O1", "-I"+lib.Include(), "-I"+filepath.Join(lib.Include(), "torch/csrc/api/include"))
	}
	return slices.Concat(flags, []string{"-O3", "-ffp-contract=fast"}, vectorFlags())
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
		source := filepath.Join(dir, name)
		object := source + ".o"
		link = append(link, object)
		command := slices.Concat(compiler, compileFlags(name, lib), []string{"-c", source, "-o", object})
		group.Go(func() error { return install.Run(compiling, command...) })
	}
	if err := group.Wait(); err != nil {
		return err
	}
	link = append(link, "-L"+lib.Lib(), "-Xlinker", "-rpath", "-Xlinker", lib.Lib(), "-ltorch_cpu", "-lc10")
	if err := install.Run(ctx, slices.Concat(compiler, link)...); err != nil {
		return err
	}
	return os.RemoveAll(filepath.Join(dir, "native"))
}
