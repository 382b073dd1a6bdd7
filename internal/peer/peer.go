// Package peer gives the tests behind build tags what lies outside the repository:
// the Python programs of bench, and the public corpora.
package peer

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/corpus"
)

// Run runs a program of bench with the Python that EVOKE_PYTHON names. It writes in
// to the program as JSON and, unless out is nil, reads its answer into out.
func Run(t *testing.T, in, out any, program string, args ...string) {
	t.Helper()
	_, here, _, _ := runtime.Caller(0)
	input, err := json.Marshal(in)
	if err != nil {
		t.Fatal(err)
	}
	var stderr bytes.Buffer
	script := filepath.Join(filepath.Dir(here), "..", "..", "bench", program)
	cmd := exec.CommandContext(t.Context(), Python(), append([]string{script}, args...)...)
	cmd.Stdin = bytes.NewReader(input)
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err == nil && out != nil {
		err = json.Unmarshal(output, out)
	}
	if err != nil {
		t.Fatalf("%s: %v; EVOKE_PYTHON must name a Python with bench/requirements.txt installed\n%s",
			program, err, &stderr)
	}
}

// Python returns the interpreter that EVOKE_PYTHON names.
func Python() string { return cmp.Or(os.Getenv("EVOKE_PYTHON"), "python3") }

// Encoders names a published checkpoint for each family and kind of tokenizer that has been run.
var Encoders = []string{
	"sentence-transformers/all-MiniLM-L6-v2",
	"sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
	"google-bert/bert-base-cased",
	"distilbert/distilbert-base-uncased",
	"FacebookAI/roberta-base",
	"FacebookAI/xlm-roberta-base",
	"answerdotai/ModernBERT-base",
}

// Corpora names the public corpora.
var Corpora = []string{"tempeval3", "litbank", "mlee", "phee"}

// Path returns a path within the folder that EVOKE_CORPORA names.
func Path(t *testing.T, names ...string) string {
	t.Helper()
	root := os.Getenv("EVOKE_CORPORA")
	if root == "" {
		t.Fatal("EVOKE_CORPORA must name the folder of the corpora; see docs/development.md")
	}
	return filepath.Join(root, filepath.Join(names...))
}

// Split reads "train", "dev" or "test" of a corpus.
func Split(t *testing.T, name, split string) []core.Document {
	t.Helper()
	if name == "phee" {
		split += ".json"
	}
	docs, err := corpus.Read(t.Context(), corpus.Options{Labelled: true}, Path(t, name, split))
	if err != nil {
		t.Fatal(err)
	}
	return docs
}
