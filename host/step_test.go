package host

import (
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/internal/runtime"
	"github.com/evoke-nlp/evoke/host/internal/trainer"
	"github.com/evoke-nlp/evoke/host/pipeline"
	"github.com/evoke-nlp/evoke/internal/tiny"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/pretrained"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// steps is steps.json, which bench/tiny.py writes.
type steps struct {
	Sentences []struct {
		Words    []string
		Document int
		Labels   []core.Label
	}
	Batches           [][]int
	Rate, Clip, Decay float64
	Variants          map[string]struct {
		Options map[string]any
		Losses  []float64
		Weights []string
	}
}

func TestStepsEqualStoredPyTorch(t *testing.T) { stepsEqualPyTorch(t, tiny.Path("")) }

// stepsEqualPyTorch trains each variant of the method across three processes. The
// losses and the first gradients must be within 1e-5 of PyTorch's, and the weights
// after five steps, which move each by up to 0.05, within 1e-4. Some steps are taken in parts.
func stepsEqualPyTorch(t *testing.T, dir string) {
	var ref steps
	check(t, sdk.LoadJSON(filepath.Join(dir, "steps.json"), &ref))
	must(torch.Load(t.Context()))(t)
	want := readTensors(t, filepath.Join(dir, "steps.safetensors"))
	var sentences []core.Sentence
	for _, s := range ref.Sentences {
		tokens := make([]core.Token, len(s.Words))
		for i, word := range s.Words {
			tokens[i].Text = word
		}
		sentences = append(sentences, core.Sentence{Document: s.Document, Tokens: tokens, Labels: s.Labels})
	}
	for name, variant := range ref.Variants {
		t.Run(name, func(t *testing.T) {
			ctx, h := t.Context(), withProcesses(t)
			plan := variantPipeline(t, h, dir, variant.Options)
			running := must(h.start(ctx, plan, runtime.Setup{Types: core.Types{"Attack", "Die"}}))(t)
			defer func() { check(t, running.Close()) }()
			check(t, running.Fit(ctx, runtime.Data{Sentences: sentences}, 1))
			checkpoint := func() string {
				folder := t.TempDir()
				check(t, running.Checkpoint(ctx, folder))
				return folder
			}
			start := checkpoint()
			for _, key := range variant.Weights {
				if first, random := want[name+"/start/"+key]; random {
					file, own := inCheckpoint(start, key)
					replaceTensor(t, file, own, first)
				}
			}
			check(t, running.Restore(ctx, start))

			var afterOne string
			for step, indices := range ref.Batches {
				var runs []runtime.Run
				for _, i := range indices {
					runs = append(runs, sentences[i:i+1])
				}
				training := pipeline.Training{LearningRate: ref.Rate, Clip: ref.Clip, WeightDecay: ref.Decay}
				training.Accumulate = 1 + step%3
				loss := must(trainer.Step(ctx, running, training, runs, 0, 0))(t)
				if !(math.Abs(loss-variant.Losses[step]) <= 1e-5*max(1, loss)) {
					t.Errorf("step %d: loss %v, want %v", step+1, loss, variant.Losses[step])
				}
				if step == 0 {
					afterOne = checkpoint()
				}
			}
			end := checkpoint()
			for _, key := range variant.Weights {
				gradient, weight := want[name+"/gradient/"+key], want[name+"/end/"+key]
				if strings.Contains(key, "word_embeddings") {
					gradient, weight = usedRows(t, gradient, dir, sentences), usedRows(t, weight, dir, sentences)
				}
				// After one step Adam's mean is a tenth of the gradient.
				near(t, "gradient of "+key, fromCheckpoint(t, afterOne, "adam/mean/", key), 10, gradient, 1e-5)
				if !strings.HasSuffix(key, "key.bias") { // its gradient is zero, so Adam follows rounding errors
					near(t, key, fromCheckpoint(t, end, "", key), 1, weight, 1e-4)
				}
			}
		})
	}
}

func variantPipeline(t *testing.T, h *Host, dir string, options map[string]any) *pipeline.Pipeline {
	text := fmt.Sprintf("[discriminator]\nplugin = 'joint'\n[[extractor]]\nplugin = 'dmbert'\ndropout = 0\n"+
		"model = %q\n", filepath.Join(dir, "bert"))
	if options["features"] != "" {
		text += "[[extractor]]\nplugin = 'statistics'\ndropout = 0\nwidth = 4\n"
		if len(options) > 0 { // the defaults take their vectors from the encoder
			text += fmt.Sprintf("vectors = %q\n", filepath.Join(dir, "vectors.txt"))
		}
	}
	var overrides []string
	for _, plugin := range []string{"dmbert", "statistics", "joint"} {
		for _, o := range must(h.Describe(t.Context(), plugin))(t).Options {
			if value, ok := options[o.Name]; ok && value != "" {
				overrides = append(overrides, fmt.Sprintf("%s.%s=%v", plugin, o.Name, value))
			}
		}
	}
	return must(pipeline.Parse(pipeline.Source{Text: text}, pipeline.Arguments(overrides), h.Catalogue(t.Context())))(t)
}

// inCheckpoint returns the file and the name that a weight of bench/s2jdn.py has in Evoke.
func inCheckpoint(dir, key string) (file, name string) {
	owner, name, _ := strings.Cut(key, ".")
	switch owner {
	case "U":
		owner, name = "joint", "U"
	case "statistics":
		name = strings.Replace(name, "U", "U~", 1)
	default:
		owner = "dmbert"
		name = strings.NewReplacer(
			"word_embeddings.weight", "learnt_rows", ".key.", ".query.", ".value.", ".query.").Replace(name)
	}
	return filepath.Join(dir, owner, "checkpoint.safetensors"), name
}

func fromCheckpoint(t *testing.T, dir, prefix, key string) []float32 {
	file, name := inCheckpoint(dir, key)
	values := readTensors(t, file)[prefix+name]
	for i, part := range []string{".query.", ".key.", ".value."} { // which Evoke stacks
		if third := len(values) / 3; strings.Contains(key, part) {
			return values[i*third : (i+1)*third]
		}
	}
	return values
}

// usedRows keeps the rows of the embedding table that Evoke learns.
func usedRows(t *testing.T, table []float32, dir string, sentences []core.Sentence) (rows []float32) {
	checkpoint := must(pretrained.Open(t.Context(), filepath.Join(dir, "bert")))(t)
	used := []int{checkpoint.Tokenizer.Start, checkpoint.Tokenizer.End}
	for _, s := range sentences {
		for _, token := range s.Tokens {
			used = append(used, checkpoint.Tokenizer.Pieces(token.Text)...)
		}
	}
	H := checkpoint.Config.Hidden
	for _, id := range slices.Compact(slices.Sorted(slices.Values(used))) {
		rows = append(rows, table[id*H:(id+1)*H]...)
	}
	return rows
}

func readTensors(t *testing.T, path string) map[string][]float32 {
	names := must(safetensors.Deserialize(must(os.ReadFile(path))(t)))(t).Names()
	f, tensors := must(torch.Open(path))(t), map[string][]float32{}
	check(t, torch.Do(func() {
		for _, name := range names {
			tensors[name] = f.Tensor(name).Floats()
		}
	}))
	check(t, f.Close())
	return tensors
}

func replaceTensor(t *testing.T, path, name string, values []float32) {
	names, f := slices.Collect(maps.Keys(readTensors(t, path))), must(torch.Open(path))(t)
	check(t, torch.Do(func() {
		tensors := map[string]torch.Tensor{}
		for _, other := range names {
			tensors[other] = f.Tensor(other)
		}
		torch.Fail(f.Close())
		tensors[name] = torch.FromFloats(values, tensors[name].Shape()...)
		torch.Save(path, tensors)
	}))
}

func near(t *testing.T, what string, got []float32, scale float64, want []float32, tolerance float64) {
	t.Helper()
	if len(got) != len(want) || len(want) == 0 {
		t.Fatalf("%s: %d values, want %d", what, len(got), len(want))
	}
	for i := range got {
		if !(math.Abs(scale*float64(got[i])-float64(want[i])) <= tolerance) {
			t.Errorf("%s[%d] = %v, want %v", what, i, scale*float64(got[i]), want[i])
			return
		}
	}
}
