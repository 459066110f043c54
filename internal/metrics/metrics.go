// Package metrics counts what Moor does, for Prometheus. Where Argo CD has the metric, name and labels are Argo CD's.
package metrics

import (
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
)

// Part is what one of Argo CD's processes reports.
type Part int

// The parts. Controller has all that the others do not.
const (
	Controller Part = iota
	API
	Repositories
)

// Metrics are those of one process. They are safe for concurrent use.
type Metrics struct {
	// registry is the Controller's. Every handler serves runtime.
	registry, runtime *prometheus.Registry
	parts             map[Part]*prometheus.Registry
	namespace         string
	syncs             *syncs

	reconciles, gitTimes, commitToApplied                           *prometheus.HistogramVec
	requests, events, gitRequests, calls, deliveries, heals, failed *prometheus.CounterVec
	failedListings                                                  *prometheus.CounterVec
}

// New returns metrics that have counted nothing. namespace is the control namespace.
func New(namespace string) *Metrics {
	registry, runtime := prometheus.NewRegistry(), prometheus.NewRegistry()
	parts := map[Part]*prometheus.Registry{Controller: registry, API: prometheus.NewRegistry(), Repositories: prometheus.NewRegistry()}
	in := func(name string) promauto.Factory {
		switch {
		case strings.HasPrefix(name, "grpc_"):
			return promauto.With(parts[API])
		case strings.HasPrefix(name, "argocd_git_"):
			return promauto.With(parts[Repositories])
		}
		return promauto.With(registry)
	}
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return in(name).NewCounterVec(prometheus.CounterOpts{Name: name, Help: help}, labels)
	}
	histogram := func(name, help string, buckets []float64, labels ...string) *prometheus.HistogramVec {
		return in(name).NewHistogramVec(prometheus.HistogramOpts{Name: name, Help: help, Buckets: buckets}, labels)
	}
	m := &Metrics{
		registry: registry, runtime: runtime, parts: parts, namespace: namespace, syncs: &syncs{},
		reconciles: histogram("argocd_app_reconcile", "Seconds that one look at an app took.", prometheus.ExponentialBuckets(0.25, 2, 7), "namespace", "dest_server"),
		gitTimes: histogram("argocd_git_request_duration_seconds", "Seconds that a request to a Git server took.",
			[]float64{0.1, 0.25, 0.5, 1, 2, 4, 10, 20}, "repo", "request_type"),
		commitToApplied: histogram("moor_commit_to_applied_seconds", "Seconds from a commit's date to the end of the automatic sync to it.",
			[]float64{1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600}, "project"),
		requests: counter("argocd_app_k8s_request_total", "Requests to the clusters that apps deploy to.",
			"namespace", "server", "response_code", "verb", "resource_kind", "dry_run"),
		events:         counter("argocd_cluster_events_total", "Changes that watches have reported.", "server", "group", "kind"),
		gitRequests:    counter("argocd_git_request_total", "Requests to Git servers.", "repo", "request_type"),
		failed:         counter("argocd_git_fetch_fail_total", "Fetches that failed.", "repo"),
		failedListings: counter("argocd_git_lsremote_fail_total", "Listings of refs that failed.", "repo"),
		calls:          counter("grpc_server_handled_total", "Calls of the API that have ended, by any protocol.", "grpc_service", "grpc_method", "grpc_code"),
		deliveries:     counter("argocd_notifications_deliveries_total", "Tries to deliver a notification.", "trigger", "service", "succeeded"),
		heals:          counter("moor_self_heals_total", "Syncs that were started to undo drift.", "project"),
	}
	registry.MustRegister(m.syncs)
	runtime.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return m
}

// Handler serves some parts. Two scrapes may run at once, since each holds all series in memory.
func (m *Metrics) Handler(parts ...Part) http.Handler {
	gatherers := prometheus.Gatherers{m.runtime}
	for _, part := range parts {
		gatherers = append(gatherers, m.parts[part])
	}
	return promhttp.HandlerFor(gatherers, promhttp.HandlerOpts{MaxRequestsInFlight: 2, ErrorHandling: promhttp.ContinueOnError})
}

// label makes any text a valid value.
func label(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// Reconciled notes one look at an app.
func (m *Metrics) Reconciled(namespace, server string, took time.Duration) {
	m.reconciles.WithLabelValues(namespace, label(server)).Observe(took.Seconds())
}

// Event notes a change that a watch has reported.
func (m *Metrics) Event(server, group, kind string) {
	m.events.WithLabelValues(label(server), label(group), label(kind)).Inc()
}

// GitRequest notes a fetch, or else a listing of refs.
func (m *Metrics) GitRequest(url string, fetch bool, took time.Duration, err error) {
	repo := label(manifest.RedactURL(url))
	// Both series are there before the first failure, so that a rate sees that one too.
	kind, failures, failedFetches := "ls-remote", m.failedListings.WithLabelValues(repo), m.failed.WithLabelValues(repo)
	if fetch {
		kind, failures = "fetch", failedFetches
	}
	m.gitRequests.WithLabelValues(repo, kind).Inc()
	m.gitTimes.WithLabelValues(repo, kind).Observe(took.Seconds())
	if err != nil {
		failures.Inc()
	}
}

// Call notes the end of a call. method is the name of one that exists.
func (m *Metrics) Call(method string, code rpc.Code, _ time.Duration) {
	service, name, _ := strings.Cut(method, "/")
	m.calls.WithLabelValues(service, name, code.String()).Inc()
}

// Delivery notes a try to deliver a notification.
func (m *Metrics) Delivery(trigger, service string, succeeded bool) {
	m.deliveries.WithLabelValues(label(trigger), label(service), strconv.FormatBool(succeeded)).Inc()
}

// SelfHeal notes the start of a sync that undoes drift.
func (m *Metrics) SelfHeal(project string) { m.heals.WithLabelValues(label(project)).Inc() }

// Applied notes that a new commit has been synced to.
func (m *Metrics) Applied(project string, sinceCommit time.Duration) {
	m.commitToApplied.WithLabelValues(label(project)).Observe(max(sinceCommit, 0).Seconds())
}
