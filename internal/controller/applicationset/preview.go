package applicationset

import (
	"context"
	"strings"
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/pipeline"
	"github.com/moorcd/moor/internal/source/forge"
)

// Preview runs a set's generators and returns what the controller would create, update and delete. It writes
// nothing. The plane must be ready, and the set be as the API server has it: its UID says which apps it owns.
// An error is one that the set would report, and for which it would change nothing. A rollout's syncs are not shown.
func Preview(ctx context.Context, plane *control.Plane, sources *pipeline.Sources, set *argo.ApplicationSet) (Changes, error) {
	w := &world{store: store{plane}, sources: sources, hosts: &forge.Hosts{}, set: set, since: time.Now()}
	result, err := w.generate(ctx)
	if err != nil {
		return Changes{}, err
	}
	return decide(set, result.Applications, w.store.surroundings(set.Namespace))
}

// RollsOut reports whether a set syncs its apps itself, step by step.
func RollsOut(plane *control.Plane, set *argo.ApplicationSet) bool {
	return len(store{plane}.surroundings(set.Namespace).steps(set)) > 0
}

// Unsynced names the apps that a rollout may sync once the changes are made.
func (c *Changes) Unsynced() (names []string) {
	for _, m := range c.members {
		if m.live == nil || m.behind || m.live.Status.Sync.Status != argo.SyncStatusCodeSynced {
			names = append(names, m.name)
		}
	}
	return names
}

// Fields names what an update changes, such as spec and metadata.labels.
func (u Update) Fields() []string {
	var fields []string
	for _, op := range appOps(u.Live, u.Next) {
		fields = append(fields, strings.ReplaceAll(op.Path[1:], "/", "."))
	}
	return fields
}
