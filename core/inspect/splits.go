package inspect

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
)

// Read reads each path as a split. A corpus's root stands for its splits: see [corpus.Splits].
func Read(ctx context.Context, options corpus.Options, paths ...string) ([]Split, error) {
	var splits []Split
	read := func(name string, paths ...string) error {
		docs, err := corpus.Read(ctx, options, paths...)
		splits = append(splits, Split{Name: name, Documents: docs})
		return err
	}
	for _, path := range paths {
		root, isRoot := corpus.Splits(path)
		if !isRoot {
			if err := read(path, path); err != nil {
				return nil, err
			}
			continue
		}
		if others := root.Others; others != nil {
			core.Say(ctx, "%s: left out %d file(s) or folder(s) that are part of no split: %s",
				path, len(others), strings.Join(others[:min(len(others), 5)], ", "))
		}
		for _, role := range corpus.Roles() {
			if root.Paths[role] == nil {
				continue
			}
			name := root.Name(path, role)
			if len(paths) > 1 {
				name = filepath.Join(path, name)
			}
			if err := read(name, root.Paths[role]...); err != nil {
				return nil, err
			}
		}
	}
	return splits, nil
}
