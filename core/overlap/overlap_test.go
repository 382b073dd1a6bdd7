package overlap_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/overlap"
	"github.com/evoke-nlp/evoke/internal/property"
)

const (
	fire = "A grain store burned in the north of the town on Monday, the fire service said. " +
		"Nobody was inside at the time, and the road beside it stayed open."
	reprint = "(Wire) A grain store burned in the north of the town on Monday night, the fire service said. " +
		"Nobody was inside at the time, and the road beside it stayed open."
	strike = "Dockers at the eastern port stopped work for a second day over pay."
	flood  = "The river rose by two metres overnight and closed both of the bridges."
	vote   = "Councillors voted to sell the old library to a firm from the capital."
)

func documents(texts ...string) []core.Document {
	var docs []core.Document
	for i, text := range texts {
		docs = append(docs, core.Document{ID: fmt.Sprint("d", i), Text: text})
	}
	return docs
}

func split(name string, texts ...string) overlap.Split {
	return overlap.Split{Name: name, Documents: documents(texts...)}
}

func TestWhatCountsAsShared(t *testing.T) {
	for _, c := range []struct {
		name, test, train string
		shared, exact     int
	}{
		{"a reprint", reprint, fire, 2, 1},
		{
			"other tokens",
			"They did n't re - open the cafe -LRB- on Monday -RRB- .",
			"THEY DIDN’T REOPEN the café (on Monday).", 1, 1,
		},
		{"other sentence ends", strings.ToLower(strings.ReplaceAll(fire, ".", "")), fire, 1, 0},
		{"spaced Chinese", "武装 分子 周二 袭击 了 车队 , 造成 两 人 死亡", "武装分子周二袭击了车队，造成两人死亡。", 1, 1},
		{"a stock sentence", "He declined to comment.", "He declined to comment.", 0, 0},
		{"a stock phrase", "Two sheds were lost to the flames, the fire service said.", fire, 0, 0},
	} {
		r, err := overlap.Check(split("test", c.test, strike, flood, strike), split("train", c.train, vote, vote, vote))
		if err != nil || r.Sentences.Shared != c.shared || r.Sentences.Exact != c.exact {
			t.Errorf("%s: %+v, %v", c.name, r, err)
		}
	}
}

func TestASplitThatIsMostlySharedIsRefused(t *testing.T) {
	for want, splits := range map[string][2]overlap.Split{
		"most of test is also in train": {split("test", reprint), split("train", fire, strike, flood, vote)},
		"most of dev is also in train": {
			split("dev", "Hens bolted.", "He died."), split("train", "He died. Hens bolted.", vote),
		},
		"most of the new text is also in": {split("dev", fire, strike, flood), split("the new text", strike)},
	} {
		_, err := overlap.Check(splits[0], splits[1])
		var refusal *overlap.Error
		if !errors.As(err, &refusal) || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if r, err := overlap.Check(split("dev"), split("train", "...")); err != nil || r.Found() {
		t.Errorf("with no text: %v, %v", r, err)
	}
}

func TestAResultIsToldAndStoredWithoutItsText(t *testing.T) {
	r := overlap.Measure(split("test", strike, reprint, flood), split("train", fire, vote))
	const want = "test shares 2 of its 4 sentences with train (52.6% of its text), counting 1 near-duplicate; " +
		"that is all or most of 1 of its 3 documents"
	if r.String() != want || r.Example != "d1" || !strings.HasPrefix(r.Longest, "(Wire) A grain") {
		t.Errorf("%s\n%#v", r, r)
	}
	stored, err := json.Marshal(r)
	var back overlap.Result
	if errors.Join(err, json.Unmarshal(stored, &back)) != nil || back.String() != want ||
		strings.Contains(string(stored), "grain") {
		t.Errorf("stored as %s", stored)
	}
}

func TestWithoutLeavesOutSharedDocuments(t *testing.T) {
	kept := overlap.Without(documents(reprint, strike, "he died"), documents(fire, "He died."))
	if len(kept) != 1 || kept[0].Text != strike {
		t.Errorf("kept %v", kept)
	}
}

func TestGroups(t *testing.T) {
	const footer = " Sign up to get our newsletter every day."
	long := func(text string) string { return strings.Repeat(text+" ", 3) + footer }
	docs := documents(fire, strike, "Yes.", reprint, "yes", long(flood), long(vote), footer)
	if got := fmt.Sprint(overlap.Groups(docs)); got != "[[0 3] [1] [2 4] [5 7] [6]]" {
		t.Errorf("groups %s", got)
	}

	docs = documents(fire, strike, reprint, flood, vote)
	for i, source := range []string{`"a"`, `7`, `"b"`, `"7"`, `"b"`} {
		docs[i].Extra = map[string]json.RawMessage{"meta": json.RawMessage(`{"source":` + source + `}`)}
	}
	if groups, err := overlap.GroupsBy(docs, "meta.source"); err != nil || fmt.Sprint(groups) != "[[0 2 4] [1 3]]" {
		t.Errorf("by a field: %v, %v", groups, err)
	}
	if _, err := overlap.GroupsBy(docs, "mta"); err == nil || !strings.Contains(err.Error(), `did you mean "meta"`) {
		t.Errorf("by a missing field: %v", err)
	}
}

func TestACopyWithAWordChangedIsFoundAmongUnrelatedTexts(t *testing.T) {
	property.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		word := func() string { return fmt.Sprintf("w%04d", random.IntN(500)) }
		texts := make([]string, 30)
		for i := range texts {
			for range 20 {
				texts[i] += word() + " "
			}
		}
		original := random.IntN(len(texts))
		words := strings.Fields(texts[original])
		words[random.IntN(len(words))] = "changed"
		groups := overlap.Groups(documents(append(texts, strings.Join(words, "  "))...))
		if len(groups) != len(texts) || !slices.Equal(groups[original], []int{original, len(texts)}) {
			t.Fatalf("the copy is of %d, but the groups are %v", original, groups)
		}
	})
}
