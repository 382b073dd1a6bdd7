// Package bridge compiles and loads the C++ between Go and libtorch.
package bridge

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/cache"
	"github.com/evoke-nlp/evoke/sdk/torch/internal/libtorch"
)

//go:embed native
var sources embed.FS

func sourceNames() []string {
	names, _ := fs.Glob(sources, "native/*") // the pattern is valid
	return names
}

// FolderName names the folder of the bridges that this program compiles, after a hash of their source and flags.
func FolderName() string {
	hash := sha256.New()
	hash.Write(fmt.Appendln(nil, runtime.GOARCH, variants(), sourceNames()))
	for _, name := range sourceNames() {
		text, _ := sources.ReadFile(name) // embedded
		hash.Write(text)
	}
	return fmt.Sprintf("bridge-%x", hash.Sum(nil)[:8])
}

// Build returns the folder that has a libtorch's bridge for each kind of processor. Unless the libtorch
// brings that folder with it, as a bundle's does, they are compiled on first use, and again if damaged.
// Nothing in the folder or its name depends on this processor or on a path, so a cache can be moved.
func Build(ctx context.Context, lib *libtorch.Installation) (string, error) {
	brought := filepath.Join(lib.Root, FolderName())
	if _, missing := os.Stat(brought); missing == nil {
		return brought, verifyChecksums(brought)
	}
	return cache.EnsureChecked(ctx, FolderName()+"-"+lib.Build(), verifyChecksums, func(dir string) error {
		compiler, err := Compiler()
		if err != nil {
			return err
		}
		core.Say(ctx, "compiling the bridge to libtorch %s into %s (once, about a minute)", lib.Version, dir)
		if err := compile(ctx, compiler, lib, dir); err != nil {
			return fmt.Errorf("cannot compile the bridge to libtorch %s; "+
				"it needs g++ 12 or later, or a like compiler named in CXX: %w", lib.Version, err)
		}
		return writeChecksums(dir)
	})
}
