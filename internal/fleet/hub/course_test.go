package hub

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/fleet/wire"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/settings"
)

// scene is one app of the agent edge, which has taken it in and finds it Synced and Healthy.
type scene struct {
	*testing.T
	course
	reported wire.AppReport
	minted   int
}

func newScene(t *testing.T) *scene {
	app := &argo.Application{
		ObjectMeta: metav1.ObjectMeta{Namespace: "argocd", Name: "web", UID: "u1", Annotations: map[string]string{}},
		Spec: argo.ApplicationSpec{
			Source: &argo.ApplicationSource{RepoURL: "https://git.example/team/web", Path: "."}, Destination: argo.ApplicationDestination{Name: "edge", Namespace: "shop"},
		},
	}
	s := &scene{T: t, course: course{
		app: app, agent: "edge", name: "web", contact: contact{touch: heard}, placed: true, now: time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC),
	}}
	s.reported = wire.AppReport{Name: "web", UID: "u1", Taken: editionOf(app), Status: argo.ApplicationStatus{
		Sync: argo.SyncStatus{Status: argo.SyncStatusCodeSynced}, Health: argo.AppHealthStatus{Status: argo.HealthStatusHealthy},
		Resources: []argo.ResourceStatus{{Kind: "Service", Name: "web", Status: argo.SyncStatusCodeSynced, Health: &argo.HealthStatus{Status: argo.HealthStatusHealthy}}},
	}}
	s.reports(func(*wire.AppReport) {})
	return s
}

// settle stores revisions until the app is at rest, which must take one write.
func (s *scene) settle() {
	s.Helper()
	s.edition = editionOf(s.app)
	mint := func() string { s.minted++; return fmt.Sprint("c", s.minted) }
	s.app = revise(&s.course, mint).next
	s.void = false
	later := s.course
	later.now = s.now.Add(time.Second)
	if ops := changes(s.app, revise(&later, mint).next); len(ops) > 0 {
		s.Fatalf("the app does not come to rest: %+v", ops)
	}
}

func (s *scene) reports(change func(*wire.AppReport)) {
	s.Helper()
	change(&s.reported)
	s.entry, _ = newEntry(&s.reported)
	s.settle()
}

// runs has the agent report an operation of alice.
func (s *scene) runs(id string, phase argo.OperationPhase, outcomes ...wire.Outcome) {
	s.Helper()
	s.reports(func(r *wire.AppReport) {
		r.Outcomes, r.Status.OperationState = outcomes, &argo.OperationState{Phase: phase, Operation: *alicesSync()}
		r.Status.OperationState.Operation.Info = []*argo.Info{{Name: infoID, Value: id}}
	})
}

func alicesSync() *argo.Operation {
	return &argo.Operation{Sync: &argo.SyncOperation{}, InitiatedBy: argo.OperationInitiator{Username: "alice"}}
}

func (s *scene) asksForSync() {
	s.Helper()
	s.app.Operation = alicesSync()
	s.settle()
}

func (s *scene) deletes(finalizers ...string) {
	s.Helper()
	s.app.DeletionTimestamp, s.app.Finalizers = &metav1.Time{Time: s.now}, append(s.app.Finalizers, finalizers...)
	s.settle()
}

func (s *scene) fallsSilent() {
	s.Helper()
	s.contact, s.entry = contact{touch: silent, admitted: true, lastSeen: s.now.Add(-time.Minute)}, nil
	s.settle()
}

func plainWorld() world {
	return world{
		cluster: settings.Cluster{Name: "edge", Server: "agent://edge"}, policies: func(string) []*moor.Policy { return nil },
		project: func(string) *argo.AppProject { return &argo.AppProject{} },
	}
}

