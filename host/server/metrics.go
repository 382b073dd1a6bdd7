package server

import (
	"net/http"
	"os"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/evoke-nlp/evoke/internal/usage"
)

type metrics struct {
	registry *prometheus.Registry
	requests *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
	batches  prometheus.Histogram
	restarts prometheus.Counter
}

func newMetrics(queued, transferring func() int) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector())
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	add.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "evoke_requests_in_flight",
		Help: "Requests that are queued or being worked on.",
	}, func() float64 { return float64(queued()) })
	add.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "evoke_transfers_in_flight",
		Help: "Bodies that are being received, and answers that are being sent.",
	}, func() float64 { return float64(transferring()) })
	add.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "evoke_allocated_bytes",
		Help: "Memory allocated by the server and its plugins together.",
	}, func() float64 { return float64(usage.Of(os.Getpid()).Allocated) })
	return &metrics{
		registry: registry,
		requests: add.NewCounterVec(prometheus.CounterOpts{
			Name: "evoke_requests_total",
			Help: "Requests, by route and status.",
		}, []string{"route", "code"}),
		seconds: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "evoke_request_duration_seconds",
			Help: "Time to answer, by route.",
		}, []string{"route"}),
		batches: add.NewHistogram(prometheus.HistogramOpts{
			Name:    "evoke_batch_documents",
			Help:    "Documents tagged together.",
			Buckets: prometheus.ExponentialBuckets(1, 2, 9),
		}),
		restarts: add.NewCounter(prometheus.CounterOpts{
			Name: "evoke_restarts_total",
			Help: "Times that the model was loaded again after a plugin died.",
		}),
	}
}

func (m *metrics) count(route string, next http.Handler) http.Handler {
	label := prometheus.Labels{"route": route}
	timed := promhttp.InstrumentHandlerDuration(m.seconds.MustCurryWith(label), next)
	return promhttp.InstrumentHandlerCounter(m.requests.MustCurryWith(label), timed)
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}
