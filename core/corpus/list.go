package corpus

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/formats"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// An idList is a split given as a file with a document's id on each line. A line may
// also name the document's file, with or without folders and extensions. A nil list
// wants every document.
type idList struct {
	path    string
	entries []*listed
	byName  map[string]*listed
}

type listed struct {
	line    int
	text    string
	foundIn string // a file's path
}

// cutList splits PATH@LIST, unless the whole is the name of a file.
func cutList(argument string) (path string, list *idList, err error) {
	if _, err := os.Stat(argument); err == nil {
		return argument, nil, nil
	}
	at := -1
	for i, c := range argument {
		if c != '@' {
			continue
		}
		_, noPath := os.Stat(argument[:i])
		if info, noList := os.Stat(argument[i+1:]); noList == nil && !info.IsDir() {
			at = i
			break
		} else if noPath == nil {
			return "", nil, core.Faultf(argument[i+1:], 0,
				"no such file; after @ comes a file with a document's id on each line")
		}
	}
	if at < 0 {
		return argument, nil, nil
	}
	in, err := scan.Open(argument[at+1:], "")
	if err != nil {
		return "", nil, err
	}
	defer in.Close()
	list = &idList{path: in.Path, byName: map[string]*listed{}}
	err = in.Lines(func(number int, line string) error {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' || list.byName[line] != nil && list.byName[line].text == line {
			return nil
		}
		name := filepath.Base(strings.ReplaceAll(line, `\`, "/"))
		isFile := slices.ContainsFunc(formats.Builtin, func(f *Format) bool { return f.Owns(name) })
		if isFile || scan.Extension(name) == ".sgm" {
			name = scan.Stem(name)
		}
		entry := &listed{line: number, text: line}
		list.entries = append(list.entries, entry)
		list.byName[line] = entry
		if list.byName[name] == nil {
			list.byName[name] = entry
		}
		return nil
	})
	if err == nil && len(list.entries) == 0 {
		err = core.Faultf(list.path, 0, "the list is empty; it needs a document's id on each line")
	}
	return argument[:at], list, err
}

// narrow keeps the listed files, if the list names nothing else. A line with folders in
// it picks, among files of one name, the one in those folders.
func (l *idList) narrow(files []string) []string {
	if l == nil {
		return files
	}
	byEntry := map[*listed][]string{}
	for _, path := range files {
		if entry := l.byName[scan.Stem(path)]; entry != nil && !formats.Text.Owns(path) {
			byEntry[entry] = append(byEntry[entry], path)
		}
	}
	if len(byEntry) < len(l.entries) {
		return files
	}
	kept := map[string]bool{}
	for entry, paths := range byEntry {
		inFolders := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
			return !strings.HasSuffix(filepath.Dir(path), string(filepath.Separator)+filepath.Dir(entry.text))
		})
		if len(inFolders) > 0 {
			paths = inFolders
		}
		for _, path := range paths {
			kept[path] = true
		}
	}
	return slices.DeleteFunc(files, func(path string) bool { return !kept[path] })
}

// wants reports whether the list has a document, or the file that it is in.
func (l *idList) wants(path, id string) (bool, error) {
	if l == nil {
		return true, nil
	}
	entry := cmp.Or(l.byName[id], l.byName[scan.Stem(path)])
	if entry == nil {
		return false, nil
	}
	if entry.foundIn != "" && entry.foundIn != path {
		return false, core.Faultf(l.path, entry.line, "%q is both in %s and in %s; give a folder that has it once",
			entry.text, entry.foundIn, path)
	}
	entry.foundIn = path
	return true, nil
}

func (l *idList) checkAllFound() error {
	if l == nil {
		return nil
	}
	missing := slices.DeleteFunc(slices.Clone(l.entries), func(entry *listed) bool { return entry.foundIn != "" })
	if len(missing) == 0 {
		return nil
	}
	return core.Faultf(l.path, missing[0].line, "no document has the id %.100q (%d of the %d are missing); "+
		"the list needs one id a line, and nothing else", missing[0].text, len(missing), len(l.entries))
}
