package wordnet

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/evoke-nlp/evoke/sdk/cache"
)

// system is where Debian's wordnet-base puts the database.
const system = "/usr/share/wordnet"

// Find returns the folder of WordNet's database files: the one given, or that which
// WNSEARCHDIR names, or the system's. Failing those it fetches Debian's package into
// Evoke's cache, which needs apt but not root.
func Find(ctx context.Context, folder string) (string, error) {
	folder = cmp.Or(folder, cache.EnvPath("WNSEARCHDIR"))
	if folder != "" {
		for _, dir := range []string{folder, filepath.Join(folder, "dict")} {
			if checkDatabase(dir) == nil {
				return dir, nil
			}
		}
		return "", fmt.Errorf("%s has no data.noun; wordnet_folder, or else WNSEARCHDIR, "+
			"must name the folder of WordNet 3's database files", folder)
	}
	if checkDatabase(system) == nil {
		return system, nil
	}
	dir, err := cache.Install(ctx, "wordnet-3.0", recipe)
	return filepath.Join(dir, system), err
}

func checkDatabase(dir string) error {
	_, err := os.Stat(filepath.Join(dir, "data.noun"))
	return err
}

var recipe = cache.Recipe{
	Name:  "WordNet 3.0",
	Apt:   cache.Packages{Names: []string{"wordnet-base"}, Size: "6 MB"},
	Check: func(dir string) error { return checkDatabase(filepath.Join(dir, system)) },
	Otherwise: "download its database files from wordnet.princeton.edu, " +
		"and name their folder in WNSEARCHDIR or in wordnet_folder",
}
