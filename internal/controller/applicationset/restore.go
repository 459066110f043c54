package applicationset

import (
	"time"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/guard"
)

const reasonRestore = "RestoreHold"

func guardKey(set *argo.ApplicationSet) guard.Key { return guard.KeyOf(guard.Set, set) }

// confirm makes sure that nothing which the run has read is from after a restore that it does not know of.
func (r *run) confirm(since time.Time) error {
	if err := r.c.store.Confirm(r.ctx, since); err != nil {
		return err
	}
	if r.c.store.RestoreHold().Alters(r.restore, guardKey(r.set)) {
		return errStale
	}
	return nil
}

func (r *run) held() bool { return r.restore.Holds(guardKey(r.set)) }

// stayHeld reports that a restore holds the set, and says why it cannot resume by itself, or with "" that it can.
func (r *run) stayHeld(why string) {
	key := guardKey(r.set)
	if f := r.restore.Finding(key); f.Witnessed != nil {
		if departure := guard.OfSet(r.set).Departure(f.Witnessed); departure != "" {
			why = departure
		}
		r.c.store.Sentry.Weighed(r.restore, key, why)
	}
	r.outcome.pending = note{reasonRestore, "The set is " + r.restore.Reason(key)}
}

// unvouched says which of a held set's changes does more than put back what was witnessed, or "". Its generators
// read Secrets, ConfigMaps and Git, of which the witness knows nothing.
func unvouched(c *Changes, rolling bool, hold *guard.Hold) string {
	witnessed := func(app *argo.Application) bool {
		f := hold.Finding(guard.KeyOf(guard.App, app))
		return f != nil && f.Witnessed != nil && !f.Witnessed.Deleting && f.Witnessed.Spec == guard.SpecOf(app)
	}
	if len(c.Delete) > 0 {
		return "it would delete app " + c.Delete[0].Name
	}
	for _, app := range c.Create {
		if !witnessed(app) {
			return "it would create app " + app.Name + ", which was not so before the restore"
		}
	}
	for _, update := range c.Update {
		if guard.SpecOf(update.Live) != guard.SpecOf(update.Next) && !witnessed(update.Next) {
			return "it would change app " + update.Live.Name + " to what it was not before the restore"
		}
	}
	if rolling && len(c.Unsynced()) > 0 {
		return "its rollout would start syncs"
	}
	return ""
}
