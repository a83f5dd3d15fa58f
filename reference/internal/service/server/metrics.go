package server

import (
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/nodionbot/conformance/reference/internal/fetch"
)

// No label takes a value that a client or a site chooses.
type metrics struct {
	registry                 *prometheus.Registry
	calls, fetches, requests *prometheus.CounterVec
	fetchSeconds             prometheus.Histogram
}

func newMetrics(s *Server) *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(prometheus.WrapRegistererWithPrefix("nodionbot_", registry))
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	gauge := func(name, help string, value func() int) {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(value()) })
	}

	gauge("fetches_in_progress", "Fetches that have begun and not ended.", s.fetches.Inside)
	gauge("requests_in_flight", "Requests to origins that hold a slot.", s.requests.Inside)
	gauge("requests_waiting", "Requests to origins that wait for a slot.", s.requests.Waiting)
	gauge("buffered_bytes", "Bytes of calls and replies that are held for clients.", func() int { return int(s.buffers.held.Load()) })
	gauge("store_up", "1 if the state is whole and can be read and written, else 0.", func() int {
		if s.checkStore() != nil {
			return 0
		}
		return 1
	})
	return &metrics{
		registry: registry,
		calls:    counter("http_responses_total", "Answers to clients.", "path", "code"),
		fetches:  counter("fetches_total", "Fetches that have ended, those of batches too.", "outcome", "reason"),
		requests: counter("origin_requests_total", "Requests sent to origins, for a page, robots.txt or a rendered page's resource.", "kind", "outcome"),
		fetchSeconds: add.NewHistogram(prometheus.HistogramOpts{
			Name: "fetch_duration_seconds", Help: "Time of a fetch, with its waits and all its hops.",
			Buckets: []float64{.01, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 60},
		}),
	}
}

func (m *metrics) handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 8})
}

func (m *metrics) call(path string, status int) {
	m.calls.WithLabelValues(path, strconv.Itoa(status)).Inc()
}

func (m *metrics) fetch(result fetch.Result, took time.Duration) {
	m.fetches.WithLabelValues(string(result.Outcome), string(result.Reason)).Inc()
	m.fetchSeconds.Observe(took.Seconds())
}

func (m *metrics) request(event fetch.Event) {
	if event.Sent {
		m.requests.WithLabelValues(string(event.Kind), event.Outcome).Inc()
	}
}
