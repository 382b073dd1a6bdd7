package host

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/host/pipeline"
	"github.com/evoke-nlp/evoke/internal/wire"
)

// A member is a running component.
type member struct {
	*pipeline.Component
	running core.Component
	busy    sync.Mutex // held for one call
	input   core.Input // of an extractor's blocks, once it has given one
	shelf   *shelf     // nil unless it is a frozen extractor in training
}

func (m *member) learns() bool { return m.Description.Learns && !m.Frozen }

// quoting adds the plugin's last output to a fault in its answer.
func (m *member) quoting(fault error) error {
	if process, ok := m.running.(*wire.Process); ok && fault != nil {
		return fmt.Errorf("%w%s", fault, process.Output())
	}
	return fault
}

// call makes one call of the member, when it is free.
func (m *member) call(ctx context.Context, call func(context.Context, *member) error) error {
	m.busy.Lock()
	defer m.busy.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	return m.blame(call(ctx, m))
}

// blame puts the member's name on its error.
func (m *member) blame(err error) error {
	switch {
	case err == nil || errors.Is(err, context.Canceled):
		return err
	case m.Name != m.Plugin:
		return fmt.Errorf("plugin %q (named %q): %w", m.Plugin, m.Name, err)
	}
	return fmt.Errorf("plugin %q: %w", m.Plugin, err)
}

// A team is a running pipeline.
type team struct {
	members                []*member // the annotators, the extractors, then the discriminator
	annotators, extractors []*member
	discriminator          *member
	types                  core.Types
	learns                 bool // by gradient
	device                 string
	conventions            *segment.Conventions
}

func (h *Host) start(ctx context.Context, p *pipeline.Pipeline, types core.Types) (*team, error) {
	device, err := h.device()
	if err != nil {
		return nil, err
	}
	t := &team{types: types, device: device, learns: p.Learns()}
	for _, c := range p.Components() {
		t.members = append(t.members, &member{Component: c})
	}
	last := len(t.members) - 1
	t.annotators, t.extractors, t.discriminator = t.members[:len(p.Annotators)], t.members[len(p.Annotators):last], t.members[last]
	err = together(ctx, t.members, func(ctx context.Context, m *member) (err error) {
		m.running, err = h.instantiate(ctx, m.Component)
		return err
	})
	if err != nil {
		return nil, errors.Join(err, t.close())
	}
	return t, nil
}

func (t *team) close() error {
	errs := make([]error, len(t.members))
	var wg sync.WaitGroup
	for i, m := range t.members {
		wg.Go(func() { errs[i] = m.blame(release(m.running)) })
		if m.shelf != nil {
			_ = m.shelf.file.Close() // nothing in it is needed again
		}
	}
	wg.Wait()
	return errors.Join(errs...)
}

// together calls the members at the same time, and returns the first error.
func together(ctx context.Context, members []*member, call func(context.Context, *member) error) error {
	if len(members) == 1 {
		return members[0].call(ctx, call)
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, m := range members {
		group.Go(func() error { return m.call(ctx, call) })
	}
	return group.Wait()
}

// derive returns a seed for one purpose, unrelated to those for other purposes.
func derive(seed uint64, purpose ...any) uint64 {
	h := fnv.New64a()
	_, _ = fmt.Fprintln(h, seed, purpose) // a hash never fails
	return h.Sum64()
}

// fit fits the components in their order. It adds the annotators' layers to the sentences.
func (t *team) fit(ctx context.Context, d *data, seed uint64) error {
	sentences, unlabelled := d.sentences, d.unlabelled
	set := &core.TrainingSet{Sentences: sentences, Unlabelled: unlabelled}
	fit := func(ctx context.Context, m *member) error {
		if !m.Description.Fits {
			return nil
		}
		return m.running.(core.Fitter).Fit(ctx, core.Setting{Types: t.types, Seed: derive(seed, m.Name), Device: t.device}, set)
	}
	if err := together(ctx, t.annotators, fit); err != nil {
		return err
	}
	for _, m := range t.annotators {
		core.Say(ctx, "%s annotates %d sentences", m.Name, len(sentences)+len(unlabelled)+len(d.extra))
	}
	for _, some := range [][]core.Sentence{sentences, unlabelled, d.extra} {
		if err := t.annotate(ctx, some); err != nil {
			return err
		}
	}
	if err := together(ctx, t.extractors, fit); err != nil {
		return err
	}
	if err := count(ctx, t.extractors, d.extra); err != nil {
		return err
	}
	set = &core.TrainingSet{Sentences: sentences}
	if t.learns {
		sentences = sentences[:1] // enough to learn the widths
	}
	blocks, err := t.extractAll(ctx, sentences)
	if err != nil {
		return err
	}
	for _, b := range blocks {
		set.Inputs = append(set.Inputs, b.Input())
	}
	if !t.learns {
		set.Blocks = blocks
	}
	if err := t.discriminator.call(ctx, fit); err != nil {
		return err
	}
	return count(ctx, []*member{t.discriminator}, d.extra)
}

// label returns a prediction for each word of the batch, and the blocks that they came from.
// Release those when done, even after an error. Several calls may run at once, each at
// another component.
func (t *team) label(ctx context.Context, batch *core.Batch) (predictions []core.Prediction, blocks []*core.Block, err error) {
	if err := t.annotate(ctx, batch.Sentences); err != nil {
		return nil, nil, err
	}
	if blocks, err = t.extract(ctx, batch); err != nil {
		return nil, blocks, err
	}
	predictions, err = t.decide(ctx, batch, blocks)
	return predictions, blocks, err
}

func (t *team) decide(ctx context.Context, batch *core.Batch, blocks []*core.Block) (predictions []core.Prediction, err error) {
	err = t.discriminator.call(ctx, func(ctx context.Context, m *member) (err error) {
		if predictions, err = m.running.(core.Discriminator).Label(ctx, batch, blocks); err != nil {
			return err
		}
		return m.quoting(t.types.Check(predictions, batch.Words()))
	})
	return predictions, err
}

// save has each member with state write it into a folder of its name under dir.
func save(ctx context.Context, members []*member, dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return together(ctx, members, func(ctx context.Context, m *member) error {
		if !m.Description.Fits {
			return nil
		}
		own := filepath.Join(dir, m.Name)
		if err := os.Mkdir(own, 0o777); err != nil {
			return err
		}
		return m.running.(core.Fitter).Save(ctx, own)
	})
}

func (t *team) load(ctx context.Context, dir string) error {
	return together(ctx, t.members, func(ctx context.Context, m *member) error {
		if !m.Description.Fits {
			return nil
		}
		return m.running.(core.Fitter).Load(ctx, core.Setting{Types: t.types, Device: t.device}, filepath.Join(dir, m.Name))
	})
}
