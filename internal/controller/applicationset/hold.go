package applicationset

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/words"
)

const namesShown = 50

// weigh returns the list of deletions to keep on record, or nil, and why they wait, or "".
//
// Deletions that wait go on waiting, however few they become: the apps that are
// made in their place must not lower their share until they go unasked.
func weigh(set *argo.ApplicationSet, c *Changes, hold *moor.DeletionHold, now time.Time) (next *moor.DeletionHold, waiting string) {
	listed := map[types.UID]bool{}
	if hold != nil {
		for _, d := range hold.Deletions {
			listed[d.UID] = true
		}
	}
	// On a cluster with only Argo CD's CRDs, the condition is all that outlives a restart.
	forgotten := hold == nil && conditionOf(&set.Status, argo.ApplicationSetConditionResourcesUpToDate).Reason == reasonHeld
	if len(c.Delete) == 0 || !c.Mass && !forgotten && !slices.ContainsFunc(c.Delete, func(app *argo.Application) bool { return listed[app.UID] }) {
		return nil, ""
	}
	guarded, names := make([]*plan.Step, len(c.Delete)), make([]string, len(c.Delete))
	for i, app := range c.Delete {
		key := manifest.Key{Group: manifest.ApplicationKind.Group, Kind: manifest.ApplicationKind.Kind, Namespace: app.Namespace, Name: app.Name}
		guarded[i], names[i] = &plan.Step{Item: &plan.Item{Key: key, Live: &manifest.Live{UID: app.UID}}}, app.Name
	}
	approval := gate.Approve(hold, guarded, set.Annotations[manifest.DeletionApproved], now)
	if approval.Hold != hold {
		approval.Hold.For = setKind
	}
	if approval.Approved != nil {
		return approval.Hold, ""
	}
	list := words.Some(names, namesShown)
	if len(names) > namesShown {
		list += fmt.Sprintf(", which ApplicationState %s lists", stateName(set))
	}
	waiting = fmt.Sprintf("waiting for approval: %d of the set's %d apps are no longer generated. To confirm their deletion, set the annotation %s on the ApplicationSet to the current time. They are: %s",
		len(names), c.owned, manifest.DeletionApproved, list)
	if approval.Remark != "" {
		waiting += ". The annotation's value " + approval.Remark
	}
	return approval.Hold, waiting
}

// Held returns the deletions of a set that still wait for approval, or nil, and what its status says of them. state may be nil.
func Held(set *argo.ApplicationSet, state *moor.ApplicationState, now time.Time) (hold *moor.DeletionHold, message string) {
	condition := conditionOf(&set.Status, argo.ApplicationSetConditionResourcesUpToDate)
	if state == nil || state.Spec.DeletionHold == nil || condition.Reason != reasonHeld ||
		gate.Approve(state.Spec.DeletionHold, nil, set.Annotations[manifest.DeletionApproved], now).Approved != nil {
		return nil, ""
	}
	return state.Spec.DeletionHold, condition.Message
}

// stateName is the name of a set's ApplicationState. With the UID in it, it is no app's, and no later set's.
func stateName(set *argo.ApplicationSet) string {
	return strings.TrimRight(set.Name[:min(len(set.Name), 200)], ".-") + "." + string(set.UID)
}

// StateKey names a set's ApplicationState.
func StateKey(set *argo.ApplicationSet) types.NamespacedName {
	return types.NamespacedName{Namespace: set.Namespace, Name: stateName(set)}
}
