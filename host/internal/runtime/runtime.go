// Package runtime runs a pipeline: it passes batches forward through the graph of its
// components and gradients back, and checks each answer.
package runtime

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"sync"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/core/segment"
	"github.com/evoke-nlp/evoke/host/internal/rules"
	"github.com/evoke-nlp/evoke/host/pipeline"
)

// A Pipeline is a running pipeline. Several batches may be tagged at once, each at another stage.
type Pipeline struct {
	// Stages holds the Annotators, the Extractors, the Discriminator and any
	// finder of Arguments. An extractor comes after its sources.
	Stages                   []*Stage
	Annotators, Extractors   []*Stage
	Discriminator, Arguments *Stage
	Setup

	// levels holds the extractors by the length of the longest path to them. Those of a level can run side by side.
	levels  [][]*Stage
	context bool // some stage asks for it
}

// A Setup is what a pipeline is run with.
type Setup struct {
	Types  core.Types
	Schema core.Schema
	// Conventions say how raw text is split.
	Conventions *segment.Conventions
	// Rules overrule the discriminator. They may be nil.
	Rules  *rules.Rules
	Device string
	// Start makes each component.
	Start func(context.Context, *pipeline.Component) (core.Component, error)
}

// Start starts the components of a checked pipeline. Then fit or load it, and close it when done.
func Start(ctx context.Context, plan *pipeline.Pipeline, setup Setup) (*Pipeline, error) {
	p := &Pipeline{Setup: setup}
	treatments := plan.Treatments()
	byName := map[string]*Stage{}
	for _, c := range plan.Components() {
		s := &Stage{Component: c, training: treatments[c.Name]}
		for _, source := range plan.SourcesOf(c) {
			s.Sources = append(s.Sources, byName[source.Name])
		}
		byName[c.Name] = s
		p.Stages = append(p.Stages, s)
		p.context = p.context || c.Description.Context
	}
	last := len(plan.Annotators) + len(plan.Extractors)
	p.Annotators = p.Stages[:len(plan.Annotators)]
	p.Extractors = p.Stages[len(plan.Annotators):last]
	p.Discriminator = p.Stages[last]
	if plan.Arguments != nil {
		p.Arguments = p.Stages[last+1]
	}
	p.findLevels()
	err := CallAll(ctx, p.Stages, func(ctx context.Context, s *Stage) (err error) {
		s.Running, err = setup.Start(ctx, s.Component)
		return err
	})
	if err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// heads returns the discriminator, and any finder of arguments.
func (p *Pipeline) heads() []*Stage { return p.Stages[len(p.Annotators)+len(p.Extractors):] }

func (p *Pipeline) findLevels() {
	levelOf := make([]int, len(p.Extractors))
	for i, s := range p.Extractors {
		s.index = i
		for _, source := range s.Sources {
			levelOf[i] = max(levelOf[i], levelOf[source.index]+1)
		}
		if levelOf[i] == len(p.levels) {
			p.levels = append(p.levels, nil)
		}
		p.levels[levelOf[i]] = append(p.levels[levelOf[i]], s)
	}
}

// Err returns why one of the plugin processes has ended, or nil while all run.
func (p *Pipeline) Err() error {
	for _, s := range p.Stages {
		if err := s.err(); err != nil {
			return err
		}
	}
	return nil
}

// Close ends the components.
func (p *Pipeline) Close() error {
	errs := make([]error, len(p.Stages))
	var closing sync.WaitGroup
	for i, s := range p.Stages {
		closing.Go(func() { errs[i] = s.close() })
	}
	closing.Wait()
	return errors.Join(errs...)
}

// Prepare has each component find or install what it needs, one after another.
func (p *Pipeline) Prepare(ctx context.Context) error {
	for _, s := range filter(p.Stages, func(s *Stage) bool { return s.Description.Prepares }) {
		if err := s.named(s.Running.(core.Preparer).Prepare(ctx)); err != nil {
			return err
		}
	}
	return nil
}

func (p *Pipeline) gives(form core.Features) bool {
	return slices.ContainsFunc(p.Extractors, func(s *Stage) bool { return s.Description.Gives == form })
}

// DeriveSeed returns a seed for one purpose, unrelated to those for other purposes.
func DeriveSeed(seed uint64, purpose ...any) uint64 {
	h := fnv.New64a()
	_, _ = fmt.Fprintln(h, seed, purpose) // a hash never fails
	return h.Sum64()
}
