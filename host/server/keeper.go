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

// A keeper holds a loaded model, and loads it again when one of its plugins dies. It never takes another model.
type keeper struct {
	host      *host.Host
	dir       string
	id        string                     // of the model that the server started with
	model     atomic.Pointer[host.Model] // nil while it is being loaded
	replaced  atomic.Bool                // whether the folder held another model when it was last loaded
	restarted func()
}

func newKeeper(ctx context.Context, h *host.Host, dir string, restarted func()) (*keeper, error) {
	model, err := h.Load(ctx, dir)
	if err != nil {
		return nil, err
	}
	k := &keeper{host: h, dir: dir, id: model.ID(), restarted: restarted}
	k.model.Store(model)
	return k, nil
}

// use returns a refusal in place of any error that comes of a plugin's death.
func (k *keeper) use(f func(*host.Model) error) error {
	model := k.model.Load()
	if model == nil && k.replaced.Load() {
		return errReplaced
	}
	if model == nil {
		return errRestarting
	}
	err := f(model)
	if err != nil && (k.model.Load() != model || model.Err() != nil) {
		return errRestarting
	}
	return err
}

// watch keeps the model running until ctx ends.
func (k *keeper) watch(ctx context.Context) {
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
		if model := k.model.Load(); model != nil {
			death := model.Err()
			if death == nil {
				continue
			}
			logError(ctx, "starting the model again", errors.Join(death, k.close()))
		}
		if err := k.reload(ctx); err != nil {
			logError(ctx, "the model did not start", err)
			pause = min(2*pause, longestPause)
			continue
		}
		k.restarted()
		pause = shortestPause
	}
}

func (k *keeper) reload(ctx context.Context) error {
	model, err := k.host.Load(ctx, k.dir)
	if err != nil {
		return err
	}
	k.replaced.Store(model.ID() != k.id)
	if k.replaced.Load() {
		return errors.Join(fmt.Errorf("%s: %w", k.dir, errReplaced), model.Close())
	}
	k.model.Store(model)
	return nil
}

func (k *keeper) close() error {
	if model := k.model.Swap(nil); model != nil {
		return model.Close()
	}
	return nil
}
