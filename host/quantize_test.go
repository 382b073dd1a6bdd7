package host

import (
	"maps"
	"math"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/evoke-nlp/evoke/host/internal/store"
)

func TestQuantize(t *testing.T) {
	h := withProcesses(t)
	job := trained(t, h)
	q := Quantization{Model: job.Out, Out: filepath.Join(t.TempDir(), "int8"), Precision: "int8", Dev: job.Train}
	before, after, err := h.Quantize(t.Context(), q)
	check(t, err)
	if math.Abs(before.Classification.F1()-after.Classification.F1()) > 0.03 || after.Classification.Correct == 0 {
		t.Errorf("from %+v to %+v", before.Classification, after.Classification)
	}
	full := load(t, h, q.Model)
	small := load(t, h, q.Out)
	if got := must(small.Evaluate(t.Context(), q.Dev...))(t); !reflect.DeepEqual(got, after) {
		t.Errorf("the copy scores %+v, not %+v", got, after)
	}
	if reflect.DeepEqual(must(full.Tag(t.Context(), q.Dev...))(t), must(small.Tag(t.Context(), q.Dev...))(t)) {
		t.Error("not one score differs, so the copy does not run in int8")
	}
	if !maps.Equal(must(store.Read(q.Model))(t).Files, must(store.Read(q.Out))(t).Files) {
		t.Error("the copy does not keep the full weights")
	}

	_, _, err = h.Quantize(t.Context(), q)
	wantError(t, err, "--overwrite")
	q.Precision = "int4"
	_, _, err = h.Quantize(t.Context(), q)
	wantError(t, err, `"int4" is not one of float32, bfloat16, int8`)
	q.Model = trained(t, h, "discriminator.plugin=memorize").Out
	_, _, err = h.Quantize(t.Context(), q)
	wantError(t, err, "only models with an encoder")
	_, err = h.Train(t.Context(), tinyJob(t, h, "dmbert.precision=int8"))
	wantError(t, err, "evoke quantize")
}
