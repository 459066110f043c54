// Package api is the frame of the service layer: what handlers work with, who calls them, and the one door that
// every call passes, whether it comes by REST, by gRPC or from a command in the same process.
package api

import (
	"context"
	"fmt"
	"log/slog"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/application"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/controller/pipeline"
)

// Env is what handlers work with. They are made before the plane runs, so that they can listen to it, and called only once it is ready.
type Env struct {
	Plane   *control.Plane
	Sources *pipeline.Sources
	// Visitor renders apps and reads their clusters.
	Visitor *application.Visitor
	Sets    *control.Watched[*argo.ApplicationSet]
	Log     *slog.Logger
	// Courier is nil in a command.
	Courier Courier
	// Attached says that Argo CD syncs the apps, and that nothing in their clusters may be written.
	Attached bool
}

// Audit records, as an Event and in the log, that a caller has done something to an object. did goes on from the
// caller's name, as in "started a sync to main", and must hold no secret.
func (e *Env) Audit(ctx context.Context, c *Caller, kind schema.GroupVersionKind, object metav1.Object, reason, did string) {
	if c.Guest != nil {
		did += ", through the hub"
	}
	event := control.Event{Reason: reason, Message: fmt.Sprintf("%s %s", c.Name, did), User: c.Name}
	e.Plane.Events.RecordNow(ctx, kind, object, event)
}
