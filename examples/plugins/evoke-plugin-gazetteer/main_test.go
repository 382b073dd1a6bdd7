package main

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/conformance"
)

func TestConformance(t *testing.T) { conformance.Test(t, plugin, map[string]any{"list": "news.txt"}) }

func TestPhrases(t *testing.T) {
	x := &gazetteer{List: "news.txt"}
	if err := x.Fit(t.Context(), core.Setting{}, nil); err != nil {
		t.Fatal(err)
	}
	got, err := sdk.FeaturesOf(t.Context(), x, segment.Sentences(core.Document{Text: "opened Opened fire"})[0])
	want := []map[string]float32{{}, {"begins=Attack": 1}, {"continues=Attack": 1}}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Error(diff, err)
	}
}
