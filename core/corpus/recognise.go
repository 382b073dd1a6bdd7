package corpus

import (
	"fmt"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/formats"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// Formats returns the names of the built-in formats, all of which can be read.
func Formats() []string { return formatNames(formats.Builtin) }

func formatNames(some []*Format) []string {
	var names []string
	for _, f := range some {
		names = append(names, f.Name)
	}
	return slices.Sorted(slices.Values(names))
}

// parquet names no format: its rows are records, whose fields show which format they are in.
const parquet = "parquet"

// aliases are other names that people know formats by.
var aliases = map[string]string{
	"conll": "columns", "bio": "columns", "bionlp": "brat", "oneie": "textee", "dygie++": "dygie", "txt": "text",
	"tsv": "csv", "hf": "huggingface", "labelstudio": "label-studio", "inception": "webanno", "ecb+": "ecbplus",
	"md": "markdown",
}

func formatNamed(name string, among []*Format) (*Format, error) {
	for _, f := range among {
		if strings.EqualFold(f.Name, name) || f.Name == aliases[strings.ToLower(name)] {
			return f, nil
		}
	}
	valid := formatNames(among)
	return nil, fmt.Errorf("unknown format %q%s\n  valid formats: %s",
		name, core.Suggest(name, valid), strings.Join(valid, ", "))
}

// An asideError is the fault of a file in a folder that is plainly no part of its corpus.
type asideError struct {
	error
	path string
}

// recognise returns the format with the strongest claim to a file. It returns nil for an
// empty file. No claim, or several that are as strong, is an error.
func (r *reader) recognise(in *Source, inFolder bool) (*Format, error) {
	if r.forced != nil {
		return r.forced, nil
	}
	candidates := r.candidates(in.Path)
	if len(candidates) == 1 {
		return candidates[0], nil
	}
	var claims []*Format
	strongest := formats.Prose
	for _, f := range candidates {
		evidence := f.Evidence(in)
		if evidence > strongest {
			claims, strongest = nil, evidence
		}
		if evidence == strongest {
			claims = append(claims, f)
		}
	}
	switch {
	case len(claims) > 1:
		return nil, in.Faultf(0, "this could be %s: it starts %.100q; choose with --format",
			strings.Join(formatNames(claims), " or "), in.FirstLine())
	case len(claims) == 1 && (strongest > formats.Prose || r.options.Column == "" || inFolder):
		return claims[0], nil
	case holdsNothing(in):
		return nil, nil
	case inFolder && isAside(in):
		return nil, &asideError{in.Unrecognised(), in.Path}
	}
	return nil, in.Unrecognised()
}

// candidates returns the formats that go by a file's extension. Anything may be in a .txt
// or in a file of an unknown extension, and any XML in an .xml.
func (r *reader) candidates(path string) []*Format {
	owners := slices.DeleteFunc(slices.Clone(r.formats), func(f *Format) bool { return !f.Owns(path) })
	switch {
	case len(owners) == 0 || formats.Text.Owns(path):
		return r.formats
	case scan.Extension(path) == ".xml":
		for _, f := range []*Format{formats.ACE, formats.ERE} {
			if f.Owns(path) {
				return []*Format{f}
			}
			owners = append(owners, f)
		}
	}
	return owners
}

func holdsNothing(in *Source) bool {
	records, err := in.Sample()
	return in.IsEmpty() || in.HasRecords() && len(records) == 0 && err == nil
}

// isAside reports whether a file that no format claims is JSON with no records in it, as are
// an ontology, a list of labels and a file of settings.
func isAside(in *Source) bool {
	records, err := in.Sample()
	if err != nil || in.Err() != nil || len(records) > 1 || in.IsParquet() || scan.Extension(in.Path) != ".json" {
		return false
	}
	if len(records) == 0 {
		return strings.HasPrefix(in.FirstLine(), "[") || in.FirstLine() == "{}"
	}
	for _, value := range records[0].Fields {
		if value.IsArray() && value.Get("0").IsObject() {
			return false
		}
	}
	return true
}
