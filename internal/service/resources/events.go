package resources

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

func about(uid types.UID) string {
	return fields.OneTermEqualSelector("involvedObject.uid", string(uid)).String()
}

func (s service) events(ctx context.Context, c *api.Caller, q *rpc.ResourceEventsQuery) (*rpc.EventList, error) {
	app, err := s.App(ctx, c, api.AppRef{Name: q.Name, Namespace: q.AppNamespace, Project: q.Project}, access.Get)
	var at *elsewhere
	switch own := q.ResourceName == "" && q.ResourceUID == ""; {
	case own && errors.As(err, &at):
		return s.eventsOfApp(ctx, at.app, s.eventsOnAgent(ctx, c, at, q))
	case err != nil:
		return nil, err
	case own:
		return s.eventsOfApp(ctx, app, nil)
	}
	v, err := s.visit(ctx, app, asReported)
	if err != nil {
		return nil, err
	}
	defer v.Close()
	named := func(key manifest.Key) bool {
		return is(q.ResourceName, key.Name) && is(q.ResourceNamespace, key.Namespace)
	}
	found, err := v.roots().find(ctx, named, types.UID(q.ResourceUID))
	if err != nil {
		return nil, err
	}
	if found == nil || found.withheld != "" {
		return nil, rpc.Errorf(rpc.InvalidArgument, "%s not found as part of application %s", cmp.Or(q.ResourceName, q.ResourceUID), app.Name)
	}
	events, err := v.events(ctx, found.Namespace, about(found.Live.UID))
	if err != nil {
		return nil, failure(app, err)
	}
	return &rpc.EventList{Items: events}, nil
}

func (s service) eventsOfApp(ctx context.Context, app *argo.Application, more []corev1.Event) (*rpc.EventList, error) {
	list := &rpc.EventList{}
	if err := s.Plane.Core.Get().Namespace(app.Namespace).Resource("events").Param("fieldSelector", about(app.UID)).Do(ctx).Into(list); err != nil {
		return nil, fmt.Errorf("the Events of app %s: %w", app.Name, err)
	}
	return &rpc.EventList{Items: published(append(list.Items, more...), &manifest.Redactor{})}, nil
}

// eventsOnAgent returns the Events of an agent's copy of an app, or else one that says why they are missing.
func (s service) eventsOnAgent(ctx context.Context, c *api.Caller, at *elsewhere, q *rpc.ResourceEventsQuery) []corev1.Event {
	list, err := askAgent(ctx, s, c, at, rpc.ListResourceEvents, q)
	if now := metav1.Now(); err != nil {
		list = &rpc.EventList{Items: []corev1.Event{{
			Type: corev1.EventTypeWarning, Reason: "EventsMissing", Message: "These are only the hub's Events: " + err.Error(), FirstTimestamp: now, LastTimestamp: now, Count: 1,
		}}}
	}
	for i := range list.Items {
		e := &list.Items[i]
		e.Namespace, e.Source.Host, e.InvolvedObject = at.app.Namespace, at.agent, corev1.ObjectReference{
			APIVersion: argo.GroupVersion.String(), Kind: manifest.ApplicationKind.Kind, Namespace: at.app.Namespace, Name: at.app.Name, UID: at.app.UID,
		}
		if err == nil {
			// Or an agent could pass its words off as the hub's record of what a user did.
			e.Message = "agent " + at.agent + ": " + e.Message
		}
	}
	return list.Items
}

// events returns those of the destination that are about objects of a namespace, oldest first.
func (v *view) events(ctx context.Context, namespace, selector string) ([]corev1.Event, error) {
	objects, err := v.Pass.Destination.Cluster.Events(ctx, cmp.Or(namespace, metav1.NamespaceDefault), selector)
	if err != nil {
		return nil, err
	}
	events := make([]corev1.Event, len(objects))
	for i, object := range objects {
		if err := json.Unmarshal(object.JSON(), &events[i]); err != nil {
			return nil, fmt.Errorf("decode %s: %w", object.Key, err)
		}
	}
	return published(events, v.mask.Redactor), nil
}

// published masks and sorts events in place.
func published(events []corev1.Event, secrets *manifest.Redactor) []corev1.Event {
	for i := range events {
		e := &events[i]
		e.Message, e.ManagedFields = secrets.Prose(e.Message), nil
		e.Name, e.InvolvedObject.Name = secrets.Name(e.Name), secrets.Name(e.InvolvedObject.Name)
		for name, value := range e.Annotations {
			e.Annotations[name] = secrets.Prose(value)
		}
	}
	slices.SortStableFunc(events, func(a, b corev1.Event) int { return lastSeen(&a).Compare(lastSeen(&b)) })
	return events
}

func lastSeen(e *corev1.Event) time.Time {
	if e.Series != nil {
		return e.Series.LastObservedTime.Time
	}
	return cmp.Or(e.LastTimestamp.Time, e.EventTime.Time, e.CreationTimestamp.Time)
}
