package libtorch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/cache"
)

// pinned is the release that Evoke installs.
const pinned = "2.14.1"

// Find returns the libtorch that EVOKE_LIBTORCH names, or else the one in Evoke's
// cache. If that is not there yet, it calls ready and then installs it.
func Find(ctx context.Context, ready func() error) (*Installation, error) {
	if dir := os.Getenv("EVOKE_LIBTORCH"); dir != "" {
		in, err := In(dir)
		if err != nil {
			return nil, fmt.Errorf("EVOKE_LIBTORCH: %w; name an unpacked libtorch, a conda environment or a torch package, or unset it", err)
		}
		return in, nil
	}
	build := "cpu"
	if hasGPU() {
		build = "cuda"
	}
	dir, err := cache.Ensure(ctx, "libtorch-"+pinned+"-"+build, func(dir string) error {
		if err := ready(); err != nil {
			return err
		}
		return install(ctx, dir, build)
	})
	if err != nil {
		return nil, err
	}
	return In(dir)
}

// hasGPU reports whether an NVIDIA driver is at work, on Linux or under WSL.
func hasGPU() bool {
	for _, path := range []string{"/dev/nvidiactl", "/usr/lib/wsl/lib/libcuda.so.1"} {
		if _, err := os.Stat(path); err == nil {
			return true
		}
	}
	return false
}

// install tries conda-forge's build, and then the torch package of pip.
func install(ctx context.Context, dir, build string) error {
	type route struct {
		what    string
		command []string
	}
	var routes []route
	if conda := cache.Conda(dir, "libtorch="+pinned+"="+build+"*"); conda != nil {
		size := map[string]string{"cpu": "1.3 GB", "cuda": "several GB"}[build]
		routes = append(routes, route{fmt.Sprintf("from conda-forge with %s (%s)", filepath.Base(conda[0]), size), conda})
	}
	for _, pip := range [][]string{{"python3", "-m", "pip"}, {"pip3"}, {"pip"}} {
		if exec.CommandContext(ctx, pip[0], append(pip[1:], "--version")...).Run() == nil {
			routes = append(routes, route{
				"as the torch package with pip (about 5 GB on Linux, where it includes CUDA)",
				append(pip, "install", "--quiet", "--no-compile", "--only-binary=:all:", "--target", dir, "torch=="+pinned),
			})
			break
		}
	}
	const own = "unpack a libtorch and name its folder in EVOKE_LIBTORCH"
	if len(routes) == 0 {
		return errors.New("libtorch is needed, and there is nothing to install it with; put micromamba, mamba, conda or pip on PATH, or " + own)
	}
	var failures []string
	for _, r := range routes {
		core.Say(ctx, "installing libtorch %s %s into %s", pinned, r.what, dir)
		err := os.RemoveAll(dir)
		if err == nil {
			err = cache.Run(ctx, r.command...)
		}
		if err == nil {
			_, err = In(dir)
		}
		if err == nil || ctx.Err() != nil {
			return ctx.Err()
		}
		failures = append(failures, err.Error())
	}
	return fmt.Errorf("cannot install libtorch; check the network and the free disk space, and try again, or %s\n%s", own, strings.Join(failures, "\n"))
}
