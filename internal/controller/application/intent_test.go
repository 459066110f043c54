package application

import (
	"strings"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

// rewound returns an OutOfSync app whose status says that it synced commit "c1", and the witness's later sync to "c2".
func rewound(policy string, phase argo.OperationPhase) (*argo.Application, *guard.Sync) {
	app := appWith(policy)
	app.Status.OperationState, app.Status.Sync.Status = syncOf(app, argo.OperationSucceeded), argo.SyncStatusCodeOutOfSync
	desired := desiredAt(app, "c2", "o2")
	return app, &guard.Sync{
		Revisions: desired.Revisions, Spec: specDigest(app, desired.Sources), Inputs: inputsDigest(app, desired), Output: short(desired.Digest),
		Phase: phase, Started: noon.Add(time.Hour),
	}
}

func TestARestatedSyncIsNotDueAgain(t *testing.T) {
	for phase, want := range map[argo.OperationPhase]string{argo.OperationSucceeded: "heal", argo.OperationFailed: "nothing"} {
		app, witnessed := rewound("automated: {selfHeal: true}", phase)
		desired := desiredAt(app, "c2", "o2")
		app.Status.OperationState = restated(app, witnessed, desired)
		if got := lastSync(&app.Status); !got.Equal(witnessed) || restated(app, witnessed, desired) != nil {
			t.Errorf("%s: the status has %+v, want %+v once and for all", phase, got, witnessed)
		}
		got := "nothing"
		if operation := decide(app, desired, items{drifted("a")}, new(heals), noon).operation; operation != nil && isFull(operation.Sync) {
			got = "sync"
		} else if operation != nil {
			got = "heal"
		}
		if got != want {
			t.Errorf("%s: drift leads to %s, want %s", phase, got, want)
		}
	}
}

func TestOnlyALaterSyncOfTheSameSpecIsRestated(t *testing.T) {
	for name, change := range map[string]func(*guard.Sync){
		"under way":     func(s *guard.Sync) { s.Phase = argo.OperationRunning },
		"earlier":       func(s *guard.Sync) { s.Started = noon.Add(-time.Hour) },
		"other sources": func(s *guard.Sync) { s.Spec = "other" },
	} {
		app, witnessed := rewound("automated: {}", argo.OperationSucceeded)
		if change(witnessed); restated(app, witnessed, desiredAt(app, "c2", "o2")) != nil {
			t.Errorf("%s: it is restated", name)
		}
	}
}

func TestWhatKeepsAMatchingAppFromResuming(t *testing.T) {
	for name, c := range map[string]struct {
		policy               string
		phase                argo.OperationPhase
		commit, output, want string
	}{
		"the witnessed commit":      {"automated: {}", argo.OperationSucceeded, "c2", "o2", ""},
		"a commit for another app":  {"automated: {}", argo.OperationSucceeded, "c3", "o2", ""},
		"a commit for this app":     {"automated: {}", argo.OperationSucceeded, "c3", "o3", "Git has moved to c3"},
		"it syncs only when asked":  {"automated: {enabled: false}", argo.OperationSucceeded, "c3", "o3", ""},
		"its sync had not finished": {"automated: {}", argo.OperationRunning, "c2", "o2", "under way"},
	} {
		app, witnessed := rewound(c.policy, c.phase)
		if got := unsettled(app, &guard.Intent{Sync: witnessed}, desiredAt(app, c.commit, c.output)); (got == "") != (c.want == "") || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAPinOrPauseThatIsMadeAgainIsAsWitnessed(t *testing.T) {
	app := appWith("automated: {}")
	pin := func(id, to, from string) moor.ApplicationStateSpec {
		return moor.ApplicationStateSpec{Pin: &moor.Pin{For: id, By: id, Revisions: []string{to}, From: moor.Rendering{Output: from}}}
	}
	pause := func(by string, until *metav1.Time) moor.ApplicationStateSpec {
		return moor.ApplicationStateSpec{Pause: &moor.Pause{By: by, Reason: by, Until: until}}
	}
	for name, c := range map[string]struct {
		witnessed, present moor.ApplicationStateSpec
		want               string
	}{
		"the same rollback":       {pin("1", "c1", "o2"), pin("2", "c1", "o2"), ""},
		"one to another commit":   {pin("1", "c1", "o2"), pin("2", "c0", "o2"), "pin"},
		"one from another output": {pin("1", "c1", "o3"), pin("2", "c1", "o2"), "pin"},
		"a pin that was lifted":   {moor.ApplicationStateSpec{}, pin("1", "c1", "o2"), "pin"},
		"the same pause":          {pause("ada", nil), pause("bob", nil), ""},
		"a pause that ends":       {pause("ada", nil), pause("ada", stampOf(noon)), "pause"},
	} {
		if got := strings.Join(intentOf(app, c.present, "").Differences(intentOf(app, c.witnessed, "")), " "); got != c.want {
			t.Errorf("%s: it differs in %q, want %q", name, got, c.want)
		}
	}
}

func TestNoPruneResumesWhileAnotherAppMayHaveTakenTheObject(t *testing.T) {
	app := appWith("automated: {prune: true}")
	extra := []*plan.Item{{Key: manifest.Key{Kind: "ConfigMap", Name: "a"}, Live: &manifest.Live{}}}
	for name, c := range map[string]struct {
		guard.Finding
		waits bool
	}{
		"lost":                   {guard.Finding{State: guard.Lost}, true},
		"rewound":                {guard.Finding{State: guard.Rewound}, true},
		"rewound, and accepted":  {guard.Finding{State: guard.Rewound, Released: &guard.Release{By: "ada"}}, true},
		"rewound, and put right": {guard.Finding{State: guard.Rewound, Released: &guard.Release{}}, false},
		"was being deleted":      {guard.Finding{State: guard.CameBack, Witnessed: &guard.Intent{Deleting: true}}, true},
		"had been deleted":       {guard.Finding{State: guard.CameBack}, false},
		"matched":                {guard.Finding{State: guard.Matched}, false},
	} {
		c.Key = guard.Key{Kind: guard.App, Name: "other"}
		if why := unclaimed(app, extra, &guard.Hold{Findings: []guard.Finding{c.Finding}}); (why != "") != c.waits {
			t.Errorf("%s: it waits because %q", name, why)
		}
	}
}
