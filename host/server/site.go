package server

import (
	"context"
	"errors"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"
)

// pagePolicy lets a page run only its own scripts, and talk only to this server.
const pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; " +
	"img-src data:; frame-ancestors 'none'"

// A site is what the model's server and the labelling page share: their guards, limits and answers.
type site struct {
	Options
	transfers *transfers
}

func newSite(options Options) site {
	return site{options, &transfers{limit: max(options.Queue, Defaults.Queue)}}
}

// serve answers on the listener until ctx ends. It then calls stopping, and finishes the requests under
// way. Their contexts come from working.
func (s *site) serve(ctx, working context.Context, listener net.Listener, routes http.Handler, stopping func()) error {
	web := &http.Server{
		Handler:           s.guard(routes, isLoopback(listener.Addr().String())),
		BaseContext:       func(net.Listener) context.Context { return working },
		ReadHeaderTimeout: longestSilence,
		ReadTimeout:       longestTransfer,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    64 << 10,
	}
	ended := make(chan error, 1)
	go func() { ended <- web.Serve(listener) }()
	var err error
	select {
	case err = <-ended:
	case <-ctx.Done():
		stopping()
	}
	return errors.Join(err, web.Shutdown(working))
}

// guard keeps other sites' pages out: without it, any page that a user opens could call a server on their machine.
func (s *site) guard(next http.Handler, loopback bool) http.Handler {
	origins := http.NewCrossOriginProtection()
	return s.handle(func(w http.ResponseWriter, r *http.Request) error {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Content-Security-Policy", pagePolicy)
		if loopback && !s.answersTo(hostName(r.Host)) {
			const fix = "to add a name, start it with --allow-host"
			return refuse(http.StatusForbidden, "this server answers only to localhost; %s", fix)
		}
		if origins.Check(r) != nil {
			return refuse(http.StatusForbidden, "pages of other sites may not call this server")
		}
		next.ServeHTTP(w, r)
		return nil
	})
}

func (s *site) answersTo(name string) bool {
	if name == "localhost" || strings.HasSuffix(name, ".localhost") || net.ParseIP(name) != nil {
		return true
	}
	return slices.ContainsFunc(s.Hosts, func(allowed string) bool { return hostName(allowed) == name })
}

func hostName(address string) string {
	if name, _, err := net.SplitHostPort(address); err == nil {
		address = name
	}
	return strings.ToLower(strings.Trim(address, "[]"))
}

func isLoopback(address string) bool { return net.ParseIP(hostName(address)).IsLoopback() }
