// Package python carries Evoke's Python package inside the binary, for the built-in
// plugins that are written in Python.
package python

import (
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/evoke-nlp/evoke/sdk/cache"
)

//go:embed evoke/*.py evoke/protocol.binpb
var library embed.FS

// Command returns the command by which an interpreter runs a program that imports
// evoke. It keeps the program and the package side by side in Evoke's cache.
func Command(ctx context.Context, interpreter string, program []byte) ([]string, error) {
	names, err := fs.Glob(library, "evoke/*")
	if err != nil {
		return nil, err
	}
	hash := sha256.New()
	hash.Write(program)
	for _, name := range names {
		text, _ := library.ReadFile(name) // embedded
		hash.Write(text)
	}
	const main = "plugin.py"
	dir, err := cache.Ensure(ctx, fmt.Sprintf("python-%x", hash.Sum(nil)[:8]), func(dir string) error {
		if err := os.CopyFS(dir, library); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(dir, main), program, 0o666)
	})
	return []string{interpreter, "-E", "-s", filepath.Join(dir, main)}, err // with nothing from the user's own Python
}
