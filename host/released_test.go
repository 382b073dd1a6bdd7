package host

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/evoke-nlp/evoke/core/corpus"
	"github.com/evoke-nlp/evoke/host/internal/store"
	"github.com/evoke-nlp/evoke/host/internal/trainer"
)

// The folders of testdata/released are models that earlier releases saved, by format. Beside
// each is what that release predicted with it. Add to them, but never make them again.
func TestTheModelsOfEarlierReleases(t *testing.T) {
	outputs := must(filepath.Glob("testdata/released/*/*.jsonl"))(t)
	if len(outputs) < 5 {
		t.Fatalf("found only %v", outputs)
	}
	for _, output := range outputs {
		dir := strings.TrimSuffix(output, ".jsonl")
		want := must(corpus.Read(t.Context(), corpus.Options{}, output))(t)
		got := must(load(t, inProcess(), dir).Tag(t.Context(), want...))(t)
		if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-3)); diff != "" || trainer.CountTriggers(want) == 0 {
			t.Errorf("%s: %s", dir, diff)
		}

		for name := range must(store.Read(dir))(t).Files {
			for _, damage := range []func([]byte) []byte{
				func(data []byte) []byte { return data[:len(data)-1] },
				func(data []byte) []byte { data[len(data)/2] ^= 1; return data },
			} {
				copied := filepath.Join(t.TempDir(), "model")
				check(t, os.CopyFS(copied, os.DirFS(dir)))
				path := filepath.Join(copied, name)
				check(t, os.WriteFile(path, damage(must(os.ReadFile(path))(t)), 0o666))
				_, err := inProcess().Load(t.Context(), copied)
				wantError(t, err, path, store.FixDamage)
			}
		}
	}
}
