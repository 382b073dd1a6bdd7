package wordnet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/sdk/cache"
)

// system is where Debian's wordnet-base puts the database.
const system = "/usr/share/wordnet"

// Find returns the folder of WordNet's database files: the one given, or that which
// WNSEARCHDIR names, or the system's. Failing those it fetches Debian's package into
// Evoke's cache, which needs apt but not root.
func Find(ctx context.Context, folder string) (string, error) {
	if folder = cmp.Or(folder, os.Getenv("WNSEARCHDIR")); folder != "" {
		for _, dir := range []string{folder, filepath.Join(folder, "dict")} {
			if hasDatabase(dir) {
				return dir, nil
			}
		}
		return "", fmt.Errorf("%s has no data.noun; wordnet_folder, or else WNSEARCHDIR, must name the folder of WordNet 3's database files", folder)
	}
	if hasDatabase(system) {
		return system, nil
	}
	dir, err := cache.Ensure(ctx, "wordnet-3.0", func(dir string) error {
		if err := fetch(ctx, dir); err != nil {
			return fmt.Errorf("cannot install WordNet; download its database files from wordnet.princeton.edu, and name their folder in WNSEARCHDIR or in wordnet_folder: %w", err)
		}
		return nil
	})
	return filepath.Join(dir, system), err
}

func hasDatabase(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, "data.noun"))
	return err == nil
}

func fetch(ctx context.Context, dir string) error {
	if _, err := exec.LookPath("apt-get"); err != nil {
		return errors.New("this system has no apt-get")
	}
	core.Say(ctx, "fetching WordNet 3.0 (the package wordnet-base, 6 MB) with apt into %s", dir)
	work := filepath.Join(dir, "apt") // with lists of its own, since the system's may be missing or stale
	if err := os.MkdirAll(filepath.Join(work, "partial"), 0o777); err != nil {
		return err
	}
	const script = `cd "$1" && set -- -qq -o Dir::State::Lists="$1" -o Dir::Cache="$1" && apt-get "$@" update && apt-get "$@" download wordnet-base && dpkg-deb -x wordnet-base*.deb ..`
	if err := cache.Run(ctx, "sh", "-c", script, "sh", work); err != nil {
		return err
	}
	return os.RemoveAll(work)
}
