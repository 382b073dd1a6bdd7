package inspect

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core/corpus"
)

// splitNames are in the order in which splits are listed.
var splitNames = []string{"train", "training", "dev", "development", "val", "valid", "validation", "test"}

// Read reads each path as a split. A single folder whose files or folders are all
// named for splits (train, dev, test) stands for those.
func Read(ctx context.Context, options corpus.Options, paths ...string) ([]Split, error) {
	names := paths
	if len(paths) == 1 {
		if found := splitsIn(paths[0]); len(found) > 1 {
			dir := paths[0]
			names, paths = found, nil
			for _, name := range found {
				paths = append(paths, filepath.Join(dir, name))
			}
		}
	}
	splits := make([]Split, len(paths))
	for i, path := range paths {
		docs, err := corpus.Read(ctx, options, path)
		if err != nil {
			return nil, err
		}
		splits[i] = Split{names[i], docs}
	}
	return splits, nil
}

func splitsIn(dir string) (found []string) {
	entries, _ := os.ReadDir(dir) // it may be no folder
	base := func(name string) string {
		base, _, _ := strings.Cut(strings.ToLower(name), ".")
		return base
	}
	for _, e := range entries {
		if slices.Contains(splitNames, base(e.Name())) {
			found = append(found, e.Name())
		} else if ext := filepath.Ext(e.Name()); !slices.Contains([]string{"", "readme", "license", "licence"}, base(e.Name())) && ext != ".md" && ext != ".go" {
			return nil
		}
	}
	slices.SortStableFunc(found, func(a, b string) int { return slices.Index(splitNames, base(a)) - slices.Index(splitNames, base(b)) })
	return found
}
