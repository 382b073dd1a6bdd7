package vectors

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func vectorsFrom(t *testing.T, text string) (Source, error) {
	path := filepath.Join(t.TempDir(), "v.txt")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return ReadFile(t.Context(), path, func(string) bool { return true })
}

func TestVectorFilesAsTheyCome(t *testing.T) {
	for name, text := range map[string]string{
		"GloVe":               "the 1 2\n. . . 5 6\ndied 0.5 -1e0\n",
		"word2vec":            "2 2\nthe 1 2 \ndied 0.5 -1 \n",
		"CRLF, tabs and mark": "\ufeffthe\t1\t2\r\n\r\ndied\t.5\t-1",
	} {
		s, err := vectorsFrom(t, text)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		got, found := LookUp(s, []string{"the", "never", "Died"})
		if found != 2 || !slices.Equal(got, []float32{1, 2, 0, 0, 0.5, -1}) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestBadVectorFiles(t *testing.T) {
	for text, want := range map[string]string{
		"a 1.0 2.0\nb 1.0\n":       "v.txt:2: the line has 1 numbers, not 2",
		"a 1.0 2.0\nb 1.0 2.0 3.0": "v.txt:2: the line has 3 numbers, not 2",
		"a 1.0 nan\n":              `v.txt:1: "nan" is not a number`,
		"3 2\na 1 2\n":             "ends after 1 vectors",
		"":                         "has no vectors",
	} {
		if _, err := vectorsFrom(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got: %v", want, err)
		}
	}
}
