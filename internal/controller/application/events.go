package application

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/flowcontrol"

	"github.com/moorcd/moor/api/argo"
)

const (
	// Events are paced, so that a mass sync does not compete with its own announcements.
	eventsPerSecond = 25
	eventBurst      = 100
	eventBacklog    = 4096
	maxEventMessage = 1024
)

// happening is a change in an app that people want to hear of.
type happening struct {
	reason, message string
	warning         bool
}

// happenings compares two stored versions of an app. Reasons are Argo CD's.
func happenings(before, after *argo.Application) []happening {
	var list []happening
	was, is := before.Status.OperationState, after.Status.OperationState
	if is != nil {
		same := was != nil && recordOf(was).id == recordOf(is).id
		if was != nil && !same && !was.Phase.Completed() {
			list = append(list, happening{"OperationCompleted", "Sync operation to " + revisionsOf(was) + " was displaced by a newer one", false})
		}
		if !same {
			by := "automated sync"
			if who := is.Operation.InitiatedBy; !who.Automated {
				by = strings.TrimSuffix("sync by "+who.Username, " by ")
			}
			list = append(list, happening{"OperationStarted", "Initiated " + by + " to " + revisionsOf(is), false})
		}
		switch {
		case !is.Phase.Completed() || same && was.Phase.Completed():
		case is.Phase.Successful():
			list = append(list, happening{"OperationCompleted", "Sync operation to " + revisionsOf(is) + " succeeded", false})
		default:
			list = append(list, happening{"OperationCompleted", "Sync operation to " + revisionsOf(is) + " failed: " + is.Message, true})
		}
	}
	if from, to := before.Status.Sync.Status, after.Status.Sync.Status; from != to {
		list = append(list, happening{"ResourceUpdated", fmt.Sprintf("Updated sync status: %s -> %s", from, to), false})
	}
	if from, to := before.Status.Health.Status, after.Status.Health.Status; from != to {
		list = append(list, happening{"ResourceUpdated", fmt.Sprintf("Updated health status: %s -> %s", from, to), false})
	}
	for _, condition := range after.Status.Conditions {
		if old := conditionOf(&before.Status, condition.Type); strings.HasSuffix(condition.Type, "Error") && (old == nil || old.Message != condition.Message) {
			list = append(list, happening{condition.Type, condition.Message, true})
		}
	}
	return list
}

func revisionsOf(state *argo.OperationState) string {
	if revisions := pinnedRevisions(state); revisions != nil {
		return strings.Join(revisions, ", ")
	}
	return "its target revision"
}

// recorder writes Kubernetes Events in the background. Past its backlog it drops them; the log has them all.
type recorder struct {
	client  rest.Interface
	log     *slog.Logger
	pending chan *corev1.Event
}

func newRecorder(client rest.Interface, log *slog.Logger) *recorder {
	return &recorder{client: client, log: log, pending: make(chan *corev1.Event, eventBacklog)}
}

func (r *recorder) record(app *argo.Application, h happening) {
	level, kind := slog.LevelInfo, corev1.EventTypeNormal
	if h.warning {
		level, kind = slog.LevelWarn, corev1.EventTypeWarning
	}
	r.log.Log(context.Background(), level, "app changed", "app", keyOf(app).String(), "reason", h.reason, "message", h.message)
	now := metav1.Now()
	event := &corev1.Event{
		ObjectMeta: metav1.ObjectMeta{Namespace: app.Namespace, Name: fmt.Sprintf("%s.%x", strings.TrimRight(app.Name[:min(len(app.Name), 230)], ".-"), now.UnixNano())},
		InvolvedObject: corev1.ObjectReference{
			APIVersion: argo.GroupVersion.String(), Kind: "Application",
			Namespace: app.Namespace, Name: app.Name, UID: app.UID, ResourceVersion: app.ResourceVersion,
		},
		Source: corev1.EventSource{Component: "moor"}, Type: kind, Reason: h.reason, Message: shorten(h.message, maxEventMessage),
		FirstTimestamp: now, LastTimestamp: now, Count: 1,
	}
	select {
	case r.pending <- event:
	default:
	}
}

func (r *recorder) run(ctx context.Context) {
	pace := flowcontrol.NewTokenBucketRateLimiter(eventsPerSecond, eventBurst)
	for pace.Wait(ctx) == nil {
		select {
		case <-ctx.Done():
		case event := <-r.pending:
			err := r.client.Post().Namespace(event.Namespace).Resource("events").Timeout(30 * time.Second).Body(event).Do(ctx).Error()
			if err != nil && ctx.Err() == nil {
				r.log.Warn("cannot record an Event", "app", event.InvolvedObject.Name, "error", err)
			}
		}
	}
}

func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit-len("…")], "") + "…"
}
