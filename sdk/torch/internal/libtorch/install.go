package libtorch

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/evoke-nlp/evoke/sdk/cache"
	"github.com/evoke-nlp/evoke/sdk/torch/internal/hardware"
)

// pinned is the release that Evoke installs.
const pinned = "2.14.1"

// Find returns the libtorch that EVOKE_LIBTORCH names, or a suitable one in the Python environment
// that started Evoke, or else the one in Evoke's cache. If that is not there yet, or is damaged,
// it calls ready and then installs it.
func Find(ctx context.Context, ready func() error) (*Installation, error) {
	if dir := cache.EnvPath("EVOKE_LIBTORCH"); dir != "" {
		in, err := In(dir)
		if err != nil {
			return nil, fmt.Errorf("EVOKE_LIBTORCH: %w; "+
				"name an unpacked libtorch, a conda environment or a torch package, or unset it", err)
		}
		return in, nil
	}
	for _, dir := range filepath.SplitList(os.Getenv("EVOKE_PYTHON_TORCH")) {
		if in, err := In(dir); err == nil {
			return in, nil
		}
	}
	build, size := "cpu", "1.3 GB"
	if hardware.HasNVIDIADriver() {
		build, size = "cuda", "several GB"
	}
	dir, err := cache.Install(ctx, "libtorch-"+pinned+"-"+build, cache.Recipe{
		Name:  "libtorch " + pinned,
		Conda: cache.Packages{Names: []string{"libtorch=" + pinned + "=" + build + "*"}, Size: size},
		Pip:   cache.Packages{Names: []string{"torch==" + pinned}, Size: "about 5 GB on Linux, where it includes CUDA"},
		Ready: ready,
		Check: func(dir string) error {
			_, err := In(dir)
			return err
		},
		Otherwise: "unpack a libtorch and name its folder in EVOKE_LIBTORCH",
	})
	if err != nil {
		return nil, err
	}
	return In(dir)
}
