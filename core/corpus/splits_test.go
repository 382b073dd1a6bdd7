package corpus_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/core/corpus"
)

func TestSplitsAreKnownByTheirNames(t *testing.T) {
	for files, want := range map[string]string{ // train | dev | test | others, or nothing for no root
		"train/a devel/b test/c":                       "train|devel|test|",
		"Training/a VALID/b Evaluation/c README.md":    "Training|VALID|Evaluation|",
		"train.json.gz dev.json.gz ontology.json":      "train.json.gz|dev.json.gz||ontology.json",
		"ud-train.conllu ud-train.txt ud-test.conllu":  "ud-train.conllu||ud-test.conllu|",
		"train_a.json train_b.json test_a.json":        "train_a.json train_b.json||test_a.json|",
		"train.json train_small.json val.json test.py": "train.json|val.json||test.py train_small.json",
		"eng.train eng.testa eng.testb":                "eng.train|eng.testa|eng.testb|",
		"trainset.csv DevData.csv train_dev.csv":       "trainset.csv|DevData.csv||train_dev.csv",
		"ge_train_data_rev1/a ge_test_data/b":          "ge_train_data_rev1||ge_test_data|",
		"data/train-0-of-1.parquet data/test.csv x.py": "data/train-0-of-1.parquet||data/test.csv|x.py",
		"en/train/a en/dev/a zh/train/a zh/dev/a":      "en/train zh/train|en/dev zh/dev||",

		"train/a more/b":              "",
		"train1.conll train2.conll":   "",
		"train.ids test.ids docs/a":   "",
		"restraint.json contest.json": "",
		"train-crash.txt train-crash.ann nuclear-test.txt nuclear-test.ann":   "",
		"train-crash.tsv bomb-test.tsv a.tsv b.tsv c.tsv d.tsv e.tsv ff.json": "",
	} {
		dir := t.TempDir()
		for _, name := range strings.Fields(files) {
			path := filepath.Join(dir, name)
			if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, nil, 0o666); err != nil {
				t.Fatal(err)
			}
		}
		var parts []string
		if root, ok := corpus.Splits(dir); ok {
			for _, role := range corpus.Roles() {
				parts = append(parts, strings.Join(root.Paths[role], " "))
			}
			parts = append(parts, strings.Join(root.Others, " "))
		}
		if got := strings.ReplaceAll(strings.Join(parts, "|"), dir+"/", ""); got != want {
			t.Errorf("%s: got %q, want %q", files, got, want)
		}
	}
}
