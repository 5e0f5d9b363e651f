package server

import (
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

type metrics struct {
	requests  *prometheus.CounterVec
	durations *prometheus.HistogramVec
	page      http.Handler
}

func newMetrics(s *Server) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	gauge := func(name, help string, value *atomic.Int64) {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(value.Load()) })
	}
	gauge("regioncap_queue_requests", "Requests at work or waiting for the models.", &s.queue.used)
	gauge("regioncap_queue_limit", "The most that the queue takes; 0 while the models load.", &s.queue.limit)
	gauge("regioncap_body_bytes", "Bytes of requests in memory.", &s.bodies.used)
	return &metrics{
		requests: add.NewCounterVec(prometheus.CounterOpts{
			Name: "regioncap_requests_total", Help: "Requests answered. Code 499 means that the client left.",
		}, []string{"path", "code"}),
		durations: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "regioncap_request_duration_seconds", Help: "The time from a request's header to the end of its answer.",
			Buckets: prometheus.ExponentialBuckets(0.005, 2, 15),
		}, []string{"path", "code"}),
		page: promhttp.HandlerFor(registry, promhttp.HandlerOpts{}),
	}
}

// count labels requests by their route, never by what a client sent, so that the number of series is bounded.
func (m *metrics) count(pattern string, next http.HandlerFunc) http.Handler {
	_, path, _ := strings.Cut(strings.TrimSuffix(pattern, "{$}"), " ")
	route := prometheus.Labels{"path": path}
	return promhttp.InstrumentHandlerCounter(m.requests.MustCurryWith(route),
		promhttp.InstrumentHandlerDuration(m.durations.MustCurryWith(route), next))
}

func (m *metrics) report(x *exchange) error {
	m.page.ServeHTTP(x.w, x.r)
	return nil
}
