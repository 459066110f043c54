package notification

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/notify"
)

const writeTime = 30 * time.Second

// record writes an app's annotation, if its ledger has changed. It is not called twice at once for one app.
func (t *term) record(ctx context.Context, a *tracked) error {
	t.mu.Lock()
	app, value, needed := a.latest, a.ledger.Record(), a.unrecorded && !a.gone && !a.deleted
	a.unrecorded = a.unrecorded && !needed
	t.mu.Unlock()
	if !needed {
		return nil
	}
	version, err := t.annotate(ctx, app, value)
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case err == nil:
		a.written = version
	case apierrors.IsNotFound(err):
		a.deleted = true
	default:
		a.unrecorded = true
		return fmt.Errorf("app %s/%s: %w", app.Namespace, app.Name, err)
	}
	return nil
}

// annotate changes only the annotation, whatever the app's version, so that it cannot undo or conflict with a status.
// The UID keeps it off a later app of the name.
func (t *term) annotate(ctx context.Context, app *argo.Application, record string) (version string, err error) {
	var value any
	if record != "" {
		value = record
	}
	body, err := json.Marshal(map[string]any{"metadata": map[string]any{"uid": app.UID, "annotations": map[string]any{notify.Annotation: value}}})
	if err != nil {
		return "", err
	}
	var written argo.Application
	err = t.plane.Argo.Patch(types.MergePatchType).Namespace(app.Namespace).Resource("applications").Name(app.Name).
		Param("fieldManager", control.FieldManager).Timeout(writeTime).Body(body).Do(ctx).Into(&written)
	return written.ResourceVersion, err
}

// recordAll writes what is left when a term has ended, so that the next leader does not send it again.
func (t *term) recordAll() {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(t.ctx), grace)
	defer cancel()
	t.mu.Lock()
	apps := slices.Collect(maps.Values(t.apps))
	t.mu.Unlock()
	var group errgroup.Group
	group.SetLimit(workers)
	for _, a := range apps {
		group.Go(func() error { return t.record(ctx, a) })
	}
	if err := group.Wait(); err != nil {
		t.log.Warn("some notifications could not be recorded, and may be sent again", "error", err)
	}
}
