package resources

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

func (s service) diff(ctx context.Context, c *api.Caller, q *rpc.DiffQuery) (*rpc.Diff, error) {
	v, err := s.visitAt(ctx, c, api.AppRef{Name: q.Name, Namespace: q.AppNamespace, Project: q.Project},
		revisions{q.Revision, q.SourcePositions, q.Revisions}, application.VisitOptions{})
	if err != nil {
		return nil, err
	}
	defer v.Close()
	return &rpc.Diff{Revisions: v.Desired.Revisions, Objects: v.differences()}, nil
}

func (v *view) differences() (objects []rpc.ObjectDiff) {
	for _, item := range v.Items {
		if outOfSync(item) {
			objects = append(objects, v.difference(item))
		}
	}
	return objects
}

func (v *view) difference(item *plan.Item) rpc.ObjectDiff {
	d := rpc.ObjectDiff{Key: v.mask.key(item.Key), State: rpc.DiffModified, Note: v.withheld[item.Key]}
	switch {
	case d.Note != "":
		return d
	case item.Live == nil:
		d.State, d.Object = rpc.DiffMissing, v.mask.desired(item.Desired, v.Pass.Settings.Tracking)
	case item.Desired == nil:
		d.State, d.Object = rpc.DiffExtra, v.mask.live(item.Live, nil)
		if err := diff.Normalize(d.Object); err != nil {
			d.Object = nil
		}
	default:
		d.Fields = fieldsOf(item, v.mask)
	}
	switch options := (plan.Options{Sync: v.Pass.SyncOptions()}); {
	case item.Holder != "":
		d.Note = "app " + item.Holder + " has it"
	case item.Live != nil && item.Live.Deleting:
		d.Note = "it is being deleted"
	case item.Verdict.Refusal != nil:
		d.Note = "the API server refuses the change: " + v.mask.Prose(item.Verdict.Refusal.Message)
	case v.guessed[item.Key]:
		d.Note = v.doubt(item.Key)
	case item.Desired == nil && item.Live.Marks.Protected():
		d.Note = "it is protected by its annotation " + manifest.Protect
	case item.Desired == nil && options.Spares(item, "Prune"):
		d.Note = "the sync option Prune keeps it"
	}
	return d
}

func fieldsOf(item *plan.Item, m *mask) (fields []rpc.FieldDiff) {
	for i, author := range diff.Blame(item.Live, item.Verdict.Changes, item.Compare.Predecessors) {
		change := item.Verdict.Changes[i]
		field := rpc.FieldDiff{
			Path: m.Name(change.Path), Live: m.before(change), Git: m.Value(change.After, nil),
			Manager: author.Manager, Drift: author.Manager != "" && !author.Ours,
		}
		if !author.Time.IsZero() {
			field.Time = &metav1.Time{Time: author.Time}
		}
		fields = append(fields, field)
	}
	return fields
}
