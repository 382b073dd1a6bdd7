package server

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host"
)

var errRestarting = errors.New("a plugin has died, and the model is starting again; try again shortly")

// A keeper holds a loaded model, and loads it again when one of its plugins dies.
type keeper struct {
	host      *host.Host
	dir       string
	model     atomic.Pointer[host.Model] // nil while it is being loaded
	restarted func()
}

func newKeeper(ctx context.Context, h *host.Host, dir string, restarted func()) (*keeper, error) {
	k := &keeper{host: h, dir: dir, restarted: restarted}
	model, err := h.Load(ctx, dir)
	k.model.Store(model)
	return k, err
}

// use returns errRestarting in place of any error that comes of a plugin's death.
func (k *keeper) use(f func(*host.Model) error) error {
	model := k.model.Load()
	if model == nil {
		return errRestarting
	}
	err := f(model)
	if err != nil && (k.model.Load() != model || model.Err() != nil) {
		return errRestarting
	}
	return err
}

func (k *keeper) watch(ctx context.Context) {
	const shortest, longest = 100 * time.Millisecond, 10 * time.Second
	say := func(err error, what string) { core.Say(ctx, "%s %s: %v", time.Now().Format(time.TimeOnly), what, err) }
	for pause := shortest; ; {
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
			say(errors.Join(death, k.close()), "starting the model again")
		}
		model, err := k.host.Load(ctx, k.dir)
		if k.model.Store(model); err != nil {
			say(err, "the model did not start")
			pause = min(2*pause, longest)
		} else {
			k.restarted()
			pause = shortest
		}
	}
}

func (k *keeper) close() error {
	if model := k.model.Swap(nil); model != nil {
		return model.Close()
	}
	return nil
}
