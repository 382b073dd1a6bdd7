package host

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/score"
	"github.com/evoke-nlp/evoke/host/internal/explain"
	"github.com/evoke-nlp/evoke/host/internal/rules"
	"github.com/evoke-nlp/evoke/host/internal/runtime"
	"github.com/evoke-nlp/evoke/host/internal/store"
	"github.com/evoke-nlp/evoke/host/internal/trainer"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

// An Update is a copy of a model to make, with more labelled text in its counts, and its mistakes there corrected.
type Update struct {
	Model, Out string
	Documents  []core.Document
	// Dev, if not nil, is what the two models are compared on, and the copy calibrated on.
	Dev []core.Document
	// Paths says, as NAME.KEY=PATH, where files that the model was trained with are now.
	Paths     []string
	Overwrite bool
}

// Updated tells what an update did.
type Updated struct {
	Sentences int `json:"sentences"`
	// Corrected counts the mistakes in the sentences that the counts did not mend, and that rules now do.
	Corrected int `json:"corrected"`
	// Changes has the number of distinct Words, how many are New, and those that have Changed.
	explain.Changes
	Before *score.Scores `json:"dev_before,omitempty"`
	After  *score.Scores `json:"dev_after,omitempty"`
}

// A Change is a Word's counts Before and After an update, the commonest first.
type Change = explain.Change

// Update makes the copy. It takes no gradient step.
func (h *Host) Update(ctx context.Context, u Update) (_ *Updated, err error) {
	m, err := h.read(ctx, u.Model)
	if err != nil {
		return nil, err
	}
	sentences, err := trainer.PrepareUpdate(ctx, m, u.Documents, u.Dev)
	if err != nil {
		return nil, err
	}
	withSources := *m
	if withSources.Pipeline, err = sourcesForUpdate(m, u); err != nil {
		return nil, err
	}
	workspace, err := store.OpenCopy(u.Out, u.Overwrite)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, workspace.Close()) }()
	model, err := h.load(ctx, m.Dir, &withSources)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, model.Close()) }()
	result, err := model.update(ctx, sentences, u.Dev)
	if err != nil {
		return nil, err
	}
	copied, err := model.copy(ctx, workspace, model.running.Updaters())
	if err != nil {
		return nil, err
	}
	m.Rules = withSources.Rules
	return result, workspace.Publish(copied, *m)
}

// update adds the sentences, and records the new scores and calibration in the manifest.
func (m *Model) update(ctx context.Context, sentences []core.Sentence, dev []core.Document) (_ *Updated, err error) {
	result := &Updated{Sentences: len(sentences)}
	if dev != nil {
		if result.Before, err = m.Evaluate(ctx, dev...); err != nil {
			return nil, err
		}
	}
	var counts map[string][]int
	result.Changes, counts, err = explain.Update(ctx, m.running, sentences, func() error {
		if err := m.running.Annotate(ctx, sentences); err != nil {
			return err
		}
		return runtime.Update(ctx, m.running.Stages, sentences)
	})
	if err != nil {
		return nil, err
	}
	if result.Corrected, err = m.correct(ctx, sentences, counts); err != nil {
		return nil, err
	}
	record := m.manifest.Result
	if dev != nil {
		tagged, err := m.running.Tag(ctx, dev)
		if err != nil {
			return nil, err
		}
		gold := m.Gold(dev...)
		result.After = score.System(gold, tagged, m.Schema())
		record.Calibration = cmp.Or(score.Calibrate(gold, tagged), record.Calibration)
	}
	record.Dev = result.After
	return result, nil
}

// correct adds the rules for what the counts leave wrong in the sentences, and returns how many mistakes those are.
func (m *Model) correct(
	ctx context.Context, sentences []core.Sentence, counts map[string][]int,
) (mistakes int, err error) {
	e := rules.Evidence{Types: m.manifest.Types, Sentences: sentences, Counts: counts}
	unlabelled := make([]core.Sentence, len(sentences))
	for i, s := range sentences {
		unlabelled[i] = core.Sentence{Document: s.Document, Position: s.Position, Tokens: s.Tokens, Layers: s.Layers}
	}
	if e.Found, err = m.running.Spans(ctx, unlabelled); err != nil {
		return 0, err
	}
	m.manifest.Rules, mistakes = m.manifest.Rules.WithCorrections(e)
	m.running.Rules = m.manifest.Rules
	return mistakes, nil
}

// sourcesForUpdate returns the pipeline with the paths that an update may read. Where an option
// followed the encoder, the model's own copy of that stands in, so that no download is needed.
func sourcesForUpdate(m *store.Manifest, u Update) (*pipeline.Pipeline, error) {
	p := m.Pipeline.Clone()
	if encoder, offered := p.Offering(core.TopicEncoder); encoder != nil {
		own, err := filepath.Abs(filepath.Join(m.Dir, encoder.Name))
		if err != nil {
			return nil, err
		}
		p.Redirect(core.TopicEncoder, encoder.Options[offered], own)
	}
	return p, p.MovePaths(pipeline.Arguments(u.Paths))
}
