package runtime

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host/pipeline"
	"github.com/evoke-nlp/evoke/internal/wire"
)

// A Stage is a running component.
type Stage struct {
	*pipeline.Component
	// Running has the interfaces of package core that its description promises. Use it within [Stage.Call].
	Running core.Component
	// Sources are the extractors whose blocks it takes.
	Sources []*Stage

	index    int // among the extractors
	training pipeline.Treatment
	busy     sync.Mutex    // held for one call
	output   core.Input    // of an extractor's blocks, once it has given one
	cache    *featureCache // nil unless its features stay the same throughout a training
}

// A Call is something to do with one stage.
type Call func(context.Context, *Stage) error

// Call makes one call of the stage, when it is free.
func (s *Stage) Call(ctx context.Context, call Call) error {
	s.busy.Lock()
	defer s.busy.Unlock()
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.named(call(ctx, s))
}

// CallAll calls the stages at the same time, and returns the first error.
func CallAll(ctx context.Context, stages []*Stage, call Call) error {
	if len(stages) == 1 {
		return stages[0].Call(ctx, call)
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, s := range stages {
		group.Go(func() error { return s.Call(ctx, call) })
	}
	return group.Wait()
}

// named puts the stage's name on its error.
func (s *Stage) named(err error) error {
	switch {
	case err == nil || errors.Is(err, context.Canceled):
		return err
	case s.Name != s.Plugin:
		return fmt.Errorf("plugin %q (named %q): %w", s.Plugin, s.Name, err)
	}
	return fmt.Errorf("plugin %q: %w", s.Plugin, err)
}

// withOutput adds the plugin's last output to a fault in its answer.
func (s *Stage) withOutput(fault error) error {
	if process, ok := s.Running.(*wire.Process); ok && fault != nil {
		return fmt.Errorf("%w%s", fault, process.Output())
	}
	return fault
}

// err returns why the stage's process has ended, or nil.
func (s *Stage) err() error {
	if process, ok := s.Running.(*wire.Process); ok {
		return s.named(process.Err())
	}
	return nil
}

func (s *Stage) close() error {
	if s.cache != nil {
		s.cache.close()
	}
	if closer, ok := s.Running.(io.Closer); ok {
		return s.named(closer.Close())
	}
	return nil
}

// filter returns the stages for which keep is true.
func filter(stages []*Stage, keep func(*Stage) bool) (kept []*Stage) {
	for _, s := range stages {
		if keep(s) {
			kept = append(kept, s)
		}
	}
	return kept
}
