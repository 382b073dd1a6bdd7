package corpus

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evoke-nlp/evoke/core/corpus/formats"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
)

// dropTwins leaves one file for each document. Corpora often deliver a document twice under
// one name: as BioNLP's files and as bare text in JSON, or as TAC's nuggets and as its hoppers.
func (r *reader) dropTwins(all []selection) {
	groups := map[string][]string{}
	for _, s := range all {
		for _, path := range s.files {
			key := filepath.Join(filepath.Dir(path), scan.Stem(path))
			if formats.ERE.Owns(path) { // whose twins lie in different folders
				key = "\x00" + scan.Stem(path)
			}
			if path != Stdin && !slices.Contains(groups[key], path) && (s.isFolder || isStandoff(path)) {
				groups[key] = append(groups[key], path)
			}
		}
	}
	repeats := map[string]bool{}
	for _, group := range groups {
		if len(group) > 1 {
			for _, path := range r.repeatsAmong(group) {
				repeats[path] = true
			}
		}
	}
	for i := range all {
		var passed []string
		all[i].files = slices.DeleteFunc(all[i].files, func(path string) bool {
			if repeats[path] {
				passed = append(passed, path)
			}
			return repeats[path]
		})
		r.sayPassedOver(all[i].path, passed, "that repeat a document of the same name")
	}
}

// standoffExtensions are those of annotations whose text is in another file, from the fullest.
var standoffExtensions = slices.Concat(formats.Brat.Extensions, formats.ERE.Extensions)

func isStandoff(path string) bool { return formats.Brat.Owns(path) || formats.ERE.Owns(path) }

// repeatsAmong returns the files that repeat another of the same name.
func (r *reader) repeatsAmong(group []string) []string {
	for _, extension := range standoffExtensions {
		has := func(path string) bool { return strings.HasSuffix(scan.PlainName(path), extension) }
		if slices.ContainsFunc(group, has) {
			return slices.DeleteFunc(group, has)
		}
	}
	var repeats []string
	fullest := map[string]twin{} // by text
	for _, path := range group {
		t, ok := r.readTwin(path)
		if !ok {
			continue
		}
		other, repeated := fullest[t.text]
		if repeated && other.labels >= t.labels {
			repeats = append(repeats, path)
			continue
		} else if repeated {
			repeats = append(repeats, other.path)
		}
		fullest[t.text] = t
	}
	return repeats
}

// A twin is a file that shares its name with another.
type twin struct {
	path   string
	text   string // the letters and digits of all its documents
	labels int    // its labelled documents and its triggers
}

// readTwin reads a file quietly. It reports false if the file is too large to be one
// document, or has a fault, which is reported when its turn comes.
func (r *reader) readTwin(path string) (twin, bool) {
	const largest = 4 << 20
	if info, err := os.Stat(path); err != nil || info.Size() > largest {
		return twin{}, false
	}
	options := r.options
	options.Labelled, options.ToTag = false, false
	docs, err := Read(context.Background(), options, path)
	t := twin{path: path}
	var text strings.Builder
	for _, d := range docs {
		text.WriteString(scan.Fold(d.Text))
		if !d.Unlabelled {
			t.labels += 1 + len(d.Triggers)
		}
	}
	t.text = text.String()
	return t, err == nil && t.text != ""
}
