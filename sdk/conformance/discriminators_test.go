package conformance

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/discriminators/joint"
	"github.com/evoke-nlp/evoke/discriminators/spans"
)

// A brokenHead is a built-in discriminator with one fault, or none.
type brokenHead struct {
	core.LearningDiscriminator
	fault string
}

// misread returns the batch as the head reads it.
func (d brokenHead) misread(batch *core.Batch) *core.Batch {
	own := *batch
	own.Sentences = slices.Clone(batch.Sentences)
	for i := range own.Sentences {
		s := &own.Sentences[i]
		switch d.fault {
		case "unaware":
			s.Ignored = nil
			s.Soft = nil
		case "ignores only no event":
			s.Ignored = slices.Clone(s.Ignored)
			for word := range s.Ignored {
				s.Ignored[word] = s.Ignored[word] && s.Labels[word] == core.Outside
			}
		case "soft labels backwards":
			s.Soft = slices.Clone(s.Soft)
			slices.Reverse(s.Soft)
		}
	}
	return &own
}

func (d brokenHead) Loss(
	ctx context.Context, batch *core.Batch, blocks []*core.Block,
) (core.Report, [][]float32, error) {
	if d.fault == "trains on the prior" && blocks[len(blocks)-1].Rows() != batch.Words() {
		return core.Report{}, nil, errors.New("the prior has no rows")
	}
	report, gradients, err := d.LearningDiscriminator.Loss(ctx, d.misread(batch), blocks)
	if scale, ok := map[string]float32{"no gradient": 0, "a large gradient": 1.1}[d.fault]; ok {
		for i := range gradients[1] {
			gradients[1][i] *= scale
		}
	}
	return report, gradients, err
}

// taken returns the blocks as the head uses them in tagging.
func (d brokenHead) taken(blocks []*core.Block) []*core.Block {
	if d.fault == "drops the prior" {
		clear(blocks[len(blocks)-1].Values)
	}
	return blocks
}

func (d brokenHead) Label(ctx context.Context, batch *core.Batch, blocks []*core.Block) ([]core.Prediction, error) {
	if d.fault == "needs a sentence" && len(batch.Sentences) == 0 {
		return nil, errors.New("no sentences")
	}
	return d.LearningDiscriminator.(core.Discriminator).Label(ctx, batch, d.taken(blocks))
}

func (d brokenHead) FindSpans(
	ctx context.Context, batch *core.Batch, blocks []*core.Block,
) ([][]core.TokenSpan, error) {
	found, err := d.LearningDiscriminator.(core.SpanFinder).FindSpans(ctx, batch, d.taken(blocks))
	for i, own := range found {
		switch d.fault {
		case "twice":
			found[i] = slices.Concat(own, own)
		case "past the end":
			found[i] = append(own, core.TokenSpan{End: len(batch.Sentences[i].Tokens) + 1, Type: 1})
		case "scores by batch":
			for k := range own {
				own[k].Score /= float32(len(found))
			}
		case "finds nothing":
			found[i] = nil
		}
	}
	return found, err
}

func (d brokenHead) Explain(
	ctx context.Context, batch *core.Batch, blocks []*core.Block, words []int,
) ([]core.Explanation, error) {
	explanations, err := d.LearningDiscriminator.(core.Explainer).Explain(ctx, batch, d.taken(blocks), words)
	for _, e := range explanations {
		switch d.fault {
		case "explains no trigger":
			e.Leading[0].Label = core.Outside
		case "loses a part":
			e.Margins[0].Parts = e.Margins[0].Parts[1:]
		}
	}
	return explanations, err
}

func testBrokenHeads(t *testing.T, p core.Plugin, outcomes map[string]string) {
	for fault, want := range outcomes {
		t.Run(fault, func(t *testing.T) {
			wantOutcome(t, wrapped(InProcess(p, nil), func(inner core.Component) core.Component {
				return brokenHead{inner.(core.LearningDiscriminator), fault}
			}), want)
		})
	}
}

func TestDiscriminatorsThatAreBrokenOnPurpose(t *testing.T) {
	testBrokenHeads(t, joint.Plugin, map[string]string{
		"":                      "",
		"no gradient":           "gradients",
		"a large gradient":      "gradients",
		"needs a sentence":      "empty input",
		"unaware":               "a note on ignored words; a note on soft labels",
		"ignores only no event": "ignored words",
		"soft labels backwards": "soft labels",
		"drops the prior":       "priors",
		"trains on the prior":   "seeds…",
		"loses a part":          "explanations",
	})
}

func TestSpanFindersThatAreBrokenOnPurpose(t *testing.T) {
	testBrokenHeads(t, spans.Plugin, map[string]string{
		"":                    "",
		"twice":               "spans",
		"past the end":        "shapes",
		"scores by batch":     "independence from the batch…",
		"finds nothing":       "a note on spans…",
		"unaware":             "a note on ignored words",
		"drops the prior":     "priors",
		"explains no trigger": "explanations",
		"loses a part":        "explanations",
	})
}
