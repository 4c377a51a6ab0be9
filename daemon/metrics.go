package daemon

import (
	"regexp"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/bdsl-lang/bdsl/internal/wire"
	"github.com/bdsl-lang/bdsl/runtime/engine"
)

// No label of these metrics takes text from an event: it could be a secret, and could take any number of values.
type metrics struct {
	registry      *prometheus.Registry
	decisions     *prometheus.CounterVec
	latency       *prometheus.HistogramVec
	evidence      *prometheus.CounterVec
	reloads       *prometheus.CounterVec
	reloadLatency prometheus.Histogram
	refusals      *prometheus.CounterVec
}

func newMetrics(d *Daemon) *metrics {
	registry := prometheus.NewRegistry()
	liveHeap := collectors.WithGoCollectorRuntimeMetrics(collectors.GoRuntimeMetricsRule{Matcher: regexp.MustCompile(`^/gc/heap/live:bytes$`)})
	registry.MustRegister(collectors.NewGoCollector(liveHeap), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return add.NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	flag := func(name, help string, isSet func(Status) bool) {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 {
			if isSet(d.Status()) {
				return 1
			}
			return 0
		})
	}
	m := &metrics{
		registry:  registry,
		decisions: counter("bdsl_decisions_total", "Decisions made.", "action", "cause", "shadow"),
		evidence:  counter("bdsl_evidence_total", "Pieces of evidence learned from events.", "belief"),
		reloads:   counter("bdsl_reloads_total", "Changes of the policy folder, by whether they loaded.", "result"),
		refusals:  counter("bdsl_refused_requests_total", "Requests refused for their token, Host or Origin.", "status"),
		latency: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "bdsl_event_duration_seconds", Help: "Time to decide and commit an event.", Buckets: prometheus.ExponentialBuckets(25e-6, 2, 16),
		}, []string{"type"}),
		reloadLatency: add.NewHistogram(prometheus.HistogramOpts{
			Name: "bdsl_reload_duration_seconds", Help: "Time to compile, test and swap in a policy.", Buckets: prometheus.ExponentialBuckets(2.5e-3, 2, 11),
		}),
	}
	m.reloads.WithLabelValues("ok") // so that an alert sees the first rise
	m.reloads.WithLabelValues("failed")
	add.NewCounterFunc(prometheus.CounterOpts{Name: "bdsl_store_errors_total", Help: "Reads and writes of the store that failed."},
		func() float64 { return float64(d.store.Health().Failures) })
	flag("bdsl_store_ok", "Whether the latest write to the store succeeded.", func(s Status) bool { return s.Store.Error == "" })
	flag("bdsl_policy_ok", "Whether the policy folder loads.", func(s Status) bool { return s.Error == "" })
	if d.options.Fleet.URL != "" {
		flag("bdsl_fleet_connected", "Whether the latest round with the fleet succeeded.", func(s Status) bool { return s.Fleet.Connected })
	}
	registry.MustRegister(auditMetrics{d})
	return m
}

// auditMetrics are there only while the export is on, so they are described to nobody beforehand.
type auditMetrics struct{ *Daemon }

func (auditMetrics) Describe(chan<- *prometheus.Desc) {}

func (a auditMetrics) Collect(into chan<- prometheus.Metric) {
	status := a.audit.Status()
	if status == nil {
		return
	}
	add := func(kind prometheus.ValueType, name, help string, value float64) {
		into <- prometheus.MustNewConstMetric(prometheus.NewDesc("bdsl_audit_"+name, help, nil, nil), kind, value)
	}
	var ok, failedAt float64
	if status.Error == "" {
		ok = 1
	}
	if !status.FailedAt.IsZero() {
		failedAt = float64(status.FailedAt.Unix())
	}
	add(prometheus.GaugeValue, "ok", "Whether the latest try to export succeeded.", ok)
	add(prometheus.GaugeValue, "pending_records", "Records that wait to be exported.", float64(status.Pending))
	add(prometheus.GaugeValue, "lag_seconds", "The age of the oldest record that waits.", status.Lag)
	add(prometheus.GaugeValue, "last_error_timestamp_seconds", "When the export last failed, or 0.", failedAt)
	add(prometheus.CounterValue, "sent_total", "Records that the receiver accepted.", float64(status.Sent))
	add(prometheus.CounterValue, "rejected_total", "Records that the receiver rejected for good.", float64(status.Rejected))
	add(prometheus.CounterValue, "failures_total", "Tries to export that failed.", float64(status.Failures))
}

func (m *metrics) count(record *engine.Record) {
	if reply := &record.Reply; reply.Action != "" && (record.Event.Type == wire.Call || record.Event.Type == wire.Decide) {
		m.decisions.WithLabelValues(reply.Action, reply.Cause, strconv.FormatBool(record.Event.Shadow)).Inc()
	}
	for _, evidence := range record.Evidence {
		m.evidence.WithLabelValues(evidence.Belief).Inc()
	}
}

// timed is only for events that the engine accepted, whose types are few.
func (m *metrics) timed(eventType string, took time.Duration) {
	m.latency.WithLabelValues(eventType).Observe(took.Seconds())
}

func (m *metrics) reloaded(ok bool, took time.Duration) {
	result := "failed"
	if ok {
		result = "ok"
	}
	m.reloads.WithLabelValues(result).Inc()
	m.reloadLatency.Observe(took.Seconds())
}

func (m *metrics) refused(status int) { m.refusals.WithLabelValues(strconv.Itoa(status)).Inc() }
