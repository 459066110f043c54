package applicationset

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/manifest"
)

func TestMassDeletion(t *testing.T) {
	set, now := setWith(), noon
	var hold *moor.DeletionHold
	// Of some apps, the first few are no longer generated.
	expect := func(what string, gone, of int, held bool) string {
		t.Helper()
		var generated, live []*argo.Application
		for i := range of {
			if live = append(live, liveApp(fmt.Sprint("a", i))); i >= gone {
				generated = append(generated, generatedApp(fmt.Sprint("a", i)))
			}
		}
		now = now.Add(time.Minute)
		var waiting string
		if hold, waiting = weigh(set, new(mustDecide(t, set, generated, among(live...))), hold, now); (waiting != "") != held {
			t.Errorf("%s: waiting is %q", what, waiting)
		}
		return waiting
	}
	approve := func(at time.Time) {
		set.Annotations = map[string]string{manifest.DeletionApproved: at.Format(time.RFC3339)}
	}

	expect("not over ten", 10, 10, false)
	expect("not over half", 11, 22, false)
	approve(now)
	if message := expect("approved beforehand", 11, 20, true); !strings.Contains(message, "11 of the set's 20") || !strings.Contains(message, "a0, a1, a10, a2") {
		t.Error(message)
	}
	expect("new apps do not dilute it", 11, 40, true)
	approve(now.Add(90 * time.Second))
	expect("approved for later", 11, 40, true)
	expect("that time has come", 11, 40, true)
	approve(now)
	expect("one more than was approved", 12, 40, true)
	approve(now)
	expect("approved", 12, 40, false)
	expect("the rest of them", 3, 40, false)
	if expect("none", 0, 40, false); hold != nil {
		t.Error("the list outlived its deletions")
	}
	set.Status.Conditions = []argo.ApplicationSetCondition{{Type: argo.ApplicationSetConditionResourcesUpToDate, Reason: reasonHeld}}
	expect("the list was lost in a restart", 11, 40, true)
}
