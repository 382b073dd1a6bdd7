package formats

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
	"github.com/evoke-nlp/evoke/core/segment"
)

// This file finds the texts of annotations that are kept apart from them.

var annotationName = regexp.MustCompile(`\.(apf|rich_ere|event_nuggets?|event_hoppers?)\.xml$`)

// IsSourceText reports whether a file is named like the text of standoff annotations.
func IsSourceText(path string) bool {
	return slices.Contains([]string{".txt", ".xml", ".sgm"}, scan.Extension(path)) &&
		!annotationName.MatchString(scan.PlainName(path))
}

// ownText returns the text that a whole file annotates: its sibling with the extension,
// or else the one that sourceText finds.
func (in *Source) ownText(extension string) (string, error) {
	if path := scan.Sibling(in.Path, extension); path != "" && path != in.Path {
		return scan.ReadText(path, in.options.Encoding)
	}
	return in.sourceText(0, scan.Stem(in.Path))
}

// sourceText returns the text that a line annotates, by the first of its possible ids
// that has one. It looks in Options.Sources, beside the file, and in a folder named
// "source" up to three levels higher, which is how the LDC lays its corpora out.
func (in *Source) sourceText(line int, ids ...string) (string, error) {
	dir := filepath.Dir(in.Path)
	folders := []string{in.options.Sources, dir}
	for up := range 4 {
		folders = append(folders, filepath.Join(dir, strings.Repeat("../", up), "source"))
	}
	for i, folder := range folders {
		isBeside := i == 1
		for _, id := range ids {
			if path := in.reading.textsIn(folder, !isBeside)[id]; path != "" && path != in.Path {
				return scan.ReadText(path, in.options.Encoding)
			}
		}
	}
	for _, id := range ids {
		if text, ok := in.options.Texts[id]; ok {
			return text, nil
		}
	}
	return "", in.Faultf(line, "these annotations need the text of %.100q; "+
		"put it beside them, or name its folder with --sources", ids[0])
}

// textsIn returns the texts in a folder by id, with and without their subfolders. Of two with
// one id, it takes the .txt. What cannot be read has no texts.
func (r *Reading) textsIn(folder string, deep bool) map[string]string {
	if found, known := r.textsByFolder[folder]; known || folder == "" {
		return found
	}
	found := map[string]string{}
	r.textsByFolder[folder] = found
	_ = fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() && name != "." && !deep {
			return fs.SkipDir
		}
		for _, id := range []string{scan.Stem(name), path.Join(path.Dir(name), scan.Stem(name))} {
			if IsSourceText(name) && (found[id] == "" || scan.Extension(name) == ".txt") {
				found[id] = filepath.Join(folder, name)
			}
		}
		return nil
	})
	return found
}

var (
	markup    = regexp.MustCompile(`<[/?!]?[A-Za-z][^<>]*>`)
	entities  = regexp.MustCompile(`&(amp|lt|gt|quot|apos);`)
	entityEnd = regexp.MustCompile(`^(amp|lt|gt|quot|apos);`) // after the word "&"
)

// emitMarkedUp emits a document whose text keeps its tags and entities, since offsets count them.
func (in *Source) emitMarkedUp(id, text string, marks []mark) error {
	d := core.Document{ID: id, Text: text}
	in.splitVisible(&d, text)
	return in.emitMarked(d, marks)
}

// splitVisible gives a document the words of a text of the same length, without tags and entities.
func (in *Source) splitVisible(d *core.Document, visible string) {
	visible = markup.ReplaceAllStringFunc(visible, func(tag string) string {
		return strings.Repeat("\n", utf8.RuneCountInString(tag))
	})
	visible = entities.ReplaceAllStringFunc(visible, func(entity string) string {
		return "&" + strings.Repeat(" ", len(entity)-1)
	})
	if visible != d.Text {
		d.Words = append([][]core.Span{}, segment.Words(core.Document{Text: visible, Layout: in.proseLayout()})...)
	}
}
