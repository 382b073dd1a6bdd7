package conformance

import (
	"context"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/evoke-nlp/evoke/core"
)

// A trial drives one component at a time, as the host would.
type trial struct {
	Subject
	ctx  context.Context
	dir  string
	mode string // tells a plugin's trials apart
	// forms lists the features that the component is given.
	forms           []core.Features
	training, fresh []core.Sentence
	component       core.Component
}

// trials returns a second trial for a discriminator that is fitted in another way without dense features.
func trials(ctx context.Context, s Subject, dir string) []*trial {
	d := s.Description
	t := trial{Subject: s, ctx: ctx, dir: dir, forms: d.Takes, training: trainingSample(d), fresh: freshSample(d)}
	if !d.Solves || !slices.Contains(d.Takes, core.Dense) {
		return []*trial{&t}
	}
	solved := t
	solved.mode = ", on sparse features alone"
	solved.forms = slices.DeleteFunc(slices.Clone(d.Takes), func(form core.Features) bool { return form == core.Dense })
	return []*trial{&t, &solved}
}

func (t *trial) isDiscriminator() bool { return t.Description.Kind == core.KindDiscriminator }

// learns reports whether the host would train the component by gradient.
func (t *trial) learns() bool {
	return t.Description.Learns && (!t.Description.Solves || slices.Contains(t.forms, core.Dense))
}

func (t *trial) folder() (string, error) { return os.MkdirTemp(t.dir, "") }

// start replaces the component by a new one, and returns its setting.
func (t *trial) start(seed uint64) (core.Setting, error) {
	setting := core.Setting{Types: types, Seed: seed, Device: t.Device}
	if findsArguments(t) {
		setting.Schema = schema
	}
	if t.component != nil && t.Renew != nil {
		return setting, t.Renew(t.ctx, t.component)
	}
	if err := t.close(); err != nil {
		return setting, err
	}
	component, err := t.New(t.ctx)
	if err == nil {
		t.component = component
	}
	return setting, err
}

func (t *trial) close() error {
	closer, ok := t.component.(io.Closer)
	t.component = nil
	if !ok {
		return nil
	}
	return closer.Close()
}

// fit starts a component, and fits it if it needs that.
func (t *trial) fit() error { return t.fitTo(t.training) }

func (t *trial) fitTo(sentences []core.Sentence) error {
	setting, err := t.start(1)
	if err != nil || !t.Description.Fits {
		return err
	}
	set := &core.TrainingSet{Sentences: sentences}
	blocks := t.blocks(&core.Batch{Sentences: sentences, Training: true})
	for _, b := range blocks {
		set.Inputs = append(set.Inputs, b.Input())
	}
	if !t.learns() {
		set.Blocks = blocks
	}
	if err := t.component.(core.Fitter).Fit(t.ctx, setting, set); err != nil {
		return fmt.Errorf("fitting: %w", err)
	}
	return nil
}

// blocks returns the features that the component takes, as the host would give them.
func (t *trial) blocks(batch *core.Batch) (all []*core.Block) {
	for _, form := range t.forms {
		switch {
		case form == core.Dense && t.Description.Pooled:
			all = append(all, piecesBlock(batch).Pooled(), partlyKnownBlock(batch))
		case form == core.Dense:
			all = append(all, piecesBlock(batch), partlyKnownBlock(batch))
		case form == core.Sparse:
			all = append(all, sparseBlock(batch))
		case batch.Training && t.isDiscriminator():
			all = append(all, priorBlock(&core.Batch{}))
		default:
			all = append(all, priorBlock(batch))
		}
	}
	return all
}
