package corpus

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/internal/property"
)

const misreads = "testdata/misreads/"

func TestLabellingToolsExports(t *testing.T) {
	var expected map[string][][2]string
	data, err := os.ReadFile(misreads + "labelled/expected.json")
	if err != nil || json.Unmarshal(data, &expected) != nil || len(expected) == 0 {
		t.Fatal("cannot read the expected triggers", err)
	}
	const names = "O,B-Sink,I-Sink,B-Rescue,I-Rescue,B-Strike,I-Strike,B-Close,I-Close,B-Fine,I-Fine"
	for name, want := range expected {
		options := Options{Labelled: true}
		if name == "hf-integers.jsonl" || name == "hf-integers.conll" {
			options.Labels = strings.Split(names, ",")
		}
		docs, err := Read(t.Context(), options, misreads+"labelled/"+name)
		if diff := cmp.Diff(want, selected(docs)); err != nil || diff != "" {
			t.Errorf("%s: %v %s", name, err, diff)
		}
	}
}

func TestUntidyFilesGiveTheirDocumentsOrNameTheFlag(t *testing.T) {
	for _, c := range []struct {
		path    string
		options Options
		want    string // the ids and the number of sentences, or part of the error
	}{
		{"labelled/hf-integers.jsonl", Options{}, "--labels"},
		{"labelled/hf-integers.conll", Options{}, "--labels"},
		{"labelled/webanno.tsv", Options{}, "webanno: 7"},
		{"labelled/sentence-id.csv", Options{}, "sentence-id: 3"},
		{"labelled/spreadsheet-offsets.csv", Options{}, "0 1 2: 6"},
		{"labelled/label-studio.csv", Options{}, "1 2 3 4: 7"},
		{"tables/texts-other-heading.tsv", Options{}, "--column body"},
		{"tables/texts-sentence-label.tsv", Options{}, "--column sentence"},
		{"tables/texts-status-o.csv", Options{}, "1 2 3: 3"},
		{"tables/no-header.tsv", Options{Column: "2"}, "no-header-1 no-header-2 no-header-3: 3"},
		{"tables/excel-unicode-text.txt", Options{Column: "text"}, "1 2: 2"},
		{"tables/excel-1252.csv", Options{}, "--encoding windows-1252"},
		{"tables/excel-1252.csv", Options{Encoding: "windows-1252"}, "1 2: 2"},
		{"tables/quotes-merge-rows.tsv", Options{}, "1 2 3 4: 4"},
		{"tables/starts-with-quote.tsv", Options{}, "1 2: 2"},
		{"tables/articles.csv", Options{Column: "body", IDColumn: "article_id"}, "A-17: 1"},
		{"records/tokens-and-extras.jsonl", Options{ToTag: true}, "a: 1"},
		{"records/content-events.jsonl", Options{}, "a: 1"},
		{"records/empty-word-offsets.jsonl", Options{}, "empty-word-offsets-1: 2"},
		{"records/partial-word-offsets.jsonl", Options{}, `covers the text "died. He resigned."`},
		{"records/pandas-null.jsonl", Options{}, "1 2 3: 2"},
		{"records/content-field.json", Options{Column: "content"}, "content-field-1: 1"},
		{"tac/ace-header", Options{}, "NEWS_0001: 1"},
		{"tac/ere-excerpts/ere", Options{}, "thread_0-66 thread_67-123: 2"},
		{"tac/ere-twice", Options{}, "mill: 1"},
		{"tac/ere-singular", Options{}, "mill: 1"},
		{"same-name", Options{}, "2020/news 2021/news: 2"},
	} {
		docs, err := Read(t.Context(), c.options, misreads+c.path)
		sentences := 0
		for _, d := range docs {
			sentences += len(segment.Words(d))
		}
		got := fmt.Sprintf("%s: %d", ids(docs), sentences)
		if got != c.want && (err == nil || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s: got %q and %v, want %q", c.path, got, err, c.want)
		}
	}
}

func TestAnEmptyRowDoesNotEndASentenceThatHasAnID(t *testing.T) {
	docs := read(t, folder(t, "a.csv", "sentence_id,word,label\n1,He,O\n,,\n1,died,B-Die\n\n2,Oh,O\n"))
	if docs[0].Text != "He died\nOh" {
		t.Errorf("got %q", docs[0].Text)
	}
}

func TestADocumentIsReadOnce(t *testing.T) {
	dir := folder(t, "a.txt", "men died", "a.a2", "T1\tDie 4 8\tdied\nE1\tDie:T1", "a.json", `{"text": "men died"}`,
		"b.txt", "He left.", "b.json", `{"id": "b", "text": "He left."}`, "ontology.json", `{"Die": {"roles": 2}}`)
	if docs := read(t, dir); ids(docs) != "a b" || len(selected(docs)) != 1 {
		t.Errorf("got %+v", docs)
	}
}

func TestATableOfTextsGivesADocumentForEachRowOrARefusal(t *testing.T) {
	dir := t.TempDir()
	property.Check(t, func(t *rapid.T) {
		pick := func(from ...string) string { return rapid.SampledFrom(from).Draw(t, "choice") }
		heading := pick("text", "Text", "body", "sentence", "word")
		further := pick("label", "status", "tag", "type", "id", "start")
		separator := pick(",", ";", "\t", "|")
		textFirst := rapid.Bool().Draw(t, "text first")
		row := func(text, other string) string {
			if textFirst {
				return text + separator + other + "\n"
			}
			return other + separator + text + "\n"
		}
		table := row(heading, further)
		var want []string
		for range rapid.IntRange(1, 6).Draw(t, "rows") {
			want = append(want, pick("Two men died.", "He quit", "Plan B-x failed O", "两人死亡，三人受伤。"))
			table += row(want[len(want)-1], pick("O", "0", "1", "B-X", "pos", ""))
		}
		path := filepath.Join(dir, pick("t.csv", "t.tsv"))
		if err := os.WriteFile(path, []byte(table), 0o666); err != nil {
			t.Fatal(err)
		}
		column := pick("", heading)
		docs, err := Read(t.Context(), Options{Column: column}, path)
		var got []string
		for _, d := range docs {
			got = append(got, d.Text)
		}
		if mayRefuse := column == "" && !strings.EqualFold(heading, "text"); err != nil && mayRefuse {
			return
		}
		if !cmp.Equal(got, want) {
			t.Fatalf("%q gave %q, %v", table, got, err)
		}
	})
}

func TestProseIsNotTakenForColumns(t *testing.T) {
	for _, text := range []string{
		"The value of S-100beta in E-cadherin assays.\nIt has shown promise as a marker in advanced melanoma.\n",
		"B-cell counts fell sharply.\nB-cell counts rose again.\n",
		"A study of axin.\nThe two proteins form a complex in each type of cell.\n",
		"Every word was an event.\n\nShe left.\n\nHe stayed until the lamps were lit.\n",
		"They differ widely in their size, form, and cell type, as we show below in some detail.\nSee the table.\n",
		"Dear Sir,\n\nIf you can,\n\nYours truly,\n",
		"Sing, O muse\nof ships and of the open sea\n",
	} {
		if docs := read(t, folder(t, "a.txt", text)); len(docs) != 1 || docs[0].Text != text {
			t.Errorf("%q gives %+v", text, docs)
		}
	}
}
