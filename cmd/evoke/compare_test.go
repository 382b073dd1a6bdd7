package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/evoke-nlp/evoke/internal/tiny"
)

func TestAnExperimentThatIsKilledEndsWithTheSameScores(t *testing.T) {
	dir := t.TempDir()
	news, _ := filepath.Abs("../../examples/news")
	path := filepath.Join(dir, "x.toml")
	if err := os.WriteFile(path, fmt.Appendf(nil, `seeds = [1]
		corpus = [{name = "news", train = "%[1]s/train.jsonl", test = "%[1]s/test.jsonl"}]
		set.dmbert.model = %[2]q
		set.training = {epochs = 8, patience = 0, learning_rate = 0.003}
		set.statistics.prior_weight = 3
		pipeline = [{name = "memorize"}, {name = "s2jdn"}]`, news, tiny.Path("bert")), 0o666); err != nil {
		t.Fatal(err)
	}
	// compare kills the command at a line of its output, or else waits for it.
	compare := func(out, killAt string) (said string) {
		cmd := exec.Command("evoke", "compare", path, "--out", filepath.Join(dir, out))
		stderr, err := cmd.StderrPipe()
		if err != nil || cmd.Start() != nil {
			t.Fatal("it did not start")
		}
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			said += lines.Text() + "\n"
			if killAt != "" && strings.HasPrefix(lines.Text(), killAt) {
				_ = cmd.Process.Kill()
				_, _ = io.Copy(io.Discard, stderr)
			}
		}
		if err := cmd.Wait(); (err != nil) != (killAt != "") {
			t.Fatalf("%v: %s", err, said)
		}
		return said
	}
	type scores struct {
		Datasets []struct {
			Pipelines []struct {
				Measures map[string]struct{ Mean float64 }
				Runs     []struct {
					Curve []float64 `json:"dev_f1_by_epoch"`
				}
			}
			Comparisons []map[string]any
		}
	}
	read := func(out string) (s scores) {
		data, _ := os.ReadFile(filepath.Join(dir, out, "results.json"))
		if err := json.Unmarshal(data, &s); err != nil {
			t.Fatal(err)
		}
		return s
	}
	compare("whole", "")
	compare("killed", "run 2, epoch 2:")
	said := compare("killed", "")
	if !strings.Contains(said, "1 finished, 1 to make") || !strings.Contains(said, "resuming after") {
		t.Errorf("it did not resume: %s", said)
	}
	whole := read("whole")
	if diff := cmp.Diff(whole, read("killed")); diff != "" || whole.Datasets[0].Pipelines[1].Measures["f1"].Mean == 0 {
		t.Errorf("the scores are zero, or differ: %s", diff)
	}
}
