package corpus

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/evoke-nlp/evoke/core"
)

// folder writes files, given as a name and then its text, into a new folder.
func folder(t *testing.T, files ...string) string {
	t.Helper()
	dir := t.TempDir()
	for ; len(files) > 0; files = files[2:] {
		path := filepath.Join(dir, files[0])
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777),
			os.WriteFile(path, []byte(files[1]), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func read(t *testing.T, paths ...string) []core.Document {
	t.Helper()
	docs, err := Read(t.Context(), Options{}, paths...)
	if err != nil {
		t.Fatal(err)
	}
	return docs
}

// selected returns the text that each trigger's offsets select, and its type.
func selected(docs []core.Document) [][2]string {
	pairs := [][2]string{}
	for _, d := range docs {
		for _, t := range d.Triggers {
			pairs = append(pairs, [2]string{string([]rune(d.Text)[t.Start:t.End]), t.Type})
		}
	}
	return pairs
}

func hardInputs(t *testing.T) (expected map[string][][2]string) {
	data, err := os.ReadFile("testdata/hard/expected.json")
	if err == nil {
		err = json.Unmarshal(data, &expected)
	}
	if err != nil {
		t.Fatal(err)
	}
	return expected
}

func TestHardInputs(t *testing.T) {
	for name, want := range hardInputs(t) {
		if diff := cmp.Diff(want, selected(read(t, filepath.Join("testdata/hard", name)))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const rows = "Two\tO\nmen\tO\ndied\tB-Die\n\nYes\tO\n"
	const line = `{"text": "Two men died.", "triggers": [{"start": 8, "end": 12, "type": "Die"}]}` + "\n"
	const xml = "<?xml version=\"1.0\"?>\n<TimeML><TEXT>Two men\n<EVENT class=\"Die\">died</EVENT></TEXT></TimeML>\n"
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for name, files := range map[string][]string{
		"columns, CRLF and a mark": {"a.tsv", "\ufeff" + crlf(rows)},
		"columns, spaces":          {"A.CONLL", strings.ReplaceAll(rows, "\t", "  ")},
		"columns, a header":        {"a.tsv", "Token\tLabel\n\n\n" + rows},
		"columns, as .txt":         {"a.txt", rows},
		"columns, commas":          {"a.csv", "word,label\nTwo,O\n\",\",O\ndied,B-Die\n,\nYes,O\n"},
		"columns, BILOU":           {"a.conll", "Two O\ndied U-Die\n"},
		"columns, label first":     {"a.tsv", "Tag\tWord\nO\tTwo\nO\tmen\nB-Die\tdied\n"},
		"columns, with remarks":    {"a.tsv", "Two\tO\tok\nmen\tO\tok\ndied\tDie\tok\n"},
		"jsonl, from a data frame": {"a.jsonl", strings.Replace(line, "8", "8.0", 1)},
		"columns, numbered":        {"a.conll", "# id = 1\n1 Two CD O\n2 died VBD B-Die\n"},
		"jsonl, as an array":       {"a.json", "[\n  " + strings.ReplaceAll(line, ", ", ",\n") + "]"},
		"jsonl":                    {"a.JSON", "\ufeff\n" + crlf(line+"\n")},
		"TimeML":                   {"deep/er/a.TML", "\ufeff" + crlf(xml)},
		"brat": {"a.TXT", "\ufeffTwo men died.", "a.ANN",
			"\ufeffT1 Die 8 12 died\r\n\r\nE1 Die:T1\r\n"},
		"beside other files": {"a.tsv", rows, "README.txt", "Read me.", "plot.png", "\x89PNG", "._a.tsv", "\x00"},
	} {
		if diff := cmp.Diff([][2]string{{"died", "Die"}}, selected(read(t, folder(t, files...)))); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestEmptyInputHasNoTriggers(t *testing.T) {
	docs := read(t, folder(t, "a.txt", "", "b.txt", "  \n", "c.tsv", "", "d.jsonl", `{"text": ""}`, "e.tml", ""))
	if len(docs) != 3 || len(selected(docs)) != 0 {
		t.Errorf("got %+v", docs)
	}
}

func TestFaultsNameThePlaceAndTheCause(t *testing.T) {
	for want, files := range map[string][]string{
		"a.tsv:2: the line has 1 column(s), but": {"a.tsv", "a\tO\nb\n"},
		"a.tsv:2: the line has 3 column(s)":      {"a.tsv", "a\tO\nb\tNN\tO\n"},
		`a.tsv:2: the label "Die" has no prefix`: {"a.tsv", "a\tB-Die\nb\tDie\n"},
		"a.tsv:2: this is not UTF-8":             {"a.tsv", "a\tO\ncaf\xe9\tO\n"},
		"a.jsonl:3: want one whole JSON object": {"a.jsonl",
			"{\"text\": \"a\", \"triggers\": []}\n\n{\"text\": \"cut"},
		`a.jsonl:1: the record has no "text"`: {"a.jsonl", `{"body": "a"}`},
		`a.jsonl:1: the offsets select "é`: {"a.jsonl",
			`{"text": "é died", "triggers": [{"start": 0, "end": 3, "text": "died", "type": "D"}]}`},
		`a.ann:1: the offsets select "men", not`:           {"a.txt", "men died", "a.ann", "T1\tDie 0 3\tdied\n"},
		"a.ann: these annotations need the text":           {"a.ann", "T1\tDie 0 3\tdied\n"},
		"a.tml:2: this is not well-formed XML":             {"a.tml", "<TimeML>\n<TEXT></TimeML>"},
		"nested more than 1000 deep":                       {"a.tml", "<TimeML>" + strings.Repeat("<a>", 2000)},
		"a.txt: this is raw text with no labels":           {"a.txt", "Two men died."},
		`a.jsonl:1: the record has no "triggers", so`:      {"a.jsonl", `{"text": "a", "url": "b"}`},
		"it has no file that Evoke reads":                  {"a.pdf", ""},
		"a.json:1: a \"T\" trigger runs from token 1 to 1": {"a.json", `{"sentence": ["a"], "event": [[[1, 1, "T"]]]}`},
		"this one is nested more than":                     {"a.json", `{"a": ` + strings.Repeat("[", 2000)},
		"a.json: this could be duee or textee": {"a.json",
			`{"text": "a", "event_list": [], "tokens": ["a"], "event_mentions": []}`},
		`a.json:3: tokens 0 to 1 are "men died", not the trigger's text "died"`: {"a.json",
			"[\n{\"words\": [], \"golden-event-mentions\": []},\n{\"words\": [\"men\", \"died\"],\n" +
				`"golden-event-mentions": [{"event_type": "D", "trigger": {"start": 0, "end": 2, "text": "died"}}]}]`},
		"or one array of them: the array is cut short": {"a.json", "[\n{\"text\": \"a\", \"triggers\": []},"},
		`a.apf.xml:2: the offsets select "ied"`: {"a.sgm", "<DOC>died</DOC>", "a.apf.xml",
			"<source_file><event TYPE='Life'><event_mention>\n" +
				"<anchor><charseq START='1' END='3'>died</charseq></anchor></event_mention></event></source_file>"},
		"a.tbf:1: this document has no #EndOfDocument": {"a.tbf", "#BeginOfDocument b\n"},
		"a.tbf:2: want a system, a document": {"a.tbf",
			"#BeginOfDocument b\nsys\tb\tE1\tt1,t2\tdied\tDie\tActual\n"},
		`a.csv:1: no column is headed "text"`:            {"a.csv", "id,body\n1,Two men died.\n"},
		"a.csv: this is a table of texts with no labels": {"a.csv", "id,text\n1,Two men died.\n"},
		"a.conllu: this is CoNLL-U with no labels":       {"a.conllu", ""},
		"a.tsv: this is a list of words with no labels":  {"a.tsv", "Two\nmen\n\nYes\n"},
		`such as --column body`:                          {"a.tsv", "id\tbody\n1\tTwo men died.\n"},
		"a.jsonl.gz: this is not a gzip file":            {"a.jsonl.gz", "{}"},
		"a.xml:1: the root element is <Body>":            {"a.xml", "<Body/>"},
	} {
		_, err := Read(t.Context(), Options{Labelled: true}, folder(t, files...))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got: %v", want, err)
		}
	}
}

func TestAMissingFileIsNamedBeforeAnyIsRead(t *testing.T) {
	dir := folder(t, "train.tsv", "a\tO\n")
	for _, err := range Documents(t.Context(), Options{}, dir, filepath.Join(dir, "trian.tsv")) {
		if err == nil || !strings.Contains(err.Error(),
			`trian.tsv: no such file or folder; did you mean "train.tsv"?`) {
			t.Fatalf("got %v", err)
		}
		return
	}
	t.Error("nothing came")
}
