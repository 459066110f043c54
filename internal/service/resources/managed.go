package resources

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

// differsNote is the annotation that tells a client of a difference which no field of the masked object shows.
const differsNote = "moorcd.io/differs"

func appOf(q *rpc.ResourcesQuery) api.AppRef {
	return api.AppRef{Name: q.ApplicationName, Namespace: q.AppNamespace, Project: q.Project}
}

func (s service) managed(ctx context.Context, c *api.Caller, q *rpc.ResourcesQuery) (*rpc.ManagedResourceList, error) {
	v, err := s.visitAt(ctx, c, appOf(q), revisions{}, application.VisitOptions{Reported: true})
	if err != nil {
		return nil, err
	}
	defer v.Close()
	list := &rpc.ManagedResourceList{}
	for _, item := range v.Items {
		wanted := is(q.Group, item.Group) && is(q.Kind, item.Kind) && is(q.Namespace, item.Namespace) && is(q.Name, item.Name)
		if wanted && (item.Managed() && (!item.Implied || outOfSync(item)) || item.Extra()) {
			list.Items = append(list.Items, states(item, v.mask, v.Pass.Settings.Tracking, v.withheld[item.Key]))
		}
	}
	return list, nil
}

// is matches a value against a field of a query, which may be empty.
func is(wanted, value string) bool { return wanted == "" || wanted == value }

// outOfSync reports whether an item makes its app OutOfSync.
func outOfSync(item *plan.Item) bool {
	switch {
	case item.Implied:
		return item.Live != nil && item.Holder == "" && item.OutOfSync()
	case item.Managed():
		return item.OutOfSync()
	}
	return item.Extra() && !item.Deferred() && !slices.Contains(item.Marks().List(manifest.CompareOptions), "IgnoreExtraneous")
}

// states describes an item to a client that works out a diff by itself: a three-way merge of the target into the
// normalized live state. That state is therefore the target, with live values only where Moor has found a difference.
func states(item *plan.Item, m *mask, tracking manifest.Tracking, withheld string) rpc.ResourceDiff {
	key := m.key(item.Key)
	var target, live, normalized map[string]any
	d := rpc.ResourceDiff{Group: key.Group, Kind: key.Kind, Namespace: key.Namespace, Name: key.Name, Modified: outOfSync(item)}
	if item.Desired != nil {
		target = m.desired(item.Desired, tracking)
	}
	if item.Live != nil && withheld == "" {
		live, d.ResourceVersion = m.live(item.Live, item.Desired), item.Live.ResourceVersion
	}
	predicted := target
	switch {
	case item.Live == nil:
	case target == nil && d.Modified && live != nil:
		normalized = diff.WithoutRecord(live)
		manifest.RemoveField(normalized, "metadata", "managedFields")
	case target != nil:
		if normalized = target; d.Modified && live != nil {
			normalized = diff.Rewind(diff.Masked{Body: item.Desired.Body(), Shown: target}, diff.Masked{Body: item.Live.Body(), Shown: live}, item.Verdict.Changes)
			normalized = withMaskedData(normalized)
		}
		if d.Modified && reflect.DeepEqual(normalized, target) {
			var paths []string
			for _, change := range item.Verdict.Changes {
				paths = append(paths, m.Name(change.Path))
			}
			normalized = annotated(normalized, differsNote, cmp.Or(withheld, strings.Join(paths, ", ")))
		}
		// Without a record, the merge would drop no field.
		record := encode(normalized)
		normalized, predicted = annotated(normalized, manifest.LastApplied, record), annotated(target, manifest.LastApplied, record)
	}
	d.TargetState, d.LiveState, d.NormalizedLiveState, d.PredictedLiveState = encode(target), encode(live), encode(normalized), encode(predicted)
	return d
}

// annotated returns a body that shares all but its annotations with another.
func annotated(body map[string]any, name, value string) map[string]any {
	body = diff.WithoutRecord(body)
	manifest.SetField(body, value, "metadata", "annotations", name)
	return body
}

// compareGiven needs no dry run, and no agent: a normalized live state holds the API server's verdict already.
func (s service) compareGiven(ctx context.Context, c *api.Caller, q *rpc.ServerSideDiffQuery) (*rpc.ServerSideDiffResponse, error) {
	if _, err := s.Env.App(ctx, c, api.AppRef{Name: q.AppName, Namespace: q.AppNamespace, Project: q.Project}, access.Get); err != nil {
		return nil, err
	}
	if len(q.LiveResources) != len(q.TargetManifests) {
		return nil, rpc.Errorf(rpc.InvalidArgument, "there are %d liveResources and %d targetManifests, and they must be pairs", len(q.LiveResources), len(q.TargetManifests))
	}
	response := &rpc.ServerSideDiffResponse{}
	for i, given := range q.LiveResources {
		var pair [2]string
		for side, text := range []string{given.LiveState, q.TargetManifests[i]} {
			var body map[string]any
			if kjson.Unmarshal([]byte(cmp.Or(text, "null")), &body) != nil {
				return nil, rpc.Errorf(rpc.InvalidArgument, "pair %d does not hold two JSON objects", i+1)
			}
			if body != nil {
				body = diff.WithoutRecord(body)
			}
			pair[side] = encode(body)
		}
		modified := pair[0] != pair[1]
		response.Modified = response.Modified || modified
		response.Items = append(response.Items, rpc.ResourceDiff{
			Group: given.Group, Kind: given.Kind, Namespace: given.Namespace, Name: given.Name, LiveState: pair[0], TargetState: pair[1], Modified: modified,
		})
	}
	return response, nil
}
