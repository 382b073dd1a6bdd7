package encoder

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/property"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/pretrained"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// bench/families.py writes testdata, with a tiny random checkpoint of each family.

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, dir string) *pretrained.Checkpoint {
	t.Helper()
	checkpoint, err := pretrained.Open(t.Context(), dir)
	check(t, err)
	return checkpoint
}

func sentencesOf(texts ...string) (sentences []core.Sentence) {
	for _, text := range texts {
		var s core.Sentence
		for word := range strings.FieldsSeq(text) {
			s.Tokens = append(s.Tokens, core.Token{Text: word})
		}
		sentences = append(sentences, s)
	}
	return sentences
}

// An extractor is the least that a plugin needs around an Encoder.
type extractor struct {
	learn.Extractor
	*Encoder
}

func load(t *testing.T, dir string, options Options) *extractor {
	t.Helper()
	x := &extractor{}
	checkpoint := open(t, dir)
	if options.Layers == 0 {
		options.Layers = checkpoint.Config.Layers
	}
	setting := core.Setting{Device: os.Getenv("EVOKE_TEST_DEVICE")}
	check(t, x.Begin(t.Context(), setting, func() { x.Encoder = Load(checkpoint, &x.Weights, options) }))
	t.Cleanup(func() {
		check(t, torch.Do(x.Thaw))
		check(t, x.Close())
	})
	return x
}

func (x *extractor) input(sentences []core.Sentence) *Input {
	windows := Windows{Tokenizer: x.checkpoint.Tokenizer, Size: x.checkpoint.Config.Longest()}
	return windows.Cut(slices.Collect(slices.Chunk(sentences, 1)))
}

func (x *extractor) states(t *testing.T, sentences []core.Sentence, training bool) []float32 {
	t.Helper()
	block, err := x.Forward(&core.Batch{Sentences: sentences, Training: training}, func() learn.Output {
		return learn.Output{Rows: x.Encode(x.input(sentences), training, 0)}
	})
	check(t, err)
	return block.Values
}

func (x *extractor) saved(t *testing.T, int8 bool) string {
	dir := t.TempDir()
	check(t, torch.Do(func() { x.Save(dir, int8) }))
	return dir
}

func tensor(t *testing.T, dir, file, name string) (values []float32) {
	t.Helper()
	f, err := torch.Open(filepath.Join(dir, file))
	check(t, err)
	check(t, torch.Do(func() { values = f.Tensor(name).Floats() }))
	check(t, f.Close())
	return values
}

func wantNear(t *testing.T, what string, got, want []float32, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d values, want %d", what, len(got), len(want))
	}
	for i := range got {
		if !(math.Abs(float64(got[i]-want[i])) <= tolerance*max(1, math.Abs(float64(want[i])))) {
			t.Errorf("%s[%d] = %v, want %v", what, i, got[i], want[i])
			return
		}
	}
}

func TestEveryFamilyEqualsStoredTransformers(t *testing.T) { equalTransformers(t, "testdata") }

func equalTransformers(t *testing.T, root string) {
	for _, family := range []string{
		pretrained.BERT, pretrained.RoBERTa, pretrained.XLMRoBERTa, pretrained.CamemBERT,
		pretrained.ELECTRA, pretrained.DistilBERT, pretrained.ModernBERT, pretrained.DeBERTa,
	} {
		t.Run(family, func(t *testing.T) { equalsTransformers(t, filepath.Join(root, family)) })
	}
}

