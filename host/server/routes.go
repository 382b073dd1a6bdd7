package server

import (
	"embed"
	"net/http"
)

//go:embed page openapi.json
var files embed.FS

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
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(modelHeader, s.supervisor.id)
		mux.ServeHTTP(w, r)
	})
}
