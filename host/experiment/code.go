package experiment

import (
	"fmt"
	"go/parser"
	"go/scanner"
	"go/token"
	"io/fs"
	"path"
	"strconv"
	"strings"
)

const (
	module = "github.com/evoke-nlp/evoke"
	// ownPackage makes the runs. With its imports, it is all the host's code that decides a result.
	ownPackage = "host/experiment"
)

// A sourceHasher hashes the packages of this module, from their source.
type sourceHasher struct {
	files fs.FS
	sums  map[string]string // by the package's folder
}

func newSourceHasher(files fs.FS) *sourceHasher {
	return &sourceHasher{files: files, sums: map[string]string{}}
}

// plugin hashes a built-in plugin, whose package has its name and lies in the folder of its kind.
func (h *sourceHasher) plugin(name string) (string, error) {
	files, err := fs.Glob(h.files, "*/"+name+"/*.go")
	if err != nil || len(files) == 0 {
		return "", fmt.Errorf("the source has no package for the plugin %q", name)
	}
	sums := map[string]string{}
	for _, file := range files {
		dir := path.Dir(file)
		if sums[dir], err = h.hash(dir); err != nil {
			return "", err
		}
	}
	return digest(sums), nil
}

// hash covers a package's code, the files that it embeds, the packages that it imports, and the
// versions of other modules. Tests, comments and layout are left out.
func (h *sourceHasher) hash(dir string) (string, error) {
	if sum, ok := h.sums[dir]; ok {
		return sum, nil
	}
	h.sums[dir] = "" // a generator that is left out of the build may import its own package
	entries, err := fs.ReadDir(h.files, dir)
	if err != nil {
		return "", err
	}
	versions, err := fs.ReadFile(h.files, "go.mod")
	if err != nil {
		return "", err
	}
	parts := []string{string(versions)}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name())
		var more []string
		switch {
		case entry.IsDir() || strings.HasSuffix(name, "_test.go"):
		case path.Ext(name) == ".go":
			more, err = h.goFile(name)
		default: // such as assembly
			more, err = h.data(name)
		}
		if err != nil {
			return "", err
		}
		parts = append(parts, more...)
	}
	h.sums[dir] = digest(parts)
	return h.sums[dir], nil
}

// goFile returns a file's tokens and directives, and the hashes of what it imports and embeds.
func (h *sourceHasher) goFile(name string) ([]string, error) {
	text, err := fs.ReadFile(h.files, name)
	if err != nil {
		return nil, err
	}
	positions := token.NewFileSet()
	header, err := parser.ParseFile(positions, name, text, parser.ImportsOnly)
	if err != nil {
		return nil, err
	}
	var parts []string
	for _, spec := range header.Imports {
		imported, _ := strconv.Unquote(spec.Path.Value) // the parser has checked it
		if dir, isOwn := strings.CutPrefix(imported, module+"/"); isOwn {
			sum, err := h.hash(dir)
			if err != nil {
				return nil, err
			}
			parts = append(parts, sum)
		}
	}

	var tokens scanner.Scanner
	tokens.Init(positions.AddFile(name, -1, len(text)), text, nil, scanner.ScanComments)
	for {
		_, kind, literal := tokens.Scan()
		switch {
		case kind == token.EOF:
			return parts, nil
		case kind == token.COMMENT && strings.HasPrefix(literal, "//go:embed "):
			for _, pattern := range strings.Fields(literal)[1:] {
				sums, err := h.data(path.Join(path.Dir(name), strings.TrimPrefix(pattern, "all:")))
				if err != nil {
					return nil, err
				}
				parts = append(parts, sums...)
			}
		case kind != token.COMMENT || strings.HasPrefix(literal, "//go:"):
			parts = append(parts, kind.String()+literal)
		}
	}
}

// data returns the hash of each file that a pattern matches, or that is in a folder that it matches.
func (h *sourceHasher) data(pattern string) ([]string, error) {
	matches, err := fs.Glob(h.files, pattern)
	if err != nil || len(matches) == 0 {
		return nil, fmt.Errorf("the source has no file %s", pattern)
	}
	var sums []string
	add := func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(h.files, name)
		sums = append(sums, digest(name, data))
		return err
	}
	for _, match := range matches {
		if err := fs.WalkDir(h.files, match, add); err != nil {
			return nil, err
		}
	}
	return sums, nil
}
