package metrics

import (
	"cmp"
	"slices"
	"strconv"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
)

var (
	syncTotal   = describe("argocd_app_sync_total", "Syncs that have ended.", "namespace", "name", "project", "dest_server", "phase", "dry_run")
	syncSeconds = describe("argocd_app_sync_duration_seconds_total", "Seconds that ended syncs took.", "namespace", "name", "project", "dest_server")
)

// syncs counts for each app. A CounterVec would take ten times the memory, and keep the apps that are gone.
type syncs struct {
	mu   sync.Mutex
	apps map[types.NamespacedName]*tally
}

// tally starts again when its app moves to another project or cluster.
type tally struct {
	project, server string
	seconds         float64
	outcomes        []outcome
}

type outcome struct {
	phase  argo.OperationPhase
	dryRun bool
	count  float64
}

// Synced notes the end of an app's operation.
func (m *Metrics) Synced(app *argo.Application, server string) {
	s, state := m.syncs, app.Status.OperationState
	key, project := types.NamespacedName{Namespace: app.Namespace, Name: app.Name}, cmp.Or(app.Spec.Project, "default")
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.apps == nil {
		s.apps = map[types.NamespacedName]*tally{}
	}
	t := s.apps[key]
	if t == nil || t.project != project || t.server != server {
		t = &tally{project: project, server: server}
		s.apps[key] = t
	}
	if state.FinishedAt != nil {
		t.seconds += max(state.FinishedAt.Sub(state.StartedAt.Time).Seconds(), 0)
	}
	dryRun := state.Operation.Sync != nil && state.Operation.Sync.DryRun
	i := slices.IndexFunc(t.outcomes, func(o outcome) bool { return o.phase == state.Phase && o.dryRun == dryRun })
	if i < 0 {
		i, t.outcomes = len(t.outcomes), append(t.outcomes, outcome{phase: state.Phase, dryRun: dryRun})
	}
	t.outcomes[i].count++
}

// Forget drops the counts of an app that is gone.
func (m *Metrics) Forget(key types.NamespacedName) {
	m.syncs.mu.Lock()
	defer m.syncs.mu.Unlock()
	delete(m.syncs.apps, key)
}

// Describe implements prometheus.Collector.
func (s *syncs) Describe(chan<- *prometheus.Desc) {}

// Collect implements prometheus.Collector.
func (s *syncs) Collect(out chan<- prometheus.Metric) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, t := range s.apps {
		emit(out, syncSeconds, prometheus.CounterValue, t.seconds, key.Namespace, key.Name, t.project, t.server)
		for _, o := range t.outcomes {
			emit(out, syncTotal, prometheus.CounterValue, o.count, key.Namespace, key.Name, t.project, t.server, string(o.phase), strconv.FormatBool(o.dryRun))
		}
	}
}
