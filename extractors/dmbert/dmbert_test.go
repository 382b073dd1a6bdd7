package dmbert

import (
	"errors"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/evoke-nlp/evoke/core"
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

func TestWithContextASentenceDependsOnItsRunAlone(t *testing.T) {
	x := fitted(t, map[string]any{"context": true, "pooling": "none"})
	joined := extract(t, x, "two men died . the fire , a").Values
	for _, c := range []struct {
		document, position int
		follows            bool
	}{{0, 1, true}, {0, 2, false}, {1, 1, false}} {
		batch := batchOf("two men died .", "the fire , a")
		batch.Sentences[1].Document = c.document
		batch.Sentences[1].Position = c.position
		block, err := x.Extract(t.Context(), batch)
		if err != nil {
			t.Fatal(err)
		}
		want := slices.Concat(extract(t, x, "two men died .").Values, extract(t, x, "the fire , a").Values)
		if c.follows {
			want = joined
		}
		if off := largestDifference(block.Values, want); off > 1e-5 {
			t.Errorf("%+v: off by %g", c, off)
		}
	}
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

func TestRoBERTaEqualsStoredTransformers(t *testing.T) {
	var want struct {
		Words  []string
		States []float32
	}
	if err := sdk.LoadJSON(tiny.Path("roberta.json"), &want); err != nil {
		t.Fatal(err)
	}
	x := fitted(t, map[string]any{"model": tiny.Path("roberta"), "pooling": "none"})
	text := strings.Join(want.Words, " ")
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
	config := []byte(`{"model_type": "t5"}`)
	if err := errors.Join(err, os.WriteFile(dir+"/config.json", config, 0o666)); err != nil {
		t.Fatal(err)
	}
	if err := x.open(t.Context()); err == nil || !strings.Contains(err.Error(), `its architecture is "t5"`) {
		t.Errorf("got %v", err)
	}
}

func TestAMaskedCopyKnowsNothingOfTheWordsThatItHides(t *testing.T) {
	x := fitted(t, map[string]any{"masks": 2, "pooling": "none"})
	width := x.checkpoint.Config.Hidden
	one, other := extract(t, x, "two men , the fire").Values, extract(t, x, "two fire , the fire").Values
	for number, wantSame := range []bool{false, false, true} { // the last hides the second word and the fourth
		off := largestDifference(one[number*width:][:width], other[number*width:][:width])
		if (off < 1e-6) != wantSame {
			t.Errorf("copy %d differs by %g", number, off)
		}
	}
}
