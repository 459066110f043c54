package control

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
)

// Paused returns the pause that an app is in, or nil.
func (p *Plane) Paused(app *argo.Application) *moor.Pause {
	state := p.States.Get(types.NamespacedName{Namespace: app.Namespace, Name: app.Name})
	if state == nil || !belongs(state, app) {
		return nil
	}
	if pause := state.Spec.Pause; pause != nil && (pause.Until == nil || time.Now().Before(pause.Until.Time)) {
		return pause
	}
	return nil
}

// belongs reports whether a state is an app's, and not left by an earlier one of the name. One that a person wrote has no owner.
func belongs(state *moor.ApplicationState, app *argo.Application) bool {
	return len(state.OwnerReferences) == 0 ||
		slices.ContainsFunc(state.OwnerReferences, func(owner metav1.OwnerReference) bool { return owner.UID == app.UID })
}
