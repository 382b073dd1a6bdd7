// Package server serves a model over HTTP. openapi.json describes the API.
package server

import (
	"context"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/evoke-nlp/evoke/core"
	"github.com/evoke-nlp/evoke/host"
)

// Options bound a server's work, and with it its memory.
type Options struct {
	// MaxBody is the most bytes in a request, and Queue the most requests under way.
	MaxBody int64
	Queue   int
	// Hosts lists the names, beside localhost, by which a server on loopback may be asked for.
	Hosts []string
}

// Defaults suit one machine.
var Defaults = Options{MaxBody: 1 << 20, Queue: 256}

//go:embed page openapi.json
var files embed.FS

type server struct {
	Options
	keeper     *keeper
	admitted   chan struct{} // holds a token for each request under way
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
	s := &server{Options: options, admitted: make(chan struct{}, options.Queue), jobs: make(chan *job, options.Queue)}
	s.metrics = newMetrics(func() int { return len(s.admitted) })
	if s.keeper, err = newKeeper(ctx, h, model, s.metrics.restarts.Inc); err != nil {
		return err
	}
	// The work outlasts ctx, until the last request has its answer.
	working, stop := context.WithCancel(context.WithoutCancel(ctx))
	var workers sync.WaitGroup
	workers.Go(func() { s.keeper.watch(working) })
	for range batchers {
		workers.Go(func() { s.work(working) })
	}
	web := &http.Server{
		Handler: s.routes(isLoopback(listener.Addr().String())), BaseContext: func(net.Listener) context.Context { return working },
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: time.Minute, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}
	ended := make(chan error, 1)
	go func() { ended <- web.Serve(listener) }()
	core.Say(ctx, "serving %s at http://%s", model, listener.Addr())
	select {
	case err = <-ended:
	case <-ctx.Done():
		core.Say(ctx, "finishing %d request(s)", len(s.admitted))
	}
	err = errors.Join(err, web.Shutdown(working))
	stop()
	workers.Wait()
	return errors.Join(err, s.keeper.close())
}

func hostName(address string) string {
	if name, _, err := net.SplitHostPort(address); err == nil {
		address = name
	}
	return strings.ToLower(strings.Trim(address, "[]"))
}

func isLoopback(address string) bool { return net.ParseIP(hostName(address)).IsLoopback() }

func (s *server) routes(loopback bool) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /v1/predict", s.metrics.count("predict", s.admit(s.predict)))
	mux.Handle("POST /v1/explain", s.metrics.count("explain", s.admit(s.explain)))
	mux.HandleFunc("GET /v1/model", s.describe)
	mux.HandleFunc("GET /healthz", s.health)
	mux.Handle("GET /metrics", s.metrics.handler())
	mux.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, files, "openapi.json") })
	mux.HandleFunc("GET /{$}", page())
	// Without these checks, any web page that a user opens could call a server on their machine.
	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		name := hostName(r.Host)
		local := name == "localhost" || strings.HasSuffix(name, ".localhost") || net.ParseIP(name) != nil
		if loopback && !local && !slices.ContainsFunc(s.Hosts, func(allowed string) bool { return hostName(allowed) == name }) {
			refuse(w, http.StatusForbidden, "this server answers only to localhost; to add a name, start it with --allow-host")
		} else if origins.Check(r) != nil {
			refuse(w, http.StatusForbidden, "pages of other sites may not call this server")
		} else {
			mux.ServeHTTP(w, r)
		}
	})
}

// page puts the style and the script into the one page.
func page() http.HandlerFunc {
	read := func(name string) string {
		text, _ := files.ReadFile("page/" + name) // embedded
		return string(text)
	}
	script := read("page.js")
	text := strings.NewReplacer("/* page.css */", read("page.css"), "/* page.js */", script).Replace(read("page.html"))
	sum := sha256.Sum256([]byte(script))
	policy := "default-src 'none'; connect-src 'self'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'; script-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", policy)
		http.ServeContent(w, r, "page.html", time.Time{}, strings.NewReader(text))
	}
}
