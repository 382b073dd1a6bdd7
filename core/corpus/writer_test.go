package corpus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus/internal/scan"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/internal/property"
)

var awkward = []string{
	"died", "O", "B-X", "é", "东", "🔥", "=1+1", "'", `"`, "#", "<b>", "&amp;", ",", ". A", " ", " ", " ", "\n", "\r\n",
	"\n\n", "\t", "\u00a0", "\ufeff", "\u2028", "text", "-",
}

func randomDocuments(t *rapid.T) []core.Document {
	docs := make([]core.Document, rapid.IntRange(1, 3).Draw(t, "documents"))
	for i := range docs {
		d := &docs[i]
		d.ID = fmt.Sprint("d", i, rapid.SampledFrom([]string{"", ".0047", "é", "=x"}).Draw(t, "id"))
		d.Text = strings.Join(rapid.SliceOfN(rapid.SampledFrom(awkward), 0, 20).Draw(t, "text"), "")
		words := slices.Concat(segment.Words(*d)...)
		for range min(len(words), rapid.IntRange(0, 4).Draw(t, "triggers")) {
			first := rapid.IntRange(0, len(words)-1).Draw(t, "first")
			last := words[min(len(words)-1, first+rapid.IntRange(0, 2).Draw(t, "more"))]
			d.Triggers = append(d.Triggers, core.Trigger{
				Start: words[first].Start, End: max(words[first].Start+1,
					last.End-rapid.SampledFrom([]int{0, 0, 0, 1}).Draw(t, "short")),
				Type: rapid.SampledFrom([]string{"Die", "I_STATE", "B-X", "Life:Be-Born", "=cmd", "O", `"é",`}).Draw(t,
					"type"),
			})
		}
		d.Tidy()
	}
	return docs
}

// write returns the path of what was written, and what the writer said.
func write(dir, format string, docs []core.Document) (path string, said []string, err error) {
	path = filepath.Join(dir, "out"+map[string]string{"jsonl": ".jsonl.gz", "columns": ".conll", "csv": ".csv",
		"tbf": ".tbf", "textee": ".json",
		"doccano": ".jsonl", "prodigy": ".jsonl", "label-studio": ".json", "huggingface": ".jsonl"}[format])
	w, err := NewWriter(format, path, nil)
	if err != nil {
		return "", nil, err
	}
	for _, d := range docs {
		err = errors.Join(err, w.Write(d))
	}
	ctx := core.WithListener(context.Background(), func(notice string) { said = append(said, notice) })
	err = errors.Join(err, w.Close(ctx))
	return path, said, err
}

func TestWritingThenReadingKeepsAllThatIsNotReportedLost(t *testing.T) {
	root := t.TempDir()
	for _, format := range WritableFormats() {
		if format == "maven" { // a submission holds no document
			continue
		}
		t.Run(format, func(t *testing.T) {
			property.Check(t, func(t *rapid.T) {
				docs, texts := randomDocuments(t), map[string]string{}
				for _, d := range docs {
					texts[d.ID] = d.Text
				}
				dir, _ := os.MkdirTemp(root, "")
				path, said, err := write(dir, format, docs)
				back, readErr := Read(t.Context(), Options{Texts: texts, Predictions: true}, path)
				if err != nil || readErr != nil {
					t.Fatal(err, readErr)
				}
				if format == "columns" || format == "textee" || format == "huggingface" {
					checkByWords(t, docs, back, said)
					return
				}
				for _, d := range docs {
					for i := range d.Triggers {
						if format == "tbf" {
							d.Triggers[i].Attributes = core.Attributes{"realis": "Actual"}
						}
					}
				}
				if format == "csv" {
					docs = slices.DeleteFunc(docs, func(d core.Document) bool { return len(d.Triggers) == 0 })
				}
				diff := cmp.Diff(docs, back, cmpopts.EquateEmpty(),
					cmpopts.IgnoreFields(core.Document{}, "Words", "Extra"))
				if diff != "" {
					t.Fatal(diff)
				}
			})
		})
	}
}

