package corpus

import (
	"fmt"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
)

// A format is a way of storing documents.
type format struct {
	name string
	// extensions are those that its files go by, in lower case.
	extensions []string
	// matches tells its files from others by how they start. It is nil for a format
	// that the extension alone decides.
	matches func(in *source) bool
	read    func(r *reading, in *source) error
}

func (f *format) owns(path string) bool { return slices.Contains(f.extensions, extension(path)) }

// formats lists the formats in the order in which they are tried.
var formats = []*format{standoff, timeML, phee, jsonLines, columns, plainText}

// Formats returns the names of the formats that can be read.
func Formats() []string {
	var names []string
	for _, f := range formats {
		names = append(names, f.name)
	}
	return names
}

// formatNamed returns the format of that name, or nil for no name.
func formatNamed(name string) (*format, error) {
	if name == "" {
		return nil, nil
	}
	i := slices.Index(Formats(), strings.ToLower(name))
	if i < 0 {
		return nil, fmt.Errorf("unknown format %q%s\n  valid formats: %s", name, core.Suggest(name, Formats()), strings.Join(Formats(), ", "))
	}
	return formats[i], nil
}

// extensions returns those of one format, or of all if it is nil.
func extensions(only *format) []string {
	var all []string
	for _, f := range formats {
		if only == nil || only == f {
			all = append(all, f.extensions...)
		}
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// recognise picks, among the formats that go by the file's extension, the first
// that its start fits, or else the last, whose reader will say what is wrong. With
// an unknown extension it picks among all formats.
func recognise(in *source) (*format, error) {
	if ext := extension(in.path); ext == ".csv" || ext == ".conllu" {
		return nil, core.Faultf(in.path, 0, "Evoke does not read %s files; valid formats: %s", ext, strings.Join(Formats(), ", "))
	}
	candidates := slices.DeleteFunc(slices.Clone(formats), func(f *format) bool { return !f.owns(in.path) })
	if len(candidates) == 0 {
		candidates = formats
	}
	last := len(candidates) - 1
	for _, f := range candidates[:last] {
		if f.matches != nil && f.matches(in) {
			return f, nil
		}
	}
	return candidates[last], nil
}
