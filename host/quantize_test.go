package host

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/nlpodyssey/safetensors"

	"github.com/evoke-nlp/evoke/core"
)

func TestQuantize(t *testing.T) {
	h := withProcesses(t)
	job := trained(t, h, asFeatures("dmbert.precision=float32")...)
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
	stored := must(safetensors.Deserialize(must(os.ReadFile(filepath.Join(q.Out, "dmbert/model.safetensors")))(t)))(t)
	if weight, _ := stored.Tensor("encoder.layer.0.output.dense.weight"); weight.DType() != safetensors.I8 {
		t.Errorf("the copy stores its weights as %v", weight.DType())
	}

	_, _, err = h.Quantize(t.Context(), q)
	wantError(t, err, "--overwrite")
	q.Precision = "int4"
	_, _, err = h.Quantize(t.Context(), q)
	wantError(t, err, `"int4" is not one of float32, bfloat16, int8`)
	q.Model = trained(t, h, "discriminator.plugin=memorize").Out
	_, _, err = h.Quantize(t.Context(), q)
	wantError(t, err, "only models with an encoder")
}

func TestTrainingRecordsAPrecisionThatTheUserCanOverride(t *testing.T) {
	h := inProcess()
	job := tinyJob(t, h)
	ctx, said := listen(t)
	result := must(h.Train(ctx, job))(t)
	m := load(t, h, job.Out)
	recorded := m.manifest.Pipeline.Extractors[0].Options["precision"]
	announced := strings.Contains(said(), fmt.Sprint("will tag in ", recorded))
	if recorded == core.PrecisionAuto || announced == (recorded == "float32") {
		t.Errorf("it records %v, and said: %s", recorded, said())
	}
	if got := must(m.Evaluate(t.Context(), job.Dev...))(t); !reflect.DeepEqual(got, result.Dev) {
		t.Errorf("the model scores %+v, but training reported %+v", got, result.Dev)
	}

	exact := trained(t, h, "dmbert.precision=float32")
	want := load(t, h, exact.Out)
	h.Precision = "float32"
	overridden := load(t, h, job.Out)
	exactScores := must(want.Evaluate(ctx, job.Dev...))(t)
	got := must(overridden.Evaluate(ctx, job.Dev...))(t)
	used := overridden.manifest.Pipeline.Extractors[0].Options["precision"]
	if used != "float32" || !reflect.DeepEqual(got, exactScores) {
		t.Errorf("in float32 it scores %+v, not %+v", got, exactScores)
	}
	if lost := exactScores.Classification.F1() - result.Dev.Classification.F1(); lost > 0.002 {
		t.Errorf("%v loses %v of dev F1", recorded, lost)
	}
}
