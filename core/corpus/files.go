package corpus

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// listFiles expands folders into the files to read, in order of name.
func listFiles(ctx context.Context, paths []string, forced *format) ([]string, error) {
	var files []string
	for _, path := range paths {
		if path == Stdin {
			files = append(files, path)
			continue
		}
		info, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, core.Faultf(path, 0, "no such file or folder%s", core.Suggest(filepath.Base(path), namesIn(filepath.Dir(path))))
		} else if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			files = append(files, annotationsOr(path, forced))
			continue
		}
		w := walk{forced: forced}
		if err := w.folder(path, []fs.FileInfo{info}); err != nil {
			return nil, err
		}
		if len(w.files) == 0 {
			return nil, core.Faultf(path, 0, "the folder has no file that Evoke reads (%s)", strings.Join(extensions(forced), ", "))
		}
		if n := len(w.passed); n > 0 {
			core.Say(ctx, "%s: passed over %d file(s) that are not corpus files: %s", path, n, strings.Join(w.passed[:min(n, 5)], ", "))
		}
		files = append(files, w.files...)
	}
	seen := map[string]bool{} // a text and its annotations may both have been named
	return slices.DeleteFunc(files, func(path string) bool {
		again := seen[path] && standoff.owns(path)
		seen[path] = true
		return again
	}), nil
}

type walk struct {
	forced        *format
	files, passed []string
}

// folder walks dir, following links. The folders above it are there to stop a loop.
func (w *walk) folder(dir string, above []fs.FileInfo) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := entry.Name()
		if strings.HasPrefix(name, ".") || name == "__MACOSX" {
			continue
		}
		path := filepath.Join(dir, name)
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return err
		case info.IsDir():
			if slices.ContainsFunc(above, func(a fs.FileInfo) bool { return os.SameFile(a, info) }) {
				continue
			}
			if err := w.folder(path, append(above, info)); err != nil {
				return err
			}
		case extension(path) == ".a1": // BioNLP's entities
		default:
			path = annotationsOr(path, w.forced)
			aside := slices.Contains([]string{"readme", "license", "licence"}, strings.ToLower(stem(path)))
			if aside || !slices.Contains(extensions(w.forced), extension(path)) {
				w.passed = append(w.passed, name)
			} else {
				w.files = append(w.files, path)
			}
		}
	}
	return nil
}

// annotationsOr returns the standoff file that belongs to a text, or else the path itself.
func annotationsOr(path string, forced *format) string {
	if extension(path) == ".txt" && (forced == nil || forced == standoff) {
		if other := sibling(path, standoff.extensions...); other != "" {
			return other
		}
	}
	return path
}

// sibling returns the file beside path with one of the extensions in either case, or "".
func sibling(path string, extensions ...string) string {
	base := strings.TrimSuffix(path, filepath.Ext(path))
	for _, ext := range extensions {
		for _, other := range []string{base + ext, base + strings.ToUpper(ext)} {
			if _, err := os.Stat(other); err == nil {
				return other
			}
		}
	}
	return ""
}

func namesIn(dir string) []string {
	entries, _ := os.ReadDir(dir) // only for a suggestion
	var names []string
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }

func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
