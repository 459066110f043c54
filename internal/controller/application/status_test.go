package application

import (
	"fmt"
	"testing"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

func TestDescribe(t *testing.T) {
	for name, c := range map[string]struct {
		item *plan.Item
		want string
	}{
		"in sync":          {synced("a"), "Synced: Synced"},
		"drifted":          {drifted("a"), "OutOfSync: OutOfSync"},
		"missing":          {missing("a"), "OutOfSync: OutOfSync Missing"},
		"extra":            {extra("a"), "OutOfSync: OutOfSync prune"},
		"spared":           {extra("a", manifest.SyncOptions, "Prune=false"), "OutOfSync: OutOfSync prune"},
		"to be confirmed":  {synced("a", manifest.SyncOptions, "Delete=confirm"), "Synced: Synced confirm"},
		"IgnoreExtraneous": {extra("a", manifest.CompareOptions, "IgnoreExtraneous"), "Synced: OutOfSync prune"},
		"deferred":         {extra("a", manifest.PruneAfter, "Deployment/web"), "Synced: OutOfSync prune"},
		"a hook not run":   {missing("a", manifest.Hook, "Sync"), "Synced:"},
		"a hook left over": {extra("a", manifest.Hook, "Sync"), "Synced:  hook"},
		"a child":          {with(extra("a"), func(i *plan.Item) { i.Live.Dependent = true }), "Synced:"},
		"the namespace":    {with(drifted("a"), func(i *plan.Item) { i.Implied = true }), "OutOfSync:"},
	} {
		resources, status := describe(items{c.item}, plan.Options{})
		got := string(status) + ":"
		for _, r := range resources {
			got += " " + string(r.Status)
			for word, set := range map[string]bool{"prune": r.RequiresPruning, "hook": r.Hook, "confirm": r.RequiresDeletionConfirmation, "Missing": r.Health != nil} {
				if set {
					got += " " + word
				}
			}
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAppHealth(t *testing.T) {
	in := func(code argo.HealthStatusCode, item *plan.Item) *plan.Item {
		return with(item, func(i *plan.Item) { i.Health.Code = code })
	}
	for i, c := range []struct {
		items items
		want  argo.HealthStatusCode
	}{
		{nil, "Healthy"},
		{items{missing("a"), missing("b")}, "Missing"},
		{items{missing("a"), synced("b")}, "Healthy"},
		{items{in("Suspended", synced("a")), in("Progressing", synced("b")), synced("c")}, "Progressing"},
		{items{in("Degraded", extra("a")), in("Progressing", synced("b"))}, "Degraded"},
		{items{in("Degraded", synced("a", manifest.Hook, "Sync")), in("Degraded", synced("self")), in("Degraded", synced("b", manifest.IgnoreHealthCheck, "true"))}, "Healthy"},
		{items{synced("a", manifest.Hook, "Sync"), missing("b")}, "Missing"},
	} {
		if got := appHealth(c.items, synced("self").Key); got != c.want {
			t.Errorf("case %d: got %s, want %s", i, got, c.want)
		}
	}
}

func TestUnknownKeepsEveryKindAndNoVerdict(t *testing.T) {
	before, _ := describe(items{missing("a"), synced("b"), extra("c")}, plan.Options{})
	after := unknown(before, nil)
	if len(after) != 3 {
		t.Fatalf("got %+v", after)
	}
	for _, r := range after {
		if r.Status != argo.SyncStatusCodeUnknown || r.Health != nil {
			t.Errorf("%s is still %s and %v", r.Name, r.Status, r.Health)
		}
	}
}

func TestStampIsBoundedAndComesToRest(t *testing.T) {
	conditions := func(failure string) (list []argo.ApplicationCondition) {
		for i := range 60 {
			list = append(list, argo.ApplicationCondition{Type: "AWarning", Message: fmt.Sprint(i / 2)})
		}
		return append(list, argo.ApplicationCondition{Type: "SyncError", Message: fmt.Sprintf("%s%9000s", failure, "")})
	}
	first := stamp(conditions("one"), nil, noon)
	if len(first) != 1+conditionsPerType || first[0].Type != "SyncError" || len(first[0].Message) > maxMessage || first[2].Message != "1" {
		t.Fatalf("got %d conditions, starting with a %s of %d bytes", len(first), first[0].Type, len(first[0].Message))
	}
	later := noon.Add(time.Hour)
	if !manifest.EqualJSON(stamp(conditions("one"), first, later), first) {
		t.Error("the same conditions would be written again")
	}
	if next := stamp(conditions("two"), first, later); !next[0].LastTransitionTime.Time.Equal(later) || !manifest.EqualJSON(next[1:], first[1:]) {
		t.Error("exactly the changed condition must get a new time")
	}
}
