package corpus

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/formats"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// A selection is the files that one path stands for, in order of name.
type selection struct {
	path     string
	files    []string
	isFolder bool    // or a glob
	list     *idList // or nil
}

func (r *reader) selections(paths []string) ([]selection, error) {
	all := make([]selection, len(paths))
	annotated := map[string]bool{} // the ids of texts that are read through their annotations
	for i, argument := range paths {
		path, list, err := cutList(argument)
		if err != nil {
			return nil, err
		}
		if all[i], err = r.expand(path); err != nil {
			return nil, err
		}
		all[i].list = list
		for _, file := range all[i].files {
			for _, f := range r.wanted() {
				for _, id := range f.AnnotatedTexts(file) {
					annotated[id] = true
				}
			}
		}
	}
	seen := map[string]bool{} // a text and its annotations may both have been named
	for i := range all {
		s := &all[i]
		s.files = slices.DeleteFunc(s.list.narrow(s.files), func(path string) bool {
			again := seen[path] && s.list == nil && (formats.Brat.Owns(path) || scan.Extension(path) == ".xml")
			seen[path] = true
			return again || annotated[scan.Stem(path)] && formats.IsSourceText(path)
		})
	}
	r.dropTwins(all)
	return all, nil
}

// wanted returns the formats whose files are looked for.
func (r *reader) wanted() []*Format {
	if r.forced != nil {
		return []*Format{r.forced}
	}
	return r.formats
}

// expand returns the files of a folder or a glob, or else the file itself.
func (r *reader) expand(path string) (selection, error) {
	if path == Stdin {
		return selection{path: path, files: []string{path}}, nil
	}
	w := walk{reader: r, seen: map[string]bool{}}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		matches, _ := doublestar.FilepathGlob(path, doublestar.WithNoFollow()) // a bad pattern matches nothing
		if len(matches) == 0 {
			suggestion := core.Suggest(filepath.Base(path), scan.NamesIn(filepath.Dir(path)))
			return selection{}, core.Faultf(path, 0, "no such file or folder%s", suggestion)
		}
		slices.Sort(matches)
		err = w.entries(matches, nil)
	case err != nil:
	case info.IsDir():
		err = w.folder(path, []fs.FileInfo{info})
	default:
		return selection{path: path, files: []string{r.annotationsOr(path)}}, nil
	}
	if err != nil {
		return selection{}, err
	}
	if len(w.files) == 0 {
		var known []string
		for _, f := range r.wanted() {
			known = append(known, f.Extensions...)
		}
		slices.Sort(known)
		return selection{}, core.Faultf(path, 0, "it has no file that Evoke reads (%s)",
			strings.Join(slices.Compact(known), ", "))
	}
	w.passOverNotes()
	r.sayPassedOver(path, w.passed, "or folder(s) that are not part of a corpus")
	return selection{path: path, files: w.files, isFolder: true}, nil
}

func (r *reader) sayPassedOver(folder string, paths []string, what string) {
	const shown = 5
	var names []string
	for _, path := range paths[:min(len(paths), shown)] {
		names = append(names, filepath.Base(path))
	}
	if len(paths) > 0 {
		core.Say(r.ctx, "%s: passed over %d file(s) %s: %s", folder, len(paths), what, strings.Join(names, ", "))
	}
}

type walk struct {
	*reader
	files, passed []string
	seen          map[string]bool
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
		if strings.HasPrefix(name, ".") || name == "__MACOSX" || scan.Extension(path) == ".a1" { // BioNLP's entities
			continue
		}
		info, err := os.Stat(path)
		switch {
		case err != nil:
			return err
		case above != nil && formats.IsEarlierACEPass(path):
			w.passed = append(w.passed, path)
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

// aboutCorpus matches the stems of files that describe a corpus.
var aboutCorpus = regexp.MustCompile(`(?i)^(readme([._-].*)?|licen[sc]e|copying|changelog|contributing|citation)$`)

func (w *walk) file(path string) {
	if w.seen[path] {
		return
	}
	w.seen[path] = true
	isAbout := aboutCorpus.MatchString(scan.Stem(path)) && !formats.Brat.Owns(path)
	if isAbout || !slices.ContainsFunc(w.wanted(), func(f *Format) bool { return f.Owns(path) }) {
		w.passed = append(w.passed, path)
	} else {
		w.files = append(w.files, path)
	}
}

// passOverNotes leaves out HTML and Markdown beside labelled files, where it is documentation.
func (w *walk) passOverNotes() {
	hasOthers := slices.ContainsFunc(w.files, func(path string) bool {
		return !formats.IsMarkup(path) && !formats.Text.Owns(path)
	})
	if w.options.ToTag || !hasOthers && !w.options.Labelled {
		return
	}
	rest := slices.DeleteFunc(slices.Clone(w.files), formats.IsMarkup)
	if len(rest) == 0 {
		return
	}
	for _, path := range w.files {
		if formats.IsMarkup(path) {
			w.passed = append(w.passed, path)
		}
	}
	w.files = rest
}

// annotationsOr returns the file of annotations that belongs to a text, or else the path itself.
func (r *reader) annotationsOr(path string) string {
	other := ""
	switch ext := scan.Extension(path); {
	case ext == ".txt" && slices.Contains(r.wanted(), formats.Brat):
		other = scan.Sibling(path, formats.Brat.Extensions...)
	case ext == ".sgm" && slices.Contains(r.wanted(), formats.ACE):
		other = scan.Sibling(path, formats.ACE.Extensions...)
	}
	return cmp.Or(other, path)
}
