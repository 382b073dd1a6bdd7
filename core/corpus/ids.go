package corpus

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// fileIDs returns the id of each file: its name without the extension. Files that would
// share an id get the folders that tell them apart and, if need be, their extensions.
func fileIDs(selections []selection) map[string]string {
	ids := map[string]string{}
	namesakes := map[string][]string{}
	for _, s := range selections {
		for _, path := range s.files {
			if path == Stdin {
				ids[path] = stdinName
			} else if _, known := ids[path]; !known {
				ids[path] = scan.Stem(path)
				namesakes[ids[path]] = append(namesakes[ids[path]], path)
			}
		}
	}
	for stem, paths := range namesakes {
		if len(paths) == 1 {
			continue
		}
		folders := distinctFolders(paths)
		inFolder := map[string]int{}
		for _, folder := range folders {
			inFolder[folder]++
		}
		for i, path := range paths {
			ids[path] = folders[i] + stem
			if inFolder[folders[i]] > 1 {
				ids[path] = folders[i] + filepath.Base(path)
			}
		}
	}
	return ids
}

// distinctFolders returns the folders of each path below the one that all share, each with a slash after it.
func distinctFolders(paths []string) []string {
	parts := make([][]string, len(paths))
	for i, path := range paths {
		if absolute, err := filepath.Abs(path); err == nil {
			path = absolute
		}
		dir, _ := filepath.Split(path)
		parts[i] = strings.SplitAfter(filepath.ToSlash(dir), "/")
	}
	shared := len(parts[0])
	for _, own := range parts {
		shared = min(shared, len(own))
		for !slices.Equal(own[:shared], parts[0][:shared]) {
			shared--
		}
	}
	folders := make([]string, len(paths))
	for i, own := range parts {
		folders[i] = strings.Join(own[shared:], "")
	}
	return folders
}
