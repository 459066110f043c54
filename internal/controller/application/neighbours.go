package application

import (
	"encoding/json"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/manifest"
)

// neighbours are the peers on one server, under whichever login or account.
type neighbours struct{ peers }

// Others implements pipeline.Peers.
func (n neighbours) Others(s *pipeline.Subject, written []*manifest.Live) (others []*pipeline.Subject) {
	apps := map[types.NamespacedName]*argo.Application{}
	for _, app := range n.c.plane.Apps.List() {
		apps[keyOf(app)] = app
	}
	for _, object := range written {
		known := apps[types.NamespacedName{Namespace: object.Namespace, Name: object.Name}]
		app := &argo.Application{}
		if (known == nil || newer(object.ResourceVersion, known.ResourceVersion)) && json.Unmarshal(object.JSON, app) == nil && n.c.Reconciles(app) {
			apps[keyOf(app)] = app
		}
	}
	for _, app := range apps {
		if app.UID == s.App.UID || app.DeletionTimestamp != nil {
			continue
		}
		if other, err := n.c.subject(app); err == nil && other.Destination.Server == s.Destination.Server {
			others = append(others, other)
		}
	}
	slices.SortFunc(others, func(a, b *pipeline.Subject) int { return strings.Compare(a.Instance, b.Instance) })
	return others
}
