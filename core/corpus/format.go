package corpus

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// A Format is a way of storing documents.
type Format struct {
	Name string
	// Extensions are those that its files go by, in lower case: ".tml", ".apf.xml".
	Extensions []string
	// Matches, if set, tells its files from those of other formats by how they start.
	Matches func(in *Source) bool
	// Read emits each document of a file.
	Read func(in *Source) error

	// texts returns the ids of the source texts that one of its files annotates.
	texts func(path string) []string
	// write is nil for a format that is only read. keeps is what a written file holds.
	write func(w *Writer, d core.Document) error
	keeps aspects
}

// builtin lists the formats. Of those that go by one extension, the last is the one
// that a file is read as if it matches none.
var builtin = []*Format{
	standoff, ace, ere, timeML, tbf, conllu, phee, dygie, maven, wikiEvents, textEE, nlpcl, jsonLines, table, columns, plainText,
}

func namesOf(formats []*Format) []string {
	var names []string
	for _, f := range formats {
		names = append(names, f.Name)
	}
	return slices.Sorted(slices.Values(names))
}

// Formats returns the names of the built-in formats, all of which can be read.
func Formats() []string { return namesOf(builtin) }

// aliases are other names that people know formats by.
var aliases = map[string]string{"conll": "columns", "bio": "columns", "bionlp": "brat", "oneie": "textee", "dygie++": "dygie", "txt": "text"}

func named(name string, formats []*Format) (*Format, error) {
	for _, f := range formats {
		if strings.EqualFold(f.Name, name) || f.Name == aliases[strings.ToLower(name)] {
			return f, nil
		}
	}
	valid := namesOf(formats)
	return nil, fmt.Errorf("unknown format %q%s\n  valid formats: %s", name, core.Suggest(name, valid), strings.Join(valid, ", "))
}

// plainName returns a file's name in lower case, without any ".gz".
func plainName(path string) string {
	return strings.TrimSuffix(strings.ToLower(filepath.Base(path)), ".gz")
}

func (f *Format) owns(path string) bool {
	return slices.ContainsFunc(f.Extensions, func(ext string) bool { return strings.HasSuffix(plainName(path), ext) })
}

// recognise picks the format by the file's extension and its start. With an unknown
// extension, any format may match, and otherwise the file is raw text.
func (r *reading) recognise(in *Source) (*Format, error) {
	candidates := slices.DeleteFunc(slices.Clone(r.formats), func(f *Format) bool { return !f.owns(in.Path) })
	if len(candidates) == 1 {
		return candidates[0], nil
	} else if len(candidates) == 0 {
		candidates = r.formats
	}
	matching := slices.DeleteFunc(slices.Clone(candidates), func(f *Format) bool { return f.Matches == nil || !f.Matches(in) })
	switch last := candidates[len(candidates)-1]; {
	case len(matching) > 1:
		return nil, core.Faultf(in.Path, 0, "this could be %s; choose with --format", strings.Join(namesOf(matching), " or "))
	case len(matching) == 1:
		return matching[0], nil
	case last == plainText && in.isJSON() && !last.owns(in.Path):
		return jsonLines, nil
	case extension(in.Path) == ".csv":
		return table, nil
	default:
		return last, nil
	}
}
