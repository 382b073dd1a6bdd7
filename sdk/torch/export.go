package torch

import (
	"context"
	"path/filepath"

	"github.com/evoke-nlp/evoke/sdk/torch/internal/bridge"
)

// Parts are the files of the libtorch in use that tagging on a CPU needs, by their paths within a new folder.
// With the shared libraries that they depend on beside them, EVOKE_LIBTORCH can name that folder.
type Parts struct {
	// Libraries may be stripped. Others must be copied as they are.
	Libraries, Others map[string]string
}

// PartsInUse returns the zero value if this process has not loaded libtorch.
func PartsInUse(ctx context.Context) (p Parts, err error) {
	info := loaded.Load()
	if info == nil {
		return p, nil
	}
	p.Libraries, p.Others = info.installation.ForTagging()
	bridges, err := bridge.Build(ctx, info.installation)
	if err != nil {
		return p, err
	}
	for _, name := range bridge.Files() {
		p.Others[filepath.Join(bridge.FolderName(), name)] = filepath.Join(bridges, name)
	}
	return p, nil
}