// checkByWords is for formats that hold only tokens: the words must be the same, and each
// trigger must come back or be counted as lost.
func checkByWords(t *rapid.T, docs, back []core.Document, said []string) {
	flat := func(docs []core.Document) (sentences [][]string, triggers []string) {
		for _, d := range docs {
			var words []core.Token
			for _, s := range segment.Sentences(d) {
				var texts []string
				for _, token := range s.Tokens {
					texts = append(texts, token.Text)
				}
				sentences = append(sentences, texts)
				words = append(words, s.Tokens...)
			}
			for _, x := range d.Triggers {
				first := slices.IndexFunc(words, func(w core.Token) bool { return w.Start == x.Start })
				last := slices.IndexFunc(words, func(w core.Token) bool { return w.End == x.End })
				triggers = append(triggers, fmt.Sprint(len(sentences), first, last, x.Type))
			}
		}
		return sentences, triggers
	}
	sentences, triggers := flat(docs)
	gotSentences, gotTriggers := flat(back)
	lost := 0
	for _, notice := range said {
		if strings.Contains(notice, "cannot hold triggers that") {
			lost, _ = strconv.Atoi(notice[strings.LastIndex(notice, " ")+1:])
		}
	}
	invented := slices.ContainsFunc(gotTriggers, func(x string) bool { return !slices.Contains(triggers, x) })
	if !cmp.Equal(sentences, gotSentences) || len(gotTriggers)+lost != len(triggers) || invented {
		t.Fatalf("%q with %q came back as %q with %q; said %q", sentences, triggers, gotSentences, gotTriggers, said)
	}
}

func TestJSONLKeepsEverything(t *testing.T) {
	for name := range hardInputs(t) {
		docs := read(t, filepath.Join("testdata/hard", name))
		docs[0].Extra = map[string]json.RawMessage{"source": []byte(`{"n":12345678901234567890}`)}
		path, said, err := write(t.TempDir(), "jsonl", docs)
		if diff := cmp.Diff(docs, read(t, path), cmpopts.EquateEmpty()); diff != "" || said != nil || err != nil {
			t.Errorf("%s: %s, %q, %v", name, diff, said, err)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	d := core.Document{ID: "../=x", Text: "=1+1", Triggers: []core.Trigger{{End: 4, Text: "=1+1", Type: "@a b",
		Score: 0.5}}}
	path, _, err := write(t.TempDir(), "csv", []core.Document{d})
	got, _ := os.ReadFile(path)
	if err != nil || string(got) != "id,start,end,text,type,score,sentence\n"+"../=x,0,4,'=1+1,'@a b,0.5,'=1+1\n" {
		t.Errorf("got %q, %v", got, err)
	}
	path, said, err := write(t.TempDir(), "brat", []core.Document{d, d})
	names := strings.Join(scan.NamesIn(path), " ")
	if err != nil || names != "_._=x-2.ann _._=x-2.txt _._=x.ann _._=x.txt" || len(said) != 3 {
		t.Errorf("got %s, %v; said %q", names, err, said)
	}
	if _, _, err := write(filepath.Dir(path), "brat", nil); err == nil {
		t.Error("it wrote into a folder that is not empty")
	}
}

func TestGivenWordsKeepTheirSpelling(t *testing.T) {
	docs := read(t, folder(t, "a.conll", "He\tO\nﬁred\tB-End\nＡ\tO\n"))
	for _, format := range []string{"columns", "textee", "huggingface"} {
		path, _, err := write(t.TempDir(), format, docs)
		if err != nil {
			t.Fatal(err)
		}
		if got := read(t, path)[0].Text; got != "He ﬁred Ａ" {
			t.Errorf("%s gives %q", format, got)
		}
	}
}