// orders checks what the agent is told, in short.
func (s *scene) orders(want string) {
	s.Helper()
	var got []string
	orders := plainWorld().orders([]*course{&s.course}, nil, nil)
	for _, app := range orders.Assignment.Apps {
		got = append(got, map[bool]string{false: "live", true: "frozen"}[app.Frozen])
	}
	for _, c := range orders.Commands {
		got = append(got, fmt.Sprintf("%s:%s%s%s", c.ID, map[bool]string{true: "sync"}[c.Operation != nil], c.Refresh, map[bool]string{true: "terminate"}[c.Terminate]))
	}
	for _, tombstone := range orders.Tombstones {
		got = append(got, fmt.Sprint("tombstone:", len(tombstone.Finalizers)))
	}
	if strings.Join(got, " ") != want {
		s.Fatalf("the orders are %q, want %q", got, want)
	}
}

// shows checks that the app, in short, has each of some texts.
func (s *scene) shows(texts ...string) {
	s.Helper()
	status := s.app.Status
	got := fmt.Sprintf("%s/%s asked=%t finalizers=%v", status.Sync.Status, status.Health.Status, s.app.Operation != nil, s.app.Finalizers)
	if state := status.OperationState; state != nil {
		got += fmt.Sprintf(" %s: %s", state.Phase, state.Message)
	}
	got += fmt.Sprint(" conditions=", len(status.Conditions))
	for _, c := range status.Conditions {
		got += fmt.Sprintf(" %s: %s", c.Type, c.Message)
	}
	if slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(got, text) }) {
		s.Fatalf("the app shows %s\nwant %q", got, texts)
	}
}

func TestAnAppGoesDownOnlyWithItsFinalizer(t *testing.T) {
	s := newScene(t)
	s.app.Finalizers, s.app.Status, s.entry = nil, argo.ApplicationStatus{}, nil
	s.orders("")
	s.settle()
	s.shows("Unknown/Progressing", "finalizers=[agent.moorcd.io/edge]", "AgentPending")
	s.orders("live")
}

func TestDeletion(t *testing.T) {
	const cascade = argo.ResourcesFinalizerName
	for name, test := range map[string]struct {
		arrange       func(*scene)
		orders, shows string
	}{
		"with nothing in its way": {func(*scene) {}, "frozen tombstone:1", "Unknown/Progressing"},
		"paused on the hub":       {func(s *scene) { s.state.Pause = &moor.Pause{Reason: "audit"} }, "live", "DeletionError: paused: audit"},
		"paused on the agent": {func(s *scene) {
			s.reports(func(r *wire.AppReport) { r.State.Pause = &moor.Pause{Reason: "audit"} })
		}, "live", "DeletionError: paused on agent edge"},
		"protected":       {func(s *scene) { s.app.Annotations[manifest.Protect] = "true" }, "live", "DeletionError: the Application is protected"},
		"needed":          {func(s *scene) { s.dependents = "waiting for db" }, "live", "DeletionError: waiting for db"},
		"just edited":     {func(s *scene) { s.app.Spec.Destination.Namespace = "bank" }, "live", "Unknown/Progressing"},
		"held":            {func(s *scene) { s.held = "held after a restore" }, "frozen", "RestoreHold"},
		"with no project": {func(s *scene) { s.placed, s.invalid = false, fmt.Errorf("no project") }, "frozen", "DeletionError: no project"},
		"with no Agent":   {func(s *scene) { s.touch, s.entry = missing, nil }, "frozen", `DeletionError: there is no Agent "edge"`},
		"of a silent one": {(*scene).fallsSilent, "frozen", "DeletionError: waiting for agent edge to connect"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			test.arrange(s)
			s.deletes(cascade)
			s.orders(test.orders)
			s.shows(test.shows, "finalizers=[agent.moorcd.io/edge "+cascade+"]")
		})
	}

	s := newScene(t)
	s.state.Pause = &moor.Pause{Reason: "audit"}
	s.deletes("example.com/other")
	s.orders("frozen tombstone:0")
	s.entry = nil
	s.settle()
	s.shows("finalizers=[agent.moorcd.io/edge example.com/other]")
	s.lacks, s.held = true, "held after a restore"
	s.settle()
	s.shows("finalizers=[agent.moorcd.io/edge example.com/other]")
	s.held = ""
	s.settle()
	s.shows("finalizers=[example.com/other]")
}
