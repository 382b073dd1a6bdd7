package conformance

import (
	"context"
	"math/rand/v2"
	"testing"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/extractors/rnn"
	"github.com/evoke-nlp/evoke/sdk"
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
	for _, s := range set.Sentences {
		for i, label := range s.Labels {
			skipped := s.Ignores(i) && x.Fault != "unaware"
			if !skipped {
				x.mean += 0.1
			}
			if label != core.Outside && !skipped {
				x.mean += 0.2
			}
		}
	}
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

func TestExtractorsThatAreBrokenOnPurpose(t *testing.T) {
	p := learn.Semantic[lengths]{Name: "lengths", Doc: "a test"}
	for fault, want := range map[string]string{
		"":         "",
		"gradient": "gradients",
		"rows":     "shapes",
		"state":    "saving and loading",
		"batch":    "independence from the batch",
		"cut":      "a long sentence",
		"squeeze":  "one word",
		"seed":     "seeds…",
		"prior":    "shapes",
		"unaware":  "a note on ignored words",
	} {
		t.Run(fault, func(t *testing.T) { wantOutcome(t, InProcess(p, map[string]any{"fault": fault}), want) })
	}
	t.Run("a prior that is not marked", func(t *testing.T) {
		s := InProcess(p, nil)
		s.Description.Gives = core.Prior
		wantOutcome(t, s, "shapes")
	})
}

// A brokenStage changes the gradients of its inputs.
type brokenStage struct {
	core.LearningExtractor
	change func(gradients [][]float32) [][]float32
}

func (x brokenStage) Backward(ctx context.Context, gradient []float32) (core.Report, error) {
	report, err := x.LearningExtractor.Backward(ctx, gradient)
	report.InputGradients = x.change(report.InputGradients)
	return report, err
}

func TestStagesThatAreBrokenOnPurpose(t *testing.T) {
	s := InProcess(rnn.Plugin, map[string]any{"hidden": 4})
	for _, c := range []struct {
		name, want string
		change     func([][]float32) [][]float32
	}{
		{"sound", "", func(g [][]float32) [][]float32 { return g }},
		{"zero", "gradients", func(g [][]float32) [][]float32 { return [][]float32{g[0], make([]float32, len(g[1]))} }},
		{"swapped", "gradients", func(g [][]float32) [][]float32 { return [][]float32{g[1], g[0]} }},
		{"missing", "seeds…", func([][]float32) [][]float32 { return nil }},
	} {
		t.Run(c.name, func(t *testing.T) {
			wantOutcome(t, wrapped(s, func(inner core.Component) core.Component {
				return brokenStage{inner.(core.LearningExtractor), c.change}
			}), c.want)
		})
	}
	t.Run("it needs a row a word, and does not say so", func(t *testing.T) {
		s.Description.Pooled = false
		wantOutcome(t, s, "shapes")
	})
}

// neighbours gives each word the length of what it reads around its sentence.
type neighbours struct {
	Reads string `toml:"reads" help:"what it takes for a sentence's context"`
}

func (x *neighbours) Extract(_ context.Context, batch *core.Batch) (*core.Block, error) {
	block := &core.Block{Width: 2}
	for _, run := range sdk.Runs(batch.Sentences) {
		for _, s := range run {
			read := len(run)
			for _, other := range batch.Sentences {
				if x.Reads == "document" && other.Document == s.Document ||
					x.Reads == "positions" && other.Position == s.Position+1 {
					read++
				}
			}
			for range s.Tokens {
				block.Values = append(block.Values, float32(read), float32(len(s.Before)+len(s.After)))
			}
		}
	}
	return block, nil
}

func TestContextEndsAtTheEdgesOfARun(t *testing.T) {
	const fails = "independence from the batch"
	p := sdk.Semantic[neighbours]{Name: "neighbours", Doc: "a test", Context: true}
	for reads, want := range map[string]string{"run": "", "document": fails, "positions": fails} {
		t.Run(reads, func(t *testing.T) { wantOutcome(t, InProcess(p, map[string]any{"reads": reads}), want) })
	}
	p.Context = false
	wantOutcome(t, InProcess(p, nil), fails)
	p.Variants = []core.Variant{{Option: "reads", Value: "", Context: true}} // the default
	wantOutcome(t, InProcess(p, nil), "")
}
