//go:build peers

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/examples/news"
	"github.com/evoke-nlp/evoke/internal/tiny"
)

// asACE returns a document's two files in the format of ACE 2005, by their extensions.
func asACE(id string, d core.Document) map[string]string {
	var events strings.Builder
	for i, t := range d.Triggers {
		fmt.Fprintf(&events, `<event ID="E%d" TYPE="News" SUBTYPE=%q><event_mention ID="M%[1]d"><anchor>`+
			`<charseq START="%[3]d" END="%d">%s</charseq></anchor></event_mention></event>`,
			i, t.Type, t.Start, t.End-1, t.Text)
	}
	const file = `<source_file URI="%s.sgm"><document DOCID=%[1]q>%s</document></source_file>`
	return map[string]string{
		".sgm":     "<DOC><TEXT>" + d.Text + "</TEXT></DOC>",
		".apf.xml": fmt.Sprintf(file, id, &events),
	}
}

// asKBP is like asACE, for TAC KBP.
func asKBP(id string, d core.Document) map[string]string {
	var events strings.Builder
	for i, t := range d.Triggers {
		fmt.Fprintf(&events, `<hopper id="h%d"><event_mention id="m%[1]d" type="news" subtype=%q realis="actual">`+
			`<trigger source=%q offset="%d" length="%d">%s</trigger></event_mention></hopper>`,
			i, t.Type, id, t.Start, t.End-t.Start, t.Text)
	}
	return map[string]string{
		".txt":          d.Text,
		".rich_ere.xml": fmt.Sprintf(`<deft_ere doc_id=%q><hoppers>%s</hoppers></deft_ere>`, id, &events),
	}
}

// paperFiles returns the paper's experiment with one seed, and invented corpora where it looks for the real ones.
func paperFiles(t *testing.T) map[string]string {
	read := func(path string) string {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(data)
	}
	files := map[string]string{
		"examples/paper.toml":      strings.Replace(read("../../examples/s2jdn-paper.toml"), "[1, 2, 3]", "[1]", 1),
		"data/glove.840B.300d.txt": read(tiny.Path("vectors.txt")),
	}
	splits, err := news.Read(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	for i, split := range []string{"train", "train", "train", "dev", "test"} {
		id := fmt.Sprint("news", i)
		files["data/ace-"+split+".txt"] += id + "\n"
		for extension, text := range asACE(id, splits.Train[i]) {
			files["data/ace2005/"+id+extension] = text
		}
		for extension, text := range asKBP(id, splits.Train[i]) {
			files["data/kbp2015/"+strings.Replace(split, "dev", "train", 1)+"/"+id+extension] = text
		}
	}
	return files
}

func TestThePapersExperimentRunsOnFilesInItsFormats(t *testing.T) {
	s := newShell(t)
	dir := t.TempDir()
	for name, text := range paperFiles(t) {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	said := s.run(fmt.Sprintf("cd %q; evoke compare examples/paper.toml --out results --jobs 2 --one-process "+
		"--set training.epochs=1 --set dmbert.model=%q; ls results/runs/*.json | wc -l", dir, tiny.Path("bert")))
	s.want(said, `(?m)^36$`, `m-full \(approximation`, `ee-gcn`)
}
