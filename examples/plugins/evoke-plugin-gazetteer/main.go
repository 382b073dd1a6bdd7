// Command evoke-plugin-gazetteer is an extractor that marks the words and phrases of a list.
package main

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/sdk"
)

var plugin = sdk.Semantic[gazetteer]{
	Name: "gazetteer", Version: "1",
	Doc: "the classes under which a list has a word or a phrase",
}

type gazetteer struct {
	List string `toml:"list" path:"file" help:"a file with a class, a colon and a word or phrase on each line"`

	// classes is by phrase, in lower case with a space after each word. The start of a
	// longer phrase is there too, with no class.
	classes map[string][]string
}

// Fit reads the list. The model keeps it, and so does not need the file.
func (x *gazetteer) Fit(context.Context, core.Setting, *core.TrainingSet) error {
	if x.List == "" {
		return core.Faultf("gazetteer.list", 0, "it needs a list; name the file with this option")
	}
	data, err := os.ReadFile(x.List)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	x.classes = map[string][]string{}
	for i, line := range regexp.MustCompile(`\r\n?|\n`).Split(string(data), -1) {
		class, phrase, _ := strings.Cut(line, ":")
		key := ""
		for _, s := range segment.Sentences(core.Document{Text: phrase}) {
			for _, token := range s.Tokens {
				key += strings.ToLower(token.Text) + " "
				x.classes[key] = slices.Clip(x.classes[key])
			}
		}
		if class = strings.TrimSpace(class); key == "" && class != "" {
			return core.Faultf(x.List, i+1, `want a class, a colon and a phrase, such as "Die: passed away"`)
		} else if key != "" && !slices.Contains(x.classes[key], class) {
			x.classes[key] = append(x.classes[key], class)
		}
	}
	if err == nil && len(x.classes) == 0 {
		return core.Faultf(x.List, 0, "the list is empty")
	}
	return err
}

func (x *gazetteer) Extract(_ context.Context, s sdk.Sentence, out *sdk.Features) error {
	for first := range s.Tokens {
		key := ""
		for last := first; last < len(s.Tokens); last++ {
			key += strings.ToLower(s.Tokens[last].Text) + " "
			classes, listed := x.classes[key]
			if !listed {
				break
			}
			for _, class := range classes {
				out.Set(first, "begins", class)
				for i := first + 1; i <= last; i++ {
					out.Set(i, "continues", class)
				}
			}
		}
	}
	return nil
}

func (x *gazetteer) Save(_ context.Context, dir string) error {
	return sdk.SaveJSON(filepath.Join(dir, "list.json"), x.classes)
}

func (x *gazetteer) Load(_ context.Context, _ core.Setting, dir string) error {
	return sdk.LoadJSON(filepath.Join(dir, "list.json"), &x.classes)
}

func main() { sdk.Serve(plugin) }
