package partition

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/property"
)

func ids(docs []core.Document) []string {
	var ids []string
	for _, d := range docs {
		ids = append(ids, d.ID)
	}
	slices.Sort(ids)
	return ids
}

func TestADivisionLosesNothingAndKeepsGroupsTogether(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		docs := make([]core.Document, rapid.IntRange(60, 120).Draw(t, "documents"))
		for i := range docs {
			d := core.Document{ID: fmt.Sprint(i), Text: fmt.Sprint("Story ", i)}
			d.Extra = map[string]json.RawMessage{"source": fmt.Append(nil, i/2)}
			if i%3 == 0 {
				d.Triggers = []core.Trigger{{End: 5, Type: fmt.Sprint(min(i, 15))}} // five types occur once
			}
			docs[i] = d
		}
		docs[59].Text = "STORY  20."
		options := Options{Dev: 0.1, Test: 0.2, GroupBy: "source", Seed: rapid.Uint64().Draw(t, "seed")}
		s, err := Divide(docs, options)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.Equal(ids(slices.Concat(s.Train, s.Dev, s.Test)), ids(docs)) {
			t.Fatal("documents are lost or repeated")
		}
		for _, split := range [][]core.Document{s.Train, s.Dev, s.Test} {
			has := func(id string) bool { return slices.Contains(ids(split), id) }
			if has("20") != has("59") || has("30") != has("31") || len(core.TypesOf(split)) == 0 {
				t.Fatalf("a group is parted, or there are no triggers: %v", ids(split))
			}
		}
		if off := len(s.Test) - len(docs)/5; off < -2 || off > 3 || len(core.TypesOf(s.Train)) != 6 {
			t.Fatalf(
				"test has %d of %d documents, and train the types %v",
				len(s.Test),
				len(docs),
				core.TypesOf(s.Train),
			)
		}
		slices.Reverse(docs)
		if again, err := Divide(docs, options); err != nil || !slices.Equal(ids(again.Test), ids(s.Test)) {
			t.Fatalf("the order of the documents matters: %v", err)
		}
	})
}

func TestSmallCorpora(t *testing.T) {
	docs := []core.Document{{Text: "a"}, {Text: "b"}, {Text: "c"}}
	s, err := Divide(docs, Options{Dev: 0.45, Test: 0.45})
	if err != nil || len(s.Train) != 1 || len(s.Dev) != 1 || len(s.Test) != 1 {
		t.Errorf("three documents: %v, %v", s, err)
	}
	if _, err := Divide(docs[:2], Options{Dev: 0.1, Test: 0.1}); !errors.Is(err, ErrTooFew) {
		t.Errorf("two documents: %v", err)
	}
}
