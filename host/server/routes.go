package server

import (
	"embed"
	"net"
	"net/http"
	"slices"
	"strings"
)

//go:embed page openapi.json
var files embed.FS

// pagePolicy lets the page run only its own scripts, and talk only to this server.
const pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; " +
	"img-src data:; frame-ancestors 'none'"

// modelHeader carries the model's ID in every answer, so that a client can tell when the model has changed.
const modelHeader = "Evoke-Model"

func (s *server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /v1/predict", s.metrics.count("predict", s.handle(s.predict)))
	mux.Handle("POST /v1/predict/batch", s.metrics.count("batch", s.handle(s.predictBatch)))
	mux.Handle("POST /v1/explain", s.metrics.count("explain", s.handle(s.explain)))
	mux.Handle("POST /v1/passages", s.metrics.count("passages", s.handle(s.passages)))
	mux.Handle("GET /v1/model", s.handle(s.describe))
	mux.Handle("GET /healthz", s.handle(s.health))
	mux.Handle("GET /metrics", s.metrics.handler())
	mux.HandleFunc("GET /openapi.json", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, files, "openapi.json")
	})
	mux.Handle("GET /page/{file}", http.FileServerFS(files))
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, files, "page/page.html")
	})
	return mux
}

// guard keeps other sites' pages out: without it, any page that a user opens could call a server on their machine.
func (s *server) guard(next http.Handler, loopback bool) http.Handler {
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
		w.Header().Set(modelHeader, s.supervisor.id)
		next.ServeHTTP(w, r)
		return nil
	})
}

func (s *server) answersTo(name string) bool {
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