func equalsTransformers(t *testing.T, dir string) {
	var want struct {
		Sentences, Gradients []string
		IDs                  []int
		Pieces               map[string][]int
	}
	check(t, sdk.LoadJSON(filepath.Join(dir, "expected.json"), &want))
	x := load(t, dir, Options{Precision: torch.Float32Precision, Trainable: true})
	expected := func(name string) []float32 { return tensor(t, dir, "expected.safetensors", name) }
	sentences := sentencesOf(want.Sentences...)
	for word, ids := range want.Pieces {
		if got := x.checkpoint.Tokenizer.Encode(word); !slices.Equal(got, ids) {
			t.Errorf("%+q gives %v, want %v", word, got, ids)
		}
	}
	if got := x.input(sentences).ids; !slices.Equal(got, want.IDs) {
		t.Fatalf("the ids are %v, want %v", got, want.IDs)
	}
	check(t, torch.Do(func() { x.LearnPiecesOf(sentences) }))
	wantNear(t, "states in tagging", x.states(t, sentences, false), expected("states"), 2e-5)
	reloaded := load(t, x.saved(t, false), Options{Precision: torch.Float32Precision})
	wantNear(t, "states once saved", reloaded.states(t, sentences, false), expected("states"), 2e-5)
	small := load(t, reloaded.saved(t, true), Options{Precision: torch.Float32Precision})
	wantNear(t, "states once stored in int8", small.states(t, sentences, false), expected("states"), 0.2)

	wantNear(t, "states in training", x.states(t, sentences, true), expected("states"), 2e-5)
	_, err := x.Backward(t.Context(), expected("weights"))
	check(t, err)
	check(t, x.Step(t.Context(), core.Step{Plain: true, Rate: -1})) // which adds the gradients to the weights
	moved := x.saved(t, false)
	for _, name := range want.Gradients {
		gradient := tensor(t, moved, "model.safetensors", name)
		for i, first := range tensor(t, dir, "model.safetensors", name) {
			gradient[i] -= first
		}
		wantNear(t, "gradient of "+name, gradient, expected(name), 3e-4)
	}
}

func TestTheFirstLayersAreSavedAsAWholeEncoder(t *testing.T) {
	sentences := sentencesOf("Two men died .")
	for _, family := range []string{pretrained.DistilBERT, pretrained.ModernBERT, pretrained.DeBERTa} {
		x := load(t, "testdata/"+family, Options{Layers: 1, Precision: torch.Float32Precision, Trainable: true})
		again := load(t, x.saved(t, false), Options{Precision: torch.Float32Precision})
		wantNear(t, family, again.states(t, sentences, false), x.states(t, sentences, false), 1e-6)
	}
}

func TestTrainingInBFloat16FollowsFloat32(t *testing.T) {
	sentences := sentencesOf("the men", "men the men")
	var states [2][]float32
	var norms [2]float64
	for i, precision := range []torch.Precision{torch.Float32Precision, torch.BFloat16Precision} {
		x := load(t, "testdata/bert", Options{Precision: precision, Trainable: true})
		states[i] = x.states(t, sentences, true)
		report, err := x.Backward(t.Context(), states[i])
		check(t, err)
		norms[i] = math.Sqrt(report.SquaredNorm)
	}
	wantNear(t, "states", states[1], states[0], 0.1)
	if slices.Equal(states[0], states[1]) || math.Abs(norms[1]/norms[0]-1) > 0.03 {
		t.Errorf("no state differs, or the gradients' norms do: %v", norms)
	}
}

func TestWindowsHoldEachPieceWithContext(t *testing.T) {
	tokenizer := open(t, "testdata/bert").Tokenizer
	property.Check(t, func(t *rapid.T) {
		texts := rapid.SliceOfN(rapid.StringMatching(`[a-i]{1,9}( [a-i]{1,9}){0,9}`), 1, 5).Draw(t, "sentences")
		size := rapid.IntRange(4, 40).Draw(t, "size")
		windows := Windows{Tokenizer: tokenizer, Size: size, NoEnd: rapid.Bool().Draw(t, "no end")}
		in := windows.Cut([][]core.Sentence{sentencesOf(texts...)})
		var want, got []int
		for word := range strings.FieldsSeq(strings.Join(texts, " ")) {
			want = append(want, tokenizer.Pieces(word)...)
		}
		for i, row := range in.rows {
			got = append(got, in.ids[row])
			if before := in.positions[row] - 1; before < min(i, (size-2)/4) {
				t.Fatalf("piece %d has only %d before it in its window", i, before)
			}
		}
		if !slices.Equal(got, want) || slices.Max(in.windowLengths) > size {
			t.Fatalf("pieces %v in windows of %v, want %v", got, in.windowLengths, want)
		}
	})
}
