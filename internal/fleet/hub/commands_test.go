package hub

import (
	"strings"
	"testing"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/fleet/wire"
)

func TestAnOperationStaysUntilItHasEnded(t *testing.T) {
	s := newScene(t)
	s.app.Operation = alicesSync()
	s.orders("live")
	s.settle()
	s.orders("live c1:sync")
	s.runs("7-x", argo.OperationRunning, wire.Outcome{ID: "c1"})
	s.orders("live")
	s.shows("asked=true", "Running")
	// The agent forgets old outcomes.
	s.runs("7-x", argo.OperationRunning)
	s.orders("live")
	s.runs("7-x", argo.OperationSucceeded)
	s.shows("asked=false", "Succeeded")
}

func TestAnOperationWaitsForTheSpecAndForAnotherOperation(t *testing.T) {
	s := newScene(t)
	s.app.Spec.Source.Path = "v2"
	s.asksForSync()
	s.orders("live")
	s.reported.Taken = s.edition
	s.runs("6-x", argo.OperationRunning)
	s.orders("live")
	s.runs("6-x", argo.OperationSucceeded)
	s.orders("live c1:sync")
}

func TestAnOperationThatNeverBegins(t *testing.T) {
	for name, test := range map[string]struct {
		then func(*scene)
		want string
	}{
		"expires":    {func(s *scene) { s.now = s.now.Add(commandLife); s.orders("live") }, "Error: expired"},
		"is refused": {func(s *scene) { s.runs("6-x", argo.OperationSucceeded, wire.Outcome{ID: "c1", Refusal: "no"}) }, "Error: agent edge refuses it: no"},
		"has manifests": {func(s *scene) {
			s.app.Operation.Sync.Manifests = []string{"kind: Secret"}
			s.orders("live")
		}, "Error: local manifests"},
		"was for another agent": {func(s *scene) { s.agent = "other"; s.orders("live") }, "Error: spec.destination changed"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.runs("6-x", argo.OperationSucceeded)
			s.asksForSync()
			test.then(s)
			s.settle()
			s.shows("asked=false", test.want)
			if state := s.app.Status.OperationState; state.Operation.Sync.Manifests != nil || s.app.Status.ReconciledAt.Before(state.FinishedAt) {
				t.Errorf("got %+v", s.app.Status)
			}
			s.runs("6-x", argo.OperationSucceeded)
			s.shows(test.want)
			s.runs("8-x", argo.OperationFailed)
			s.shows("Failed")
		})
	}
}

func TestTermination(t *testing.T) {
	for name, ask := range map[string]func(*argo.Application){
		"by the phase":              func(app *argo.Application) { app.Status.OperationState.Phase = argo.OperationTerminating },
		"by removing the operation": func(app *argo.Application) { app.Operation = nil },
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.asksForSync()
			s.runs("7-x", argo.OperationRunning, wire.Outcome{ID: "c1"})
			ask(s.app)
			s.settle()
			s.shows("Terminating")
			s.orders("live c2:terminate")

			later := *s
			later.entry, _ = newEntry(&wire.AppReport{Taken: s.edition, Status: argo.ApplicationStatus{OperationState: &argo.OperationState{Phase: argo.OperationRunning}}})
			later.orders("live")

			s.runs("7-x", argo.OperationRunning, wire.Outcome{ID: "c2", Refusal: "not allowed"})
			s.shows("Running", "AgentCommandError: Agent edge refuses to terminate the operation: not allowed")
			s.orders("live")
			s.now = s.now.Add(complaintLife)
			s.settle()
			s.shows("conditions=0")
		})
	}
}

func TestRefresh(t *testing.T) {
	s := newScene(t)
	asks := func(kind string) {
		s.app.Annotations[argo.AnnotationKeyRefresh] = kind
		s.settle()
	}
	over := func() {
		t.Helper()
		if len(s.app.Annotations) > 0 {
			t.Fatalf("the annotations are %v", s.app.Annotations)
		}
	}
	asks("normal")
	s.orders("live c1:normal")
	asks("hard")
	s.reports(func(r *wire.AppReport) { r.Outcomes = []wire.Outcome{{ID: "c1"}} })
	s.orders("live c2:hard")
	s.reports(func(r *wire.AppReport) { r.Outcomes = []wire.Outcome{{ID: "c2"}} })
	over()

	asks("normal")
	s.now = s.now.Add(refreshLife)
	s.settle()
	s.shows("has not refreshed the app")
	over()

	s.fallsSilent()
	asks("normal")
	over()
}

func TestARestoreVoidsCommandsAndTerminatesNothing(t *testing.T) {
	s := newScene(t)
	s.asksForSync()
	s.runs("7-x", argo.OperationRunning, wire.Outcome{ID: "c1"})
	s.app.Status.OperationState.Phase = argo.OperationTerminating
	s.settle()
	s.void = true
	s.orders("frozen")
	s.settle()
	s.shows("asked=false", "Running")
	s.orders("live")

	s.held = "held after a restore"
	s.runs("7-x", argo.OperationSucceeded)
	s.asksForSync()
	s.shows("Error: the app is held", "RestoreHold")
	s.orders("frozen")
}

func TestALocalAppIsSyncedFromItsOwnSources(t *testing.T) {
	s := newScene(t)
	s.local, s.app.Finalizers = true, []string{argo.ResourcesFinalizerName}
	s.app.Operation = alicesSync()
	s.app.Operation.Sync.Source = s.app.Spec.Source
	s.settle()
	s.shows("finalizers=[]")
	s.orders("c1:sync")
	if c := s.commands(ticket{})[0]; c.UID != "" || c.Operation.Sync.Source != nil || len(c.Operation.Info) > 0 || c.Within != commandLife {
		t.Errorf("got %+v with %+v", c, c.Operation)
	}
}

func TestAnOperationDoesNotFollowItsAppToAnAgent(t *testing.T) {
	s := newScene(t)
	s.entry, s.app.Operation = nil, alicesSync()
	s.app.Status.OperationState = &argo.OperationState{Phase: argo.OperationRunning, Operation: *alicesSync()}
	s.settle()
	s.shows("asked=false", "Failed: spec.destination changed")
}

func TestHoldsPinsAndApprovals(t *testing.T) {
	s := newScene(t)
	s.runs("7-x", argo.OperationRunning)
	approval := &moor.Approval{Digest: strings.Repeat("a", 64), By: "alice"}
	s.reported.State = moor.ApplicationStateSpec{PlanHold: &moor.PlanHold{For: "7-x"}, Pin: &moor.Pin{For: "5"}, Pause: &moor.Pause{}, Approval: &moor.Approval{By: "forged"}}
	state := moor.ApplicationStateSpec{Approval: approval}
	reflectState(&state, &s.reported)
	if state.PlanHold.For != noted(s.app.Status.OperationState, infoID) || state.Pin == nil || state.Pause != nil || state.Approval != approval {
		t.Fatalf("got %+v", state)
	}
	before := state
	if reflectState(&state, &s.reported); state != before {
		t.Fatalf("the same report gives %+v", state)
	}

	state.Pin, state.Unpin, s.reported.Spent = nil, "5", approval.DeepCopy()
	if reflectState(&state, &s.reported); state.Pin != nil || state.Unpin != "5" || state.Approval != nil {
		t.Fatalf("got %+v", state)
	}
	s.reported.State = moor.ApplicationStateSpec{}
	if reflectState(&state, &s.reported); state != (moor.ApplicationStateSpec{}) {
		t.Fatalf("got %+v", state)
	}
}
