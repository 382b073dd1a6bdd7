//go:build corpora

package corpus_test

import (
	"slices"
	"testing"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/core/inspect"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/internal/peer"
)

func TestPublicCorporaGiveTheirCounts(t *testing.T) {
	type counts struct{ documents, triggers int }
	for name, splits := range map[string][3]counts{
		"tempeval3": {{231, 10250}, {25, 879}, {20, 746}},
		"litbank":   {{60, 4989}, {10, 696}, {30, 2164}},
		"mlee":      {{131, 2767}, {44, 931}, {87, 1855}},
		"phee":      {{2898, 2991}, {961, 998}, {968, 1006}},
	} {
		for i, split := range []string{"train", "dev", "test"} {
			var got counts
			for _, d := range peer.Split(t, name, split) {
				got = counts{got.documents + 1, got.triggers + len(d.Triggers)}
			}
			if got != splits[i] {
				t.Errorf("%s/%s: %+v, want %+v", name, split, got, splits[i])
			}
		}
	}
}

func TestFormatSamplesGiveTheirCounts(t *testing.T) {
	type counts struct{ documents, sentences, words, triggers, types int }
	for name, want := range map[string]counts{
		"geneva": {9, 60, 1751, 121, 52}, "m2e2": {7, 150, 4233, 28, 6}, "wikievents": {5, 152, 4951, 102, 27},
		"litbank-brat": {2, 262, 4099, 227, 1}, "conllu": {13, 200, 4007, 0, 0},
	} {
		splits, err := inspect.Read(t.Context(), corpus.Options{}, peer.Path(t, "..", "formats", name))
		if err != nil {
			t.Fatal(err)
		}
		s := inspect.Inspect(splits...).Splits[0]
		if got := (counts{s.Documents, s.Sentences, s.Words, s.Triggers, len(s.Types)}); got != want {
			t.Errorf("%s: %+v, want %+v", name, got, want)
		}
	}
}

func TestLitBanksTwoFormatsAgree(t *testing.T) {
	brat, err := corpus.Read(t.Context(), corpus.Options{}, peer.Path(t, "..", "formats", "litbank-brat"))
	if err != nil {
		t.Fatal(err)
	}
	isOther := func(d core.Document) bool { return d.ID != brat[0].ID && d.ID != brat[1].ID }
	gold := slices.DeleteFunc(peer.Split(t, "litbank", "dev"), isOther)
	aligned, err := score.Align(t.Context(), gold, brat)
	if err != nil {
		t.Fatal(err)
	}
	got := score.Documents(gold, aligned).Classification
	if got != (score.Counts{Gold: 227, Predicted: 227, Correct: 227}) {
		t.Errorf("got %+v", got)
	}
}

func TestFurtherCorporaGiveTheirCounts(t *testing.T) {
	type counts struct{ documents, sentences, triggers, types int }
	for name, want := range map[string]counts{
		"geneva/train.json.gz":               {96, 1963, 4057, 115},
		"geneva/dev.json.gz":                 {87, 783, 1442, 115},
		"geneva/test.json.gz":                {91, 933, 1893, 115},
		"propbank-ewt/train.joined.jsonl.gz": {539, 12515, 40391, 3104},
		"propbank-ewt/dev.joined.jsonl.gz":   {296, 1940, 4913, 1066},
		"propbank-ewt/test.joined.jsonl.gz":  {308, 2058, 4795, 1025},
		"fewfc/train_base.json.gz":           {2732, 2732, 4009, 5},
		"fewfc/test_base.json.gz":            {1821, 1821, 2728, 5},
		"fewfc/train_trans.json.gz":          {820, 820, 844, 5},
		"fewfc/test_trans.json.gz":           {3609, 3609, 3764, 5},
		"m2e2/text_only_event.json.gz":       {224, 6013, 1105, 8},
	} {
		docs, err := corpus.Read(t.Context(), corpus.Options{Labelled: true}, peer.Path(t, name))
		got := counts{documents: len(docs), types: len(core.TypesOf(docs))}
		for _, d := range docs {
			got.sentences += len(segment.Words(d))
			got.triggers += len(d.Triggers)
		}
		if got != want || err != nil {
			t.Errorf("%s: %+v and %v, want %+v", name, got, err, want)
		}
	}
}

func TestPublicCorporaGiveTheirCountsOfArguments(t *testing.T) {
	type counts struct{ arguments, roles int }
	for name, want := range map[string]counts{
		"mlee/train":                         {4248, 9},
		"mlee/dev":                           {1579, 8},
		"mlee/test":                          {2772, 8},
		"phee/train.json":                    {15320, 16},
		"phee/dev.json":                      {5220, 16},
		"phee/test.json":                     {5220, 16},
		"geneva/train.json.gz":               {6600, 206},
		"geneva/dev.json.gz":                 {2383, 179},
		"geneva/test.json.gz":                {3109, 196},
		"propbank-ewt/train.joined.jsonl.gz": {79024, 27},
		"propbank-ewt/dev.joined.jsonl.gz":   {9253, 25},
		"propbank-ewt/test.joined.jsonl.gz":  {9108, 26},
		"fewfc/train_base.json.gz":           {15607, 15},
		"fewfc/test_base.json.gz":            {10331, 15},
		"fewfc/train_trans.json.gz":          {2564, 13},
		"fewfc/test_trans.json.gz":           {11785, 13},
		"m2e2/text_only_event.json.gz":       {1659, 15},
	} {
		docs, err := corpus.Read(t.Context(), corpus.Options{NeedsArguments: true}, peer.Path(t, name))
		got := counts{roles: len(core.SchemaOf(docs).RoleNames())}
		for _, d := range docs {
			got.arguments += d.Merged.Arguments
			for _, trigger := range d.Triggers {
				got.arguments += len(trigger.Arguments)
			}
		}
		if got != want || err != nil {
			t.Errorf("%s: %+v and %v, want %+v", name, got, err, want)
		}
	}
}
