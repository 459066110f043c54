package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	kset "k8s.io/apimachinery/pkg/util/sets"

	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/service"
)

// ErrRefused says that the API server would not take some objects, so that none was written.
var ErrRefused = errors.New("nothing is restored, since the API server refuses some objects; mend the cause, or leave them out with --skip")

// Run places the hold, and then creates and changes what the preview says. It deletes nothing. With nothing
// to write it places no hold. After a failure, a new Plan and Run go on from where this one stopped.
func (r *Restore) Run(ctx context.Context) error {
	if r.Count(Refused) > 0 {
		return ErrRefused
	}
	if r.Count(Create, Change) == 0 {
		return nil
	}
	if err := r.prepare(ctx); err != nil {
		return err
	}
	// While the preview was read, apps may have been made, which need the hold, and owners may have gone.
	// Nor may the UIDs that stood in for those of new objects reach an owner reference.
	if _, err := r.survey(ctx); err != nil {
		return fmt.Errorf("nothing is restored: %w", err)
	}
	if err := r.hold(ctx); err != nil {
		return fmt.Errorf("nothing is restored, since the hold cannot be placed: %w", err)
	}
	err := r.inTurn(ctx, r.write)
	if err == nil {
		err = r.inTurn(ctx, func(ctx context.Context, s *step) error {
			if !s.draft.ownedOutOfOrder() {
				return nil
			}
			return r.write(ctx, s)
		})
	}
	if err != nil {
		return fmt.Errorf("the restore is not complete, and Moor is held. Run it again before you accept it: %w", err)
	}
	return nil
}

// prepare creates the namespaces, and tries the objects that could not be tried without them.
func (r *Restore) prepare(ctx context.Context) error {
	created := r.missing
	for _, name := range created {
		if err := r.store.createNamespace(ctx, name); err != nil {
			return err
		}
	}
	r.missing = nil
	return r.inTurn(ctx, func(ctx context.Context, s *step) error {
		if !slices.Contains(created, s.draft.Namespace) {
			return nil
		}
		trial := step{draft: s.draft}
		if err := r.try(ctx, &trial); err != nil || trial.item.Action != Refused {
			return err
		}
		return fmt.Errorf("%w. %s: %s", ErrRefused, s.item.Key, trial.item.Notes[0])
	})
}

// write takes a step, from what the cluster has by now. It also looks at an object that is not to be written, which may own one that is.
func (r *Restore) write(ctx context.Context, s *step) error {
	d := s.draft
	key := d.placed(r.sighted)
	live, err := r.store.get(ctx, key)
	if err != nil {
		return err
	}
	if r.note(key, live); !s.item.Action.writes() {
		return nil
	} else if going(live) {
		return fmt.Errorf("%s is being deleted", key)
	}
	next, err := d.onto(live, r.sighted)
	if err != nil || next == nil {
		return err
	}
	if live == nil || differ(live, next) {
		if live, _, err = r.store.put(ctx, next, d.manager(r.From.exported(), live), false); err != nil {
			return fmt.Errorf("write %s: %w", key, err)
		}
		r.note(key, live)
	}
	if next = d.handedBack(live); next != nil {
		if _, _, err := r.store.put(ctx, next, fieldManager, false); err != nil {
			return fmt.Errorf("write the field managers of %s: %w", key, err)
		}
	}
	return nil
}

// hold holds all apps and sets, written or not: settings and credentials bear on each, and a parent or a set would delete what comes back.
func (r *Restore) hold(ctx context.Context) error {
	all := kset.KeySet(r.known)
	for _, s := range r.steps {
		if s.item.Action != Wait {
			all.Insert(s.item.Key)
		}
	}
	var keys []guard.Key
	for key := range all {
		if apps.has(key) || sets.has(key) {
			keys = append(keys, guard.Key{Kind: key.Kind, Namespace: key.Namespace, Name: key.Name})
		}
	}
	if len(keys) == 0 {
		return nil
	}
	store, err := guard.NewStore(r.store.plane.Config, r.Namespace)
	if err != nil {
		return err
	}
	detail := "an export of Argo CD"
	if !r.From.exported() {
		detail = "a backup taken at " + r.From.Taken.Format(time.RFC3339)
	}
	if _, err = store.Place(ctx, cmp.Or(service.WhoAmI(ctx, r.store.plane), "unknown"), detail, keys...); err == nil {
		r.Held = len(keys)
	}
	return err
}
