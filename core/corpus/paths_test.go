package corpus

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/evoke-nlp/evoke/core"
)

func ids(docs []core.Document) string {
	var all []string
	for _, d := range docs {
		all = append(all, d.ID)
	}
	return strings.Join(all, " ")
}

func hard(t *testing.T, name string) string {
	data, err := os.ReadFile(filepath.Join("testdata/hard", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func packed(text string) string {
	var data bytes.Buffer
	w := gzip.NewWriter(&data)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return data.String()
}

func TestGlobsGzipAndLists(t *testing.T) {
	many := `{"id": "j1", "text": ""}` + "\n" + `{"id": 2, "text": ""}`
	t.Chdir(folder(t, "c/a.tsv", "a\tO\n", "c/x/NYT_1.0047.TSV.gz", packed("b\tO\n"), "c/x/many.jsonl", many,
		"c/x/a@b.txt", "", "broken/z.tsv", "a\nb\tO",
		"broken/a.tsv", "a\tO", "files.ids", "\ufeffx/NYT_1.0047\r\n\r\n# a note\r\na.tsv\r\n", "some.ids", "2\na",
		"wrong.ids", "a\nj3", "a.ids", "a"))
	for path, want := range map[string]string{
		"c": "a NYT_1.0047 a@b j1 2", "c/*.tsv": "a", "c/**/*.jsonl": "j1 2", "c/x/a@b.txt": "a@b",
		"c@files.ids": "a NYT_1.0047", "c@some.ids": "a 2", "broken@a.ids": "a",
	} {
		if got := ids(read(t, path)); got != want {
			t.Errorf("%s gives %q, want %q", path, got, want)
		}
	}
	for path, want := range map[string]string{
		"c@wrong.ids": `wrong.ids:2: no document has the id "j3"`, "c@no.ids": "no.ids: no such file",
		".@a.ids": `"a" is both in`, "c/*.ann": "no such file",
	} {
		if _, err := Read(t.Context(), Options{}, path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: want %q, got: %v", path, want, err)
		}
	}
}

func TestAGzipFileThatIsCutShort(t *testing.T) {
	whole := packed(strings.Repeat("died\tB-Die\n", 1000))
	_, err := Read(t.Context(), Options{}, folder(t, "a.tsv.gz", whole[:len(whole)-9]))
	if err == nil || !strings.Contains(err.Error(), "cut short") {
		t.Errorf("got %v", err)
	}
}

func TestCorporaAsTheLDCLaysThemOut(t *testing.T) {
	apf := hard(t, "ace/NEWS_001.apf.xml")
	sgm := hard(t, "ace/NEWS_001.sgm")
	source := hard(t, "ere/post1.txt")
	for want, files := range map[string][]string{
		"A.0250": {"nw/adj/A.0250.apf.xml", "", "nw/fp1/A.0250.apf.xml", "", "nw/timex2norm/A.0250.apf.xml", apf,
			"nw/timex2norm/A.0250.sgm", sgm,
			"nw/timex2norm/A.0250.ag.xml", "<AGSet/>", "nw/timex2norm/A.0250.tab", ""},
		"post1_0-110": {"data/ere/df/post1_0-110.rich_ere.xml", hard(t, "ere/post1.rich_ere.xml"),
			"data/source/df/post1.mpdf.xml", source},
		"post1": {"data/gold/all.tbf", strings.NewReplacer("\t", " ", "\n",
			"\r\n").Replace(hard(t, "tbf/gold.tbf")), "data/source/post1.xml", source},
	} {
		docs, err := Read(t.Context(), Options{Labelled: true}, folder(t, files...))
		if err != nil || ids(docs) != want || len(docs[0].Triggers) < 3 {
			t.Fatalf("%s: got %v, %v", want, docs, err)
		}
		for _, words := range docs[0].Words {
			for _, s := range words {
				if word := string([]rune(docs[0].Text)[s.Start:s.End]); word == "amp" || word == "author" {
					t.Errorf("%s: the markup %q is a word", want, word)
				}
			}
		}
	}
}

func TestSkippedMismatchesAreReported(t *testing.T) {
	var said []string
	ctx := core.WithListener(t.Context(), func(notice string) { said = append(said, notice) })
	docs, err := Read(ctx, Options{SkipMismatches: true},
		folder(t, "a.txt", "men died", "a.a2", "T1\tDie 0 3\tdied\nT2\tDie 4 8\tdied\nE1\tDie:T1\nE2\tDie:T2"))
	if err != nil || len(selected(docs)) != 1 || len(said) != 1 ||
		!strings.Contains(said[0], `a.a2:1: the offsets select "men"`) {
		t.Errorf("got %v, %v; said %q", docs, err, said)
	}
}

func TestTextsInTables(t *testing.T) {
	want := []core.Document{{ID: "7", Text: "He said \"no\",\nand left.", Unlabelled: true,
		Columns: []string{"url"}, Extra: map[string]json.RawMessage{"url": json.RawMessage(`"x"`)}}}
	for name, text := range map[string]string{
		"plain.csv": "id,text,url\n7,\"He said \"\"no\"\",\nand left.\",x\n",
		"EXCEL.CSV": "\ufeffsep=;\r\nMy export;;\r\nID;Text;url\r\n;;\r\n7;\"He said \"\"no\"\",\r\nand left.\";x\r\n",
		"tabs.tsv":  "url\tid\ttext\nx\t7\t\"He said \"\"no\"\",\nand left.\"\n",
	} {
		if diff := cmp.Diff(want, read(t, folder(t, name, text))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
	docs, err := Read(t.Context(), Options{Column: "body"}, folder(t, "a.csv", "text,body\nx,y\n"))
	if err != nil || docs[0].Text != "y" || string(docs[0].Extra["text_1"]) != `"x"` {
		t.Errorf("got %v, %v", docs, err)
	}
	_, err = Read(t.Context(), Options{}, folder(t, "a.csv", "text\nfine\nYes, he died.\n"))
	if err == nil || !strings.Contains(err.Error(), "a.csv:3: the row has 2 cells") {
		t.Errorf("got %v", err)
	}
}

func TestCoNLLUKeepsItsSpacing(t *testing.T) {
	var text strings.Builder
	for _, word := range []string{"1-2 Don't _", "1 Do _", "2 n't _", "3-4 du _", "3 de _", "4 le _", "4.1 go _",
		"5 go SpaceAfter=No", "6 ! _"} {
		f := strings.Fields(word)
		fmt.Fprintf(&text, "%s\t%s\t_\t_\t_\t_\t_\t_\t_\t%s\n", f[0], f[1], f[2])
	}
	d := read(t, folder(t, "a.conllu", "# newdoc id = d1\n"+text.String()))[0]
	if d.ID != "d1" || d.Text != "Don't de le go!" || len(d.Words[0]) != 6 {
		t.Errorf("got %+v", d)
	}
}

// A document must come out before the input has ended, or memory would grow with it.
func TestFilesOfManyDocumentsAreStreamed(t *testing.T) {
	for head, next := range map[string]string{
		"": `{"text": "a"}` + "\n", "[\n": `{"text": "a"},` + "\n", "id,text\n": "1,a\n",
		"\n": "-DOCSTART-\tO\n\na\tO\nb\tEVENT\n",
	} {
		endless := &repeater{text: next}
		for _, err := range Documents(t.Context(), Options{Stdin: io.MultiReader(strings.NewReader(head), endless)},
			Stdin) {
			if err != nil || endless.times > 1000 {
				t.Errorf("%q: %v after %d records", next, err, endless.times)
			}
			break
		}
	}
}

type repeater struct {
	text  string
	times int
}

func (r *repeater) Read(p []byte) (int, error) {
	if r.times++; r.times > 2000 {
		return 0, io.ErrNoProgress
	}
	return copy(p, r.text), nil
}

func ExampleFormat() {
	// Each line is a document, with its one trigger between asterisks.
	starred := &Format{Name: "starred", Extensions: []string{".star"}, Read: func(in *Source) error {
		return in.Lines(func(number int, line string) error {
			parts := strings.Split(line, "*")
			if len(parts) != 3 {
				return core.Faultf(in.Path, number, "want two asterisks")
			}
			start := len([]rune(parts[0]))
			trigger := core.Trigger{Start: start, End: start + len([]rune(parts[1])), Type: "EVENT"}
			return in.Emit(core.Document{ID: fmt.Sprint(number), Text: strings.Join(parts, ""),
				Triggers: []core.Trigger{trigger}})
		})
	}}
	options := Options{Formats: []*Format{starred}, Format: "starred", Stdin: strings.NewReader("Two men *died*.")}
	docs, err := Read(context.Background(), options, Stdin)
	fmt.Println(docs[0].Triggers[0].Text, err)
	// Output: died <nil>
}
