package corpus

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
)

var annotationName = regexp.MustCompile(`\.(apf|rich_ere|event_nuggets|event_hoppers)\.xml$`)

// isSourceText reports whether a file is named like the text of standoff annotations.
func isSourceText(path string) bool {
	return slices.Contains([]string{".txt", ".xml", ".sgm"}, extension(path)) && !annotationName.MatchString(plainName(path))
}

// ownText returns the text that a whole file annotates: its sibling with the extension,
// or else the one that sourceText finds.
func (in *Source) ownText(extension string) (string, error) {
	if path := sibling(in.Path, extension); path != "" && path != in.Path {
		return readText(path)
	}
	return in.sourceText(0, in.ID())
}

// sourceText returns the text that a line annotates, by the first of its possible ids
// that has one. It looks beside the file, in Options.Sources, and in a folder named
// "source" up to three levels higher, which is how the LDC lays its corpora out.
func (in *Source) sourceText(line int, ids ...string) (string, error) {
	dir := filepath.Dir(in.Path)
	folders := []string{in.options.Sources, dir}
	for up := range 4 {
		folders = append(folders, filepath.Join(dir, strings.Repeat("../", up), "source"))
	}
	for i, folder := range folders {
		for _, id := range ids {
			if path := in.textsIn(folder, i != 1)[id]; path != "" && path != in.Path {
				return readText(path)
			}
		}
	}
	for _, id := range ids {
		if text, ok := in.options.Texts[id]; ok {
			return text, nil
		}
	}
	return "", core.Faultf(in.Path, line, "these annotations need the text of %.100q; put it beside them, or name its folder with --sources", ids[0])
}

// textsIn returns the texts in a folder by id. Of two with one id, it takes the .txt.
func (r *reading) textsIn(folder string, deep bool) map[string]string {
	if found, known := r.sources[folder]; known || folder == "" {
		return found
	}
	found := map[string]string{}
	r.sources[folder] = found
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, _ error) error { // what cannot be read has no texts
		if entry != nil && entry.IsDir() && name != "." && !deep {
			return fs.SkipDir
		}
		if isSourceText(name) && (found[stem(name)] == "" || extension(name) == ".txt") {
			found[stem(name)] = filepath.Join(folder, name)
		}
		return nil
	})
	return found
}

var (
	markup   = regexp.MustCompile(`<[/?!]?[A-Za-z][^<>]*>`)
	entities = regexp.MustCompile(`&(amp|lt|gt|quot|apos);`)
)

// markedUp returns a document whose text keeps its tags and entities, since offsets
// count them, but whose words leave them out.
func markedUp(id, text string) core.Document {
	blank := markup.ReplaceAllStringFunc(text, func(tag string) string { return strings.Repeat("\n", utf8.RuneCountInString(tag)) })
	blank = entities.ReplaceAllStringFunc(blank, func(entity string) string { return "&" + strings.Repeat(" ", len(entity)-1) })
	d := core.Document{ID: id, Text: text}
	if blank != text {
		d.Words = segment.Words(core.Document{Text: blank})
	}
	return d
}
