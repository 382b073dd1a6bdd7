// Package server serves a model over HTTP, with a page to try it on. openapi.json describes the API.
// It also serves the page of evoke label.
package server

import (
	"context"
	"errors"
	"net"
	"sync"
	"time"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host"
)

// Options bound a server's work, and with it its memory.
type Options struct {
	// MaxBody is the most bytes in a request.
	MaxBody int64
	// Queue is the most requests that wait for the model or are being worked on.
	Queue int
	// Hosts lists the names, beside localhost, by which a server on loopback may be asked for.
	Hosts []string
}

// Defaults suit one machine.
var Defaults = Options{MaxBody: 4 << 20, Queue: 256}

type server struct {
	site
	supervisor *supervisor
	admitted   chan struct{} // holds a token for each request in the queue
	jobs       chan *job
	metrics    *metrics
	explaining sync.Mutex // one at a time, so that tagging goes on
}

// Serve loads a model and answers on the listener, which it closes. When ctx ends, it
// finishes the requests under way and returns nil. It tells what happens with [core.Say].
func Serve(ctx context.Context, h *host.Host, model string, listener net.Listener, options Options) (err error) {
	defer func() { _ = listener.Close() }() // a second time, if all goes well
	if options.MaxBody < 1 || options.Queue < 1 || options.Queue > 1<<20 {
		return errors.New("the most bytes in a request must be at least 1, and the queue from 1 to 1048576")
	}
	s := &server{
		site:     newSite(options),
		admitted: make(chan struct{}, options.Queue),
		jobs:     make(chan *job, options.Queue),
	}
	s.metrics = newMetrics(func() int { return len(s.admitted) }, s.transfers.count)
	s.supervisor, err = newSupervisor(ctx, h, model, s.metrics.restarts.Inc)
	if err != nil {
		return err
	}
	// The work outlasts ctx, until the last request has its answer.
	working, stop := context.WithCancel(context.WithoutCancel(ctx))
	var workers sync.WaitGroup
	workers.Go(func() { s.supervisor.watch(working) })
	for range batchers {
		workers.Go(func() { s.work(working) })
	}
	core.Say(ctx, "serving %s at http://%s", model, listener.Addr())
	err = s.serve(ctx, working, listener, s.routes(), func() {
		core.Say(ctx, "stopping; requests to finish: %d", len(s.admitted))
	})
	stop()
	workers.Wait()
	return errors.Join(err, s.supervisor.close())
}

// logError says what went wrong, and when.
func logError(ctx context.Context, what string, err error) {
	core.Say(ctx, "%s %s: %v", time.Now().Format(time.TimeOnly), what, err)
}
