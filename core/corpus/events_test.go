package corpus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/core"
)

// spelt returns each event as "died/Die Victim=Two men negated=true", by the text that the offsets select.
func spelt(docs []core.Document) string {
	var events []string
	for _, d := range docs {
		text := core.NewTextIndex(d.Text)
		for _, t := range d.Triggers {
			parts := []string{text.Slice(t.Start, t.End) + "/" + t.Type}
			for _, a := range t.Arguments {
				parts = append(parts, a.Role+"="+text.Slice(a.Start, a.End))
			}
			for name, value := range t.Attributes.Held() {
				parts = append(parts, name+"="+value)
			}
			events = append(events, strings.Join(parts, " "))
		}
	}
	return strings.Join(events, "; ")
}

const deaths = "Two men died in Lima."

func TestEveryReaderKeepsArgumentsAndAttributes(t *testing.T) {
	var expected map[string]string
	data, err := os.ReadFile("testdata/events/expected.json")
	if err := errors.Join(err, json.Unmarshal(data, &expected)); err != nil {
		t.Fatal(err)
	}
	for format, want := range expected {
		docs, err := Read(t.Context(), Options{NeedsArguments: true}, filepath.Join("testdata/events", format))
		if got := spelt(docs); got != want || err != nil {
			t.Errorf("%s gives %q and %v, not %q", format, got, err, want)
		}
	}
}

func listening(said *[]string) context.Context {
	return core.WithListener(context.Background(), func(notice string) { *said = append(*said, notice) })
}

func TestEventsThatShareATriggerAreCounted(t *testing.T) {
	var said []string
	docs, err := Read(listening(&said), Options{ReportDropped: true}, "testdata/events/brat")
	if err != nil || docs[0].Merged != (core.Merged{Events: 1, Arguments: 1}) {
		t.Fatalf("got %+v and %v", docs, err)
	}
	if !strings.Contains(strings.Join(said, "\n"), "events that share a trigger and a type, which become one: 1") {
		t.Errorf("said %q", said)
	}
}

func TestEveryWriterWritesOrCountsArgumentsAndAttributes(t *testing.T) {
	docs := read(t, "testdata/events/brat")
	for _, format := range WritableFormats() {
		if format == "maven" || format == "csv" {
			continue
		}
		path, said, err := write(t.TempDir(), format, docs)
		back, readErr := Read(t.Context(), Options{Texts: map[string]string{"a": deaths}, Predictions: true}, path)
		if err != nil || readErr != nil {
			t.Fatal(format, err, readErr)
		}
		for what, kept := range map[string]string{
			"arguments":  "Victim=Two Victim=men Site2=Lima",
			"attributes": "Negation=true",
		} {
			isCounted := strings.Contains(strings.Join(said, "\n"), "cannot hold "+what)
			if strings.Contains(spelt(back), kept) == isCounted {
				t.Errorf("the %s in %s: read back %q, and said %q", what, format, spelt(back), said)
			}
		}
		if (format == "jsonl" || format == "brat") && spelt(back) != spelt(docs) {
			t.Errorf("%s gives %q", format, spelt(back))
		}
	}
}

func TestATableHasAColumnForEachRoleAndAttributeOfAnyDocument(t *testing.T) {
	docs := read(t, folder(t, "a.jsonl", `
{"id": "a", "text": "He died", "type": "x", "triggers": [{"start": 3, "end": 7, "type": "Die"}]}
{"id": "b", "text": "=1 or 2 died", "triggers": [{"start": 8, "end": 12, "type": "Die", `+
		`"attributes": {"negated": true}, `+
		`"arguments": [{"start": 0, "end": 2, "role": "Text"}, {"start": 6, "end": 7, "role": "Text"}]}]}`))
	path, _, err := write(t.TempDir(), "csv", docs)
	got, _ := os.ReadFile(path)
	const want = "id,start,end,text,type,score,sentence,role_Text,negated,input_type\n" +
		"a,3,7,died,Die,,He died,,,x\n" +
		"b,8,12,died,Die,,'=1 or 2 died,'=1; 2,true,\n"
	if string(got) != want || err != nil {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestAnArgumentThatCannotBeReadIsAnErrorIfArgumentsAreNeeded(t *testing.T) {
	dir := folder(t, "a.txt", deaths, "a.a2", "T3\tDie 8 12\tdied\nE1\tDie:T3 Victim:T1 Place:T2\n")
	_, err := Read(t.Context(), Options{NeedsArguments: true}, dir)
	if err == nil || !strings.Contains(err.Error(), `a.a2:2: the argument "T1" is on no T or E line`) {
		t.Errorf("got %v", err)
	}
	var said []string
	docs, err := Read(listening(&said), Options{}, dir)
	if spelt(docs) != "died/Die" || err != nil || !strings.HasSuffix(said[0], "left out (2 in all)") {
		t.Errorf("got %q and %v, and said %q", spelt(docs), err, said)
	}
}

func TestFaultsInEvokesOwnArgumentsNameTheLine(t *testing.T) {
	for fields, want := range map[string]string{
		`"arguments": [{"start": 0, "end": 3}]`:                             `argument 1 of trigger 1 needs a "role"`,
		`"arguments": ["men"]`:                                              "if the field is your own, rename it",
		`"arguments": [{"start": 0, "end": 99, "role": "Victim"}]`:          "select nothing",
		`"arguments": [{"start": 0, "end": 3, "text": "men", "role": "A"}]`: `select "Two", not "men"`,
		`"attributes": ["negated"]`:                                         `such as {"negated": true}`,
		`"attributes": {"negated": {}}`:                                     `such as {"negated": true}`,
	} {
		line := fmt.Sprintf(`{"text": %q, "triggers": [{"start": 8, "end": 12, "type": "Die", %s}]}`, deaths, fields)
		_, err := Read(t.Context(), Options{}, filepath.Join(folder(t, "a.jsonl", "\n"+line), "a.jsonl"))
		if err == nil || !strings.Contains(err.Error(), "a.jsonl:2:") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", fields, err)
		}
	}
}
