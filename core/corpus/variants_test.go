package corpus

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/core/corpus/formats"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
	"github.com/google/go-cmp/cmp"
)

// Each hard input, saved in each way, gives its triggers, or is refused with the cause.
// Only a change to a source text, which moves its offsets, may be refused.
func TestEveryFormatAsPeopleSaveIt(t *testing.T) {
	crlf := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace
	for way, change := range map[string]func(name, text string, source bool) (string, string){
		"a byte-order mark": func(name, text string, _ bool) (string, string) { return name, "\ufeff" + text },
		"gzip":              func(name, text string, _ bool) (string, string) { return name + ".gz", packed(text) },
		"CRLF in all":       func(name, text string, _ bool) (string, string) { return name, crlf(text) },
		"upper-case extensions": func(name, text string, _ bool) (string, string) {
			base, extensions, _ := strings.Cut(name, ".")
			return base + "." + strings.ToUpper(extensions), text
		},
		"CRLF, blank rows and spaces in the annotations": func(name, text string, source bool) (string, string) {
			if !source {
				text = crlf("\n" + strings.ReplaceAll(text, "\t", " ") + "\n \n")
			}
			return name, text
		},
		"a header": func(name, text string, _ bool) (string, string) {
			if scan.Extension(name) == ".tsv" {
				text = "Token\tLabel\n" + text
			}
			return name, text
		},
	} {
		var files []string
		err := fs.WalkDir(os.DirFS("testdata/hard"), ".", func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				name, text := change(name, hard(t, name), formats.IsSourceText(name))
				files = append(files, name, text)
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
		dir := folder(t, files...)
		for name, want := range hardInputs(t) {
			if strings.Contains(name, ".") {
				name, _ = change(name, "", true)
			}
			docs, err := Read(t.Context(), Options{Labelled: true}, filepath.Join(dir, name))
			if err != nil && way == "CRLF in all" && strings.Contains(err.Error(), "the same line ends (CRLF or LF)") {
				continue
			}
			if diff := cmp.Diff(want, selected(docs)); err != nil || diff != "" {
				t.Errorf("%s with %s: %v %s", name, way, err, diff)
			}
		}
	}
}
