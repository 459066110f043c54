package doctor

import (
	"cmp"
	"context"
	"slices"

	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/settings"
)

// Inside makes one of the checks crd, permissions, leader, argo-cd and disk, as the user of a plane.
// Unlike an Exam it lists nothing, and takes what it needs from the plane's view. So a running Moor can afford it.
func Inside(ctx context.Context, plane *control.Plane, dataDir, name string) []Check {
	e := &Exam{
		options: Options{Namespace: plane.Namespace, DataDir: dataDir, Selector: DefaultSelector, Timeout: DefaultTimeout},
		plane:   plane, facts: facts{settings: cmp.Or(plane.Settings(), settings.Defaults())},
	}
	for _, app := range plane.Apps.List() {
		e.apps = append(e.apps, *app)
	}
	tasks := append(e.crdTasks(),
		newTask("permissions", plane.Namespace, e.permissions), e.leaderTask(), newTask("argo-cd", plane.Namespace, e.rivals), e.diskTask())
	return e.perform(ctx, slices.DeleteFunc(tasks, func(t task) bool { return t.Name != name })...)
}
