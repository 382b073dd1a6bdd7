package inspect

import (
	"slices"
	"testing"

	"github.com/evoke-nlp/evoke/core"
)

func split(name, text string, triggers ...core.Trigger) Split {
	d := core.Document{ID: name, Text: text, Triggers: triggers}
	d.Tidy()
	return Split{name, []core.Document{d}}
}

func TestACaseWorkedByHand(t *testing.T) {
	r := Inspect(
		split("train", "He died. He fired. She fired. It rebounded.",
			core.Trigger{Start: 3, End: 7, Type: "Die"}, core.Trigger{Start: 3, End: 7, Type: "Harm"}, core.Trigger{Start: 12, End: 17, Type: "Attack"},
			core.Trigger{Start: 23, End: 32, Type: "Attack"}, core.Trigger{Start: 35, End: 42, Type: "Move"}),
		split("test", "HE DIED. She sued him.",
			core.Trigger{Start: 3, End: 7, Type: "Die"}, core.Trigger{Start: 9, End: 12, Type: "Die"}, core.Trigger{Start: 13, End: 17, Type: "Sue"}))
	train, test := r.Splits[0], r.Splits[1]
	if train.Sentences != 4 || train.Overlapping.Count != 1 || train.AcrossSentences.Count != 1 || train.PartOfWord.Examples[0].Text != "bounded" || train.Ceiling != 4./7 {
		t.Errorf("train: %+v", train)
	}
	if !slices.Equal(test.NewTypes, []string{"Sue"}) || test.NewTriggers.Count != 2 || test.NewWords.Count != 1 || train.NewTriggers.Count+train.NewWords.Count != 0 {
		t.Errorf("test: %+v", test)
	}
	if !slices.Equal(r.Shared, []Shared{{"test", "train", 1, "he died ."}}) || r.TypesPerWord != [4]int{4, 1, 0, 0} {
		t.Errorf("shared %v, types per word %v", r.Shared, r.TypesPerWord)
	}
}
