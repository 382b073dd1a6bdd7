package inspect

import (
	"slices"
	"testing"

	"github.com/evoke-nlp/evoke/core"
)

func split(name, text string, triggers ...core.Trigger) Split {
	d := core.Document{ID: name, Text: text, Triggers: triggers}
	d.Tidy()
	return Split{Name: name, Documents: []core.Document{d}}
}

func trigger(start, end int, name string) core.Trigger {
	return core.Trigger{Start: start, End: end, Type: name}
}

func TestACaseWorkedByHand(t *testing.T) {
	r := Inspect(
		split("train", "He died. He fired. She fired. It rebounded. The rain fell on the fields all day.",
			trigger(3, 7, "Die"), trigger(3, 7, "Harm"), trigger(12, 17, "Attack"),
			trigger(23, 32, "Attack"), trigger(35, 42, "Move")),
		split("test", "HE DIED. She sued him. THE RAIN fell on the fields all day! "+
			"Nobody else had a word to say of it.",
			trigger(3, 7, "Die"), trigger(9, 12, "Die"), trigger(13, 17, "Sue")))
	train, test := r.Splits[0], r.Splits[1]
	if train.Sentences != 5 || train.Overlapping.Count != 1 || train.AcrossSentences.Count != 1 ||
		train.PartOfWord.Examples[0].Text != "bounded" || train.Ceiling != 4./7 {
		t.Errorf("train: %+v", train)
	}
	if !slices.Equal(test.NewTypes, []string{"Sue"}) || test.NewTriggers.Count != 2 || test.NewWords.Count != 1 ||
		train.NewTriggers.Count+train.NewWords.Count != 0 {
		t.Errorf("test: %+v", test)
	}
	if len(r.Shared) != 1 || r.Shared[0].Sentences != 1 ||
		r.Shared[0].Longest != "THE RAIN fell on the fields all day!" {
		t.Errorf("shared: %v", r.Shared)
	}
	if r.TypesPerWord != [4]int{4, 1, 0, 0} {
		t.Errorf("types per word: %v", r.TypesPerWord)
	}
}
