// Package agent is the agent's side of apps. It keeps what a hub assigns as ordinary objects of the control namespace,
// carries out the hub's commands and tombstones, and reports the status of all apps.
package agent

import (
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
)

// FromHub returns the UID of the hub's app that a local one was made for. It is false for an app that was made in this cluster.
func FromHub(app *argo.Application) (types.UID, bool) {
	// A copy of the app under another name is not the hub's.
	if uid := app.Annotations[moor.HubUID]; uid != "" && app.Annotations[moor.HubName] == app.Name {
		return types.UID(uid), true
	}
	return "", false
}
