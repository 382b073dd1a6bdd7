package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/evoke-nlp/evoke/host"
)

var (
	errRestarting = refuse(http.StatusServiceUnavailable,
		"a plugin has died, and the model is starting again; try again shortly")
	errReplaced = refuse(http.StatusServiceUnavailable,
		"a plugin has died, and the model's folder now holds another model; "+
			"put the first one back, or start the server again to serve the new one")
)

// A supervisor holds a loaded model, and loads it again when one of its plugins dies. It never takes another model.
type supervisor struct {
	host      *host.Host
	dir       string
	id        string                     // of the model that the server started with
	model     atomic.Pointer[host.Model] // nil while it is being loaded
	replaced  atomic.Bool                // whether the folder held another model when it was last loaded
	restarted func()
}

func newSupervisor(ctx context.Context, h *host.Host, dir string, restarted func()) (*supervisor, error) {
	model, err := h.Load(ctx, dir)
	if err != nil {
		return nil, err
	}
	s := &supervisor{host: h, dir: dir, id: model.ID(), restarted: restarted}
	s.model.Store(model)
	return s, nil
}

// use returns a refusal in place of any error that comes of a plugin's death.
func (s *supervisor) use(f func(*host.Model) error) error {
	model := s.model.Load()
	if model == nil && s.replaced.Load() {
		return errReplaced
	}
	if model == nil {
		return errRestarting
	}
	err := f(model)
	if err != nil && (s.model.Load() != model || model.Err() != nil) {
		return errRestarting
	}
	return err
}

// watch keeps the model running until ctx ends.
func (s *supervisor) watch(ctx context.Context) {
	const (
		shortestPause = 100 * time.Millisecond
		longestPause  = 10 * time.Second
	)
	for pause := shortestPause; ; {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		if model := s.model.Load(); model != nil {
			death := model.Err()
			if death == nil {
				continue
			}
			logError(ctx, "starting the model again", errors.Join(death, s.close()))
		}
		if err := s.reload(ctx); err != nil {
			logError(ctx, "the model did not start", err)
			pause = min(2*pause, longestPause)
			continue
		}
		s.restarted()
		pause = shortestPause
	}
}

func (s *supervisor) reload(ctx context.Context) error {
	model, err := s.host.Load(ctx, s.dir)
	if err != nil {
		return err
	}
	s.replaced.Store(model.ID() != s.id)
	if s.replaced.Load() {
		return errors.Join(fmt.Errorf("%s: %w", s.dir, errReplaced), model.Close())
	}
	s.model.Store(model)
	return nil
}

func (s *supervisor) close() error {
	if model := s.model.Swap(nil); model != nil {
		return model.Close()
	}
	return nil
}
