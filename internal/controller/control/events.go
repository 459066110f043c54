package control

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/flowcontrol"

	"github.com/moorcd/moor/internal/words"
)

const (
	insistPause, insistFor = 3 * time.Second, 5 * time.Minute

	// Events are paced, so that a mass sync does not compete with its own announcements.
	eventsPerSecond = 25
	eventBurst      = 100
	eventBacklog    = 4096
	maxEventMessage = 1024
)

// Event is a change that people want to hear of.
type Event struct {
	Reason, Message string
	Warning         bool
	// User, if set, is who made the change.
	User string
}

// Recorder writes Kubernetes Events in the background, while this process leads.
// Past its backlog it drops them; the log has them all.
type Recorder struct {
	client  rest.Interface
	log     *slog.Logger
	pending chan *corev1.Event
}

func newRecorder(client rest.Interface, log *slog.Logger) *Recorder {
	return &Recorder{client: client, log: log, pending: make(chan *corev1.Event, eventBacklog)}
}

// Record logs what has happened to an object, and queues an Event for it.
func (r *Recorder) Record(kind schema.GroupVersionKind, object metav1.Object, e Event) {
	select {
	case r.pending <- r.note(kind, object, e):
	default:
	}
}

// RecordNow is Record for what a person has done. It writes the Event itself, so it needs no leader and drops nothing.
func (r *Recorder) RecordNow(ctx context.Context, kind schema.GroupVersionKind, object metav1.Object, e Event) {
	_ = r.write(context.WithoutCancel(ctx), r.note(kind, object, e))
}

// Insist is RecordNow for an Event that must outlast trouble in the API server, and returns when that is written or given up.
// After a restore of etcd, a server that has run on refuses Events for up to a minute: it reuses a lease that etcd no longer has.
func (r *Recorder) Insist(ctx context.Context, kind schema.GroupVersionKind, object metav1.Object, e Event) {
	event := r.note(kind, object, e)
	// Each failure has been logged.
	_ = wait.PollUntilContextTimeout(ctx, insistPause, insistFor, true, func(ctx context.Context) (bool, error) {
		err := r.write(ctx, event)
		return err == nil || apierrors.IsAlreadyExists(err) || apierrors.IsForbidden(err), nil
	})
}

func (r *Recorder) note(kind schema.GroupVersionKind, object metav1.Object, e Event) *corev1.Event {
	level, severity := slog.LevelInfo, corev1.EventTypeNormal
	if e.Warning {
		level, severity = slog.LevelWarn, corev1.EventTypeWarning
	}
	namespace, name, now := object.GetNamespace(), object.GetName(), metav1.Now()
	facts := []any{"kind", kind.Kind, "name", namespace + "/" + name, "reason", e.Reason, "message", e.Message}
	event := &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: fmt.Sprintf("%s.%x", strings.TrimRight(name[:min(len(name), 230)], ".-"), now.UnixNano())},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: kind.GroupVersion().String(), Kind: kind.Kind,
			Namespace: namespace, Name: name, UID: object.GetUID(), ResourceVersion: object.GetResourceVersion(),
		},
		Source: corev1.EventSource{Component: "moor"}, Type: severity, Reason: e.Reason, Message: words.Shorten(e.Message, maxEventMessage),
		FirstTimestamp: now, LastTimestamp: now, Count: 1,
	}
	if e.User != "" {
		facts, event.Annotations = append(facts, "user", e.User), map[string]string{"user": e.User}
	}
	r.log.Log(context.Background(), level, "changed", facts...)
	return event
}

func (r *Recorder) run(ctx context.Context) {
	pace := flowcontrol.NewTokenBucketRateLimiter(eventsPerSecond, eventBurst)
	for pace.Wait(ctx) == nil {
		select {
		case <-ctx.Done():
		case event := <-r.pending:
			_ = r.write(ctx, event)
		}
	}
}

// write logs its own failure.
func (r *Recorder) write(ctx context.Context, event *corev1.Event) error {
	err := r.client.Post().Namespace(event.Namespace).Resource("events").Timeout(30 * time.Second).Body(event).Do(ctx).Error()
	if err != nil && ctx.Err() == nil {
		r.log.Warn("cannot record an Event", "name", event.InvolvedObject.Name, "error", err)
	}
	return err
}
