package conformance

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/discriminators/joint"
	"github.com/evoke-nlp/evoke/sdk/learn"
	"github.com/evoke-nlp/evoke/sdk/torch"
)

// lengths is a trainable extractor with one fault, or none.
type lengths struct {
	Fault string `toml:"fault" help:"what is wrong with it"`

	mean float32
	w    torch.Tensor
}

func (x *lengths) Study(_ core.Setting, set *core.TrainingSet) error {
	x.mean = float32(len(set.Sentences[0].Tokens))
	return nil
}

func (x *lengths) State() any {
	if x.Fault == "state" {
		return new(0)
	}
	return &x.mean
}

func (x *lengths) Build(w *learn.Weights, _ learn.Shape) {
	x.w = w.Add("w", learn.Plain, torch.Normal(1, 3, 2))
}

func (x *lengths) Forward(batch *core.Batch) learn.Output {
	var rows []float32
	for _, s := range batch.Sentences {
		for i, token := range s.Tokens {
			other := map[string]float32{"batch": float32(len(batch.Sentences)), "seed": rand.Float32()}[x.Fault]
			if x.Fault != "cut" || i < 512 {
				rows = append(rows, float32(len(token.Text))/9, x.mean/9+other/9)
			}
		}
	}
	if x.Fault == "rows" {
		rows = append(rows, 0, 0)
	}
	h := torch.Call("tanh", torch.FromFloats(rows, len(rows)/2, 2).Linear(x.w, torch.Tensor{}))
	switch x.Fault {
	case "gradient":
		h = h.Mul(h.Detach())
	case "squeeze":
		h = torch.Call("squeeze", h)
	}
	return learn.Output{Rows: h, Prior: x.Fault == "prior"}
}

func failures(t *testing.T, p core.Plugin, options map[string]any, wrap func(core.Component) core.Component) (failed []string) {
	s := Subject{Description: p.Describe(), Device: "cpu", New: func(context.Context) (core.Component, error) {
		c, err := p.New(options)
		return wrap(c), err
	}}
	s.Description.Explains = false
	if err := Check(t.Context(), s, func(r Result) {
		if r.Err != nil {
			t.Logf("%s: %v", r.Check, r.Err)
			failed = append(failed, r.Check)
		}
	}); err != nil {
		t.Fatal(err)
	}
	return failed
}

func TestExtractorsThatAreBrokenOnPurpose(t *testing.T) {
	p := learn.Semantic[lengths]{Name: "lengths", Doc: "a test"}
	for fault, want := range map[string]string{
		"": "", "gradient": "gradients", "rows": "shapes", "state": "saving and loading", "batch": "independence from the batch",
		"cut": "a long sentence", "squeeze": "one word", "seed": "seeds", "prior": "shapes",
	} {
		got := failures(t, p, map[string]any{"fault": fault}, func(c core.Component) core.Component { return c })
		if fault == "seed" { // which upsets all comparisons
			got = got[:min(1, len(got))]
		}
		if !slices.Equal(got, slices.DeleteFunc([]string{want}, func(s string) bool { return s == "" })) {
			t.Errorf("with the fault %q, these fail: %q", fault, got)
		}
	}
}

type brokenHead struct {
	core.LearningDiscriminator
	scale   float32
	forgets bool
}

func (d brokenHead) Loss(ctx context.Context, batch *core.Batch, blocks []*core.Block) (core.Report, [][]float32, error) {
	report, gradients, err := d.LearningDiscriminator.Loss(ctx, batch, blocks)
	for i := range gradients[1] {
		gradients[1][i] *= d.scale
	}
	return report, gradients, err
}

func (d brokenHead) Label(ctx context.Context, batch *core.Batch, blocks []*core.Block) ([]core.Prediction, error) {
	if d.forgets && len(batch.Sentences) == 0 {
		return nil, errors.New("no sentences")
	}
	return d.LearningDiscriminator.(core.Discriminator).Label(ctx, batch, blocks)
}

func TestDiscriminatorsThatAreBrokenOnPurpose(t *testing.T) {
	for broken, want := range map[brokenHead]string{{scale: 0}: "gradients", {scale: 1.1}: "gradients", {scale: 1, forgets: true}: "empty input"} {
		got := failures(t, joint.Plugin, nil, func(c core.Component) core.Component {
			broken.LearningDiscriminator = c.(core.LearningDiscriminator)
			return broken
		})
		if !slices.Equal(got, []string{want}) {
			t.Errorf("with %+v, these fail: %q", broken, got)
		}
	}
}
