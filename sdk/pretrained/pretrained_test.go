package pretrained

import (
	"encoding/json"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/sdk/torch"
)

// testdata/make.py writes the checkpoints of these tests.

func open(t *testing.T, dir string) *Checkpoint {
	t.Helper()
	c, err := Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func withTorch(t *testing.T, f func()) error {
	t.Helper()
	if _, err := torch.Load(t.Context()); err != nil {
		t.Fatal(err)
	}
	return torch.Do(f)
}

// weightBits returns the bits of some of a checkpoint's weights, from its first to its last.
func weightBits(t *testing.T, c *Checkpoint) (bits []uint32, err error) {
	names := []string{
		c.Config.WordEmbeddings(), "embeddings.position_embeddings.weight", "embeddings.LayerNorm.weight",
		"encoder.layer.0.attention.self.query.weight", "encoder.layer.0.output.dense.weight",
	}
	err = withTorch(t, func() {
		c.Weights(func(get Getter) {
			for _, name := range names {
				for _, value := range get(name).Floats() {
					bits = append(bits, math.Float32bits(value))
				}
			}
		})
	})
	return bits, err
}

// save returns a folder in which the checkpoint is saved.
func save(t *testing.T, c *Checkpoint) string {
	t.Helper()
	dir := t.TempDir()
	if err := withTorch(t, func() { c.Save(dir, 1, map[string]torch.Tensor{"x": torch.Zeros(1)}) }); err != nil {
		t.Fatal(err)
	}
	return dir
}

func copyOf(t *testing.T, name string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Join("testdata", name))); err != nil {
		t.Fatal(err)
	}
	return dir
}

func readJSON(t *testing.T, path string, into any) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err := errors.Join(err, json.Unmarshal(data, into)); err != nil {
		t.Fatal(err)
	}
}

func TestEveryFormOfTheWeightsGivesTheSameBits(t *testing.T) {
	want, err := weightBits(t, open(t, "testdata/cased"))
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"sharded", "half", "parameters", "legacy", "sharded-bin", "one-storage"} {
		if got, err := weightBits(t, open(t, "testdata/"+name)); !slices.Equal(got, want) {
			t.Errorf("%s has other weights: %v", name, err)
		}
	}
}

func TestDamagedWeightsAreNamed(t *testing.T) {
	for name, file := range map[string]string{
		"half":    pickleFile,
		"legacy":  pickleFile,
		"sharded": "model-00002-of-00002.safetensors",
	} {
		dir := copyOf(t, name)
		path := filepath.Join(dir, file)
		whole, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, size := range []int{len(whole) - 1, len(whole) / 4, 0} {
			if err := os.Truncate(path, int64(size)); err != nil {
				t.Fatal(err)
			}
			_, err := weightBits(t, open(t, dir))
			if err == nil || !strings.Contains(err.Error(), path+" is cut short") {
				t.Errorf("%s, at %d bytes: got %v", name, size, err)
			}
		}
		if err := os.Remove(path); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), file) {
			t.Errorf("%s, without %s: got %v", name, file, err)
		}
	}
}

func TestPiecesEqualStoredTransformers(t *testing.T) {
	var pieces map[string]map[string][]int
	readJSON(t, "testdata/pieces.json", &pieces)
	for _, name := range []string{"merges", "added", "added-uncased", "added-roberta", "added-list", "added-config"} {
		c := open(t, "testdata/"+name)
		saved, err := OpenSaved(save(t, c))
		if err != nil || len(pieces[name]) == 0 {
			t.Fatalf("%s has %d words: %v", name, len(pieces[name]), err)
		}
		for word, want := range pieces[name] {
			got, again := c.Tokenizer.Pieces(word), saved.Tokenizer.Pieces(word)
			if !slices.Equal(got, want) || !slices.Equal(again, want) {
				t.Errorf("%s: %q gives %v, and %v once saved; want %v", name, word, got, again, want)
			}
		}
	}
}

func wantSpellings(t *testing.T, c *Checkpoint, spellings map[string]string) {
	t.Helper()
	for word, want := range spellings {
		if got := strings.Join(c.Tokenizer.Spell(word), " "); got != want {
			t.Errorf("%q gives %q, want %q", word, got, want)
		}
	}
}

func TestOnlyOrdinaryAddedTokensAreMatched(t *testing.T) {
	wantSpellings(t, open(t, "testdata/added"), map[string]string{
		"COVID-19": "COVID-19", "IL2R": "IL2 R", "[MASK]": "[UNK] M ##A ##S ##K [UNK]", "\u00ad": "[UNK]",
	})
}

func TestWeightsTrainedWithoutMatchingAddedTokensKeepTheirPieces(t *testing.T) {
	c, err := OpenSaved("testdata/added")
	if err == nil {
		c, err = OpenSaved(save(t, c))
	}
	if err != nil {
		t.Fatal(err)
	}
	wantSpellings(t, c, map[string]string{"COVID-19": "C ##O ##V ##I ##D - 1 ##9", "IL2R": "IL2 ##R"})
}

func TestASavedTokenizerSaysThatItIsCased(t *testing.T) {
	var config map[string]any
	readJSON(t, filepath.Join(save(t, open(t, "testdata/cased")), "tokenizer_config.json"), &config)
	if config["do_lower_case"] != false {
		t.Errorf("got %v", config)
	}
}
