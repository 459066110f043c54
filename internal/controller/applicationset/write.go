package applicationset

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/manifest"
)

const (
	// parallelWrites is for each set.
	parallelWrites = 8
	watchPatience  = 5 * time.Second
)

func (r *run) create(apps []*argo.Application) error {
	return r.each(len(apps), reasonCreate, func(i int) error {
		made, err := r.c.store.createApp(r.ctx, apps[i])
		if err != nil {
			return fmt.Errorf("create app %s: %w", apps[i].Name, err)
		}
		r.announce("created", fmt.Sprintf("created Application %q", made.Name), false)
		return seen(r.ctx, r.c.store.Apps, made, true)
	})
}

// update announces each, with the app's name after the message, unless news is empty.
func (r *run) update(updates []Update, news note) error {
	return r.each(len(updates), reasonUpdate, func(i int) error {
		app, err := r.c.store.updateApp(r.ctx, updates[i].Live, updates[i].Next)
		if err != nil {
			return fmt.Errorf("update app %s: %w", updates[i].Live.Name, err)
		}
		if news != (note{}) && app.ResourceVersion != updates[i].Live.ResourceVersion {
			r.announce(news.reason, fmt.Sprintf("%s Application %q", news.message, app.Name), false)
		}
		return seen(r.ctx, r.c.store.Apps, app, false)
	})
}

func (r *run) delete(apps []*argo.Application) error {
	return r.each(len(apps), reasonDelete, func(i int) error {
		app := apps[i]
		if err := r.c.store.deleteApp(r.ctx, app); err != nil {
			return fmt.Errorf("delete app %s: %w", app.Name, err)
		}
		r.announce("Deleted", fmt.Sprintf("Deleted Application %q", app.Name), false)
		return await(r.ctx, func() bool { return r.c.store.Apps.Get(manifest.NameOf(app)) != app })
	})
}

// each makes n writes, whichever of them fail, and returns the first failure. A real one also goes into the outcome.
func (r *run) each(n int, reason string, write func(i int) error) error {
	if n == 0 {
		return nil
	}
	if err := r.confirm(time.Now()); err != nil {
		return err
	}
	if !r.confirmed {
		if err := r.c.store.confirm(r.ctx, r.set); err != nil {
			return err
		}
		r.confirmed = true
	}
	errs := make([]error, n)
	var group errgroup.Group
	group.SetLimit(parallelWrites)
	for i := range n {
		group.Go(func() error {
			// Many writes take a while, and the set may be deleted or mended meanwhile.
			if set := r.c.sets.Get(manifest.NameOf(r.set)); set == nil || set.UID != r.set.UID || set.Generation != r.set.Generation {
				errs[i] = errStale
			} else {
				errs[i] = write(i)
			}
			return nil
		})
	}
	_ = group.Wait() // The errors are in errs.
	for _, err := range errs {
		if err != nil && !errors.Is(err, errStale) {
			r.fail(reason, err.Error())
			return err
		}
	}
	return cmp.Or(errs...)
}

func (r *run) patchSet(op patchOp, subresource ...string) error {
	next, err := r.c.store.patchSet(r.ctx, r.set, op, subresource...)
	if err != nil {
		return err
	}
	r.set, r.confirmed = next, true
	return seen(r.ctx, r.c.sets, next, false)
}

func (r *run) announce(reason, message string, warning bool) {
	r.c.store.Events.Record(argo.GroupVersion.WithKind(setKind), r.set, control.Event{Reason: reason, Message: message, Warning: warning})
}

// seen waits until a watch has brought a write, so that no decision rests on what came before it.
func seen[T control.Object](ctx context.Context, watched *control.Watched[T], written metav1.Object, created bool) error {
	return await(ctx, func() bool {
		var none T
		known := watched.Get(manifest.NameOf(written))
		if known == none {
			return !created
		}
		order, err := resourceversion.CompareResourceVersion(known.GetResourceVersion(), written.GetResourceVersion())
		return err != nil || order >= 0
	})
}

func await(ctx context.Context, done func() bool) error {
	if wait.PollUntilContextTimeout(ctx, 2*time.Millisecond, watchPatience, true, func(context.Context) (bool, error) { return done(), nil }) != nil {
		return errStale
	}
	return nil
}
