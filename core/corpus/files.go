package corpus

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/evoke-nlp/evoke/core"
)

// A selection is the files that one path stands for, in order of name.
type selection struct {
	files []string
	list  *idList // or nil
}

func (r *reading) selections(paths []string) ([]selection, error) {
	all := make([]selection, len(paths))
	annotated := map[string]bool{} // the ids of texts that are read through their annotations
	for i, path := range paths {
		s := &all[i]
		var err error
		if path, s.list, err = cutList(path); err != nil {
			return nil, err
		}
		if s.files, err = r.expand(path); err != nil {
			return nil, err
		}
		for _, file := range s.files {
			for _, f := range r.formats {
				if f.texts != nil && (r.forced == nil || r.forced == f) {
					for _, id := range f.texts(file) {
						annotated[id] = true
					}
				}
			}
		}
	}
	seen := map[string]bool{} // a text and its annotations may both have been named
	for i := range all {
		s := &all[i]
		s.files = slices.DeleteFunc(s.list.narrow(s.files), func(path string) bool {
			again := seen[path] && s.list == nil && (standoff.owns(path) || extension(path) == ".xml")
			seen[path] = true
			return again || annotated[stem(path)] && isSourceText(path)
		})
	}
	return all, nil
}

// expand returns the files of a folder or a glob, or else the file itself.
func (r *reading) expand(path string) ([]string, error) {
	if path == Stdin {
		return []string{path}, nil
	}
	w := walk{reading: r}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		matches, _ := doublestar.FilepathGlob(path, doublestar.WithNoFollow()) // a bad pattern matches nothing
		if len(matches) == 0 {
			return nil, core.Faultf(path, 0, "no such file or folder%s", core.Suggest(filepath.Base(path), namesIn(filepath.Dir(path))))
		}
		slices.Sort(matches)
		err = w.entries(matches, nil)
	case err != nil:
	case info.IsDir():
		err = w.folder(path, []fs.FileInfo{info})
	default:
		return []string{r.annotationsOr(path)}, nil
	}
	if err != nil {
		return nil, err
	}
	if len(w.files) == 0 {
		var known []string
		for _, f := range w.wanted() {
			known = append(known, f.Extensions...)
		}
		return nil, core.Faultf(path, 0, "it has no file that Evoke reads (%s)", strings.Join(slices.Compact(slices.Sorted(slices.Values(known))), ", "))
	}
	if n := len(w.passed); n > 0 {
		core.Say(r.ctx, "%s: passed over %d file(s) or folder(s) that are not part of a corpus: %s", path, n, strings.Join(w.passed[:min(n, 5)], ", "))
	}
	return w.files, nil
}

type walk struct {
	*reading
	files, passed []string
	seen          map[string]bool
}

func (w *walk) wanted() []*Format {
	if w.forced != nil {
		return []*Format{w.forced}
	}
	return w.formats
}

// folder walks dir, following links. The folders above it are there to stop a loop.
func (w *walk) folder(dir string, above []fs.FileInfo) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var paths []string
	for _, entry := range entries {
		paths = append(paths, filepath.Join(dir, entry.Name()))
	}
	return w.entries(paths, above)
}

func (w *walk) entries(paths []string, above []fs.FileInfo) error {
	for _, path := range paths {
		name := filepath.Base(path)
		if strings.HasPrefix(name, ".") || name == "__MACOSX" || extension(path) == ".a1" { // BioNLP's entities
			continue
		}
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return err
		case above != nil && isEarlierACEPass(path):
			w.passed = append(w.passed, name)
		case !info.IsDir():
			w.file(w.annotationsOr(path))
		case !slices.ContainsFunc(above, func(a fs.FileInfo) bool { return os.SameFile(a, info) }):
			if err := w.folder(path, append(above, info)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *walk) file(path string) {
	if w.seen[path] {
		return
	} else if w.seen == nil {
		w.seen = map[string]bool{}
	}
	w.seen[path] = true
	aside := slices.Contains([]string{"readme", "license", "licence"}, strings.ToLower(stem(path))) && !standoff.owns(path)
	if aside || !slices.ContainsFunc(w.wanted(), func(f *Format) bool { return f.owns(path) }) {
		w.passed = append(w.passed, filepath.Base(path))
	} else {
		w.files = append(w.files, path)
	}
}

// annotationsOr returns the file of annotations that belongs to a text, or else the path itself.
func (r *reading) annotationsOr(path string) string {
	other := ""
	switch ext := extension(path); {
	case ext == ".txt" && (r.forced == nil || r.forced == standoff):
		other = sibling(path, standoff.Extensions...)
	case ext == ".sgm" && (r.forced == nil || r.forced == ace):
		other = sibling(path, ".apf.xml")
	}
	return cmp.Or(other, path)
}
