package dmbert

import (
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/internal/property"
	"github.com/evoke-nlp/evoke/internal/tiny"
	"github.com/evoke-nlp/evoke/sdk"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

func batchOf(texts ...string) *core.Batch {
	batch := &core.Batch{}
	for _, text := range texts {
		var s core.Sentence
		for _, word := range strings.Fields(text) {
			s.Tokens = append(s.Tokens, core.Token{Text: word})
		}
		batch.Sentences = append(batch.Sentences, s)
	}
	return batch
}

func fitted(t *testing.T, options map[string]any) *dmbert {
	t.Helper()
	if options["model"] == nil {
		options["model"] = tiny.Path("bert")
	}
	x, err := sdk.Configure[dmbert](options)
	if err == nil {
		setting := core.Setting{Device: os.Getenv("EVOKE_TEST_DEVICE")}
		err = x.Fit(t.Context(), setting, &core.TrainingSet{Sentences: batchOf("the men").Sentences})
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = x.Close() })
	return x
}

func extract(t *testing.T, x *dmbert, texts ...string) *core.Block {
	t.Helper()
	block, err := x.Extract(t.Context(), batchOf(texts...))
	if err == nil {
		err = block.Check(batchOf(texts...).Words())
	}
	if err != nil {
		t.Fatal(err)
	}
	return block
}

func largestDifference(a, b []float32) (off float64) {
	for i := range b {
		off = max(off, math.Abs(float64(a[i]-b[i])))
	}
	return off
}

func TestASentenceDoesNotDependOnItsBatch(t *testing.T) {
	const short = "two men died \u00ad [CLS] ."
	x, long := fitted(t, map[string]any{}), strings.Repeat("the fire killed two men , ", 40)
	alone := extract(t, x, short).Values
	among := extract(t, x, "a", long, short).Values
	if off := largestDifference(among[len(among)-len(alone):], alone); off > 1e-5 {
		t.Errorf("off by %g", off)
	}
}

func TestTheEndOfALongSentenceIsReadInItsContext(t *testing.T) {
	x := fitted(t, map[string]any{"pooling": "none", "window": 12})
	const ending = "two men , the fire , two men kill ." // ten pieces: one window
	long := extract(t, x, strings.Repeat("the men ", 500)+ending).Values
	lastThree := 3 * x.checkpoint.Config.Hidden
	alone := extract(t, x, ending).Values
	if off := largestDifference(long[len(long)-lastThree:], alone[len(alone)-lastThree:]); off > 1e-5 {
		t.Errorf("off by %g", off)
	}
}

func TestWindowsHoldEachPieceWithContext(t *testing.T) {
	tokenizer := fitted(t, map[string]any{}).checkpoint.Tokenizer
	property.Check(t, func(t *rapid.T) {
		words := rapid.SliceOfN(rapid.StringMatching(`[a-z]{1,30}`), 1, 30).Draw(t, "words")
		size, separator := rapid.IntRange(4, 40).Draw(t, "size"), rapid.Bool().Draw(t, "separator")
		in := cutWindows(batchOf(strings.Join(words, " ")), tokenizer, size, separator)
		var want, got []int
		for _, word := range words {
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

func TestTrainingLeaksNoTensors(t *testing.T) {
	x, batch := fitted(t, map[string]any{}), batchOf("the men", "men")
	batch.Training = true
	var live []int
	for range 3 {
		block, err := x.Extract(t.Context(), batch)
		if err == nil {
			_, err = x.Backward(t.Context(), block.Values)
		}
		if err == nil {
			err = x.Step(t.Context(), core.Step{Rate: 0.01, Scale: 0.5})
		}
		if err == nil {
			err = torch.Do(func() { live = append(live, torch.LiveTensors()) })
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if live[0] != live[2] {
		t.Errorf("tensors held after each step: %v", live)
	}
}

// Only a GPU trains in bfloat16, but the same operators run on any processor.
func TestTrainingInBFloat16FollowsFloat32(t *testing.T) {
	batch := batchOf("the men", "men the men")
	batch.Training = true
	var values [2][]float32
	var norms [2]float64
	for i, precision := range []torch.Precision{torch.Float32Precision, torch.BFloat16Precision} {
		x := fitted(t, map[string]any{"dropout": 0})
		for _, l := range x.bert.linears {
			l.precision = precision
		}
		block, err := x.Extract(t.Context(), batch)
		if err != nil {
			t.Fatal(err)
		}
		report, err := x.Backward(t.Context(), block.Values)
		if err := errors.Join(err, x.Step(t.Context(), core.Step{Rate: 0.01, Scale: 1})); err != nil {
			t.Fatal(err)
		}
		values[i], norms[i] = block.Values, math.Sqrt(report.SquaredNorm)
	}
	if off := largestDifference(values[0], values[1]); off == 0 || off > 0.1 || math.Abs(norms[1]/norms[0]-1) > 0.03 {
		t.Errorf("the features are off by %g, and the gradients' norms are %v", off, norms)
	}
}

func TestRoBERTaEqualsStoredTransformers(t *testing.T) {
	var want struct {
		Words  []string
		IDs    []int
		States []float32
	}
	if err := sdk.LoadJSON(tiny.Path("roberta.json"), &want); err != nil {
		t.Fatal(err)
	}
	x := fitted(t, map[string]any{"model": tiny.Path("roberta"), "pooling": "none"})
	text := strings.Join(want.Words, " ")
	ids := cutWindows(batchOf(text), x.checkpoint.Tokenizer, x.Window, true).ids
	if !slices.Equal(ids[1:len(ids)-1], want.IDs) {
		t.Fatalf("the pieces are %v, want %v", ids, want.IDs)
	}
	if off := largestDifference(extract(t, x, text).Values, want.States); off > 1e-5 {
		t.Errorf("off by %g", off)
	}
	if got := strings.Join(x.checkpoint.Tokenizer.Spell("Zoë"), "|"); got != "␣|Z|o|\uFFFD|\uFFFD" {
		t.Errorf("it spells %q", got)
	}
}

func TestAnotherArchitectureIsRefusedByName(t *testing.T) {
	dir := t.TempDir()
	x, err := sdk.Configure[dmbert](map[string]any{"model": dir})
	config := []byte(`{"model_type": "xlm-roberta"}`)
	if err := errors.Join(err, os.WriteFile(dir+"/config.json", config, 0o666)); err != nil {
		t.Fatal(err)
	}
	if err := x.open(t.Context()); err == nil || !strings.Contains(err.Error(), `its architecture is "xlm-roberta"`) {
		t.Errorf("got %v", err)
	}
}
