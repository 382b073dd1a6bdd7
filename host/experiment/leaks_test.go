package experiment

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestSplitsThatAreMostlySharedAreRefused(t *testing.T) {
	const memorize = "[[pipeline]]\nname = 'memorize'\n"
	for text, want := range map[string]string{
		"[[corpus]]\nname = 'c'\ntrain = '*.jsonl'\ntest = 'test.jsonl'\n" + memorize: "most of test is also in train",
		news + "dev = 'train.jsonl'\n" + memorize:                                     "most of dev is also in train",
		news + "dev = 'test.jsonl'\n" + memorize:                                      "leave test out",
		news + memorize + "set.training.extra_corpus = 'test.jsonl'":                  "also in extra_corpus",
		news + "group_by = 'source'\n" + memorize:                                     "it needs folds",
	} {
		if _, err := load(t, folder(t), text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got: %v", want, err)
		}
	}
}

func TestNearDuplicatesAndGroupsShareAFold(t *testing.T) {
	dir := t.TempDir()
	var records strings.Builder
	for i := range 48 { // twelve sources of two stories, each printed twice
		story := i / 2
		text := fmt.Sprintf("Fire %s broke out. %s", digest(story), strings.Repeat("Reprint.", i%2))
		fmt.Fprintf(&records, `{"text": %q, "story": %d, "source": %d, `, text, story, story/2)
		records.WriteString(`"triggers": [{"start": 0, "end": 4, "type": "Fire"}]}` + "\n")
	}
	check(t, os.WriteFile(filepath.Join(dir, "all.jsonl"), []byte(records.String()), 0o666))
	for field, key := range map[string]string{"story": "", "source": "group_by = 'source'"} {
		plan, err := load(t, dir,
			"pipeline = [{name = 'memorize'}]\n[[corpus]]\nname = 'c'\ntrain = 'all.jsonl'\nfolds = 4\n"+key)
		check(t, err)
		foldOf := map[string]int{}
		for fold, split := range plan.Datasets[0].Splits {
			for _, d := range split.Test {
				value := string(d.Extra[field])
				if other, seen := foldOf[value]; seen && other != fold {
					t.Errorf("%s %s is in folds %d and %d", field, value, other, fold)
				}
				foldOf[value] = fold
			}
			if len(split.Test) != 12 {
				t.Errorf("by %s, fold %d has %d documents", field, fold, len(split.Test))
			}
		}
	}
}
