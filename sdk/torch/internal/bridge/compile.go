package bridge

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/evoke-nlp/evoke/internal/install"
	"github.com/evoke-nlp/evoke/sdk/torch/internal/libtorch"
)

// Compiler returns the command of a C++ compiler, or says how to get one.
func Compiler() ([]string, error) {
	const need = "a C++20 compiler is needed once, to link Evoke to libtorch, "
	if command := strings.Fields(os.Getenv("CXX")); len(command) > 0 {
		if _, err := exec.LookPath(command[0]); err != nil {
			return nil, fmt.Errorf(need+"and the one that CXX names cannot be run (%w); correct CXX, or unset it", err)
		}
		return command, nil
	}
	for _, candidate := range []string{"c++", "g++", "clang++"} {
		if _, err := exec.LookPath(candidate); err == nil {
			return []string{candidate}, nil
		}
	}
	return nil, errors.New(need + "and none is on PATH; " +
		"install g++ 12 or later (Debian and Ubuntu: apt install g++; Fedora: dnf install gcc-c++), " +
		"or name one in CXX")
}

// withHeaders are the sources that include libtorch's headers. They are slow to compile and do little
// themselves, so all variants share them. The others are the kernels.
var withHeaders = []string{"native/bridge.cpp", "native/frozen.cpp", "native/operators.cpp"}

func compile(ctx context.Context, compiler []string, lib *libtorch.Installation, dir string) error {
	if err := os.CopyFS(dir, sources); err != nil {
		return err
	}
	group, compiling := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	start := func(name, suffix string, flags ...string) (object string) {
		source := filepath.Join(dir, name)
		object = source + suffix + ".o"
		command := slices.Concat(compiler, []string{"-std=c++20", "-fPIC"}, flags, []string{"-c", source, "-o", object})
		group.Go(func() error { return install.Run(compiling, command...) })
		return object
	}
	var shared []string
	for _, name := range withHeaders {
		api := filepath.Join(lib.Include(), "torch/csrc/api/include")
		shared = append(shared, start(name, "", "-O1", "-I"+lib.Include(), "-I"+api))
	}
	var links [][]string
	for _, v := range variants() {
		link := slices.Concat(compiler, []string{"-shared", "-o", filepath.Join(dir, v.library)}, shared)
		flags := append([]string{"-O3", "-ffp-contract=fast"}, v.flags...)
		for _, name := range sourceNames() {
			if filepath.Ext(name) == ".cpp" && !slices.Contains(withHeaders, name) {
				link = append(link, start(name, v.library, flags...))
			}
		}
		links = append(links, append(link, "-L"+lib.Lib(), "-ltorch_cpu", "-lc10")) // those are loaded first
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for _, link := range links {
		if err := install.Run(ctx, link...); err != nil {
			return err
		}
	}
	return os.RemoveAll(filepath.Join(dir, "native"))
}
