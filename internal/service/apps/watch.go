package apps

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

func (s *service) watch(ctx context.Context, c *api.Caller, q *rpc.ApplicationQuery, send func(*rpc.ApplicationWatchEvent) error) error {
	return s.index.watch(ctx, q, c.May, send)
}

// watcher knows what one reader has. It is sent the differences from that, so what it holds is bounded by
// the number of apps, and a reader that lags misses versions in between but never the last.
type watcher struct {
	filter *filter
	may    access.Rights
	has    map[types.NamespacedName]*entry
	// floor is the lowest version that the reader wants. It may know a later state than this replica does.
	floor uint64
}

type event struct {
	kind string
	*entry
}

func (x *index) watch(ctx context.Context, q *rpc.ApplicationQuery, may access.Rights, send func(*rpc.ApplicationWatchEvent) error) error {
	f, err := newFilter(q)
	if err != nil {
		return err
	}
	version, err := strconv.ParseUint(cmp.Or(q.ResourceVersion, "0"), 10, 63)
	if err != nil {
		return rpc.Errorf(rpc.InvalidArgument, "resourceVersion: %q is not that of a list or an app", q.ResourceVersion)
	}
	w := &watcher{filter: f, may: may, has: map[types.NamespacedName]*entry{}, floor: version + 1}
	if f.name != "" {
		// A watch of one app begins with the app, even if the reader has that version.
		f.namespace, w.floor = cmp.Or(f.namespace, x.controlNamespace), version
	}
	n, earlier := x.start(version)
	for key, e := range earlier {
		if e != nil && w.wants(e) {
			w.has[key] = e
		}
	}
	for {
		for _, e := range w.take(n) {
			// A send may have taken long.
			if !w.sees(e.entry) {
				delete(w.has, e.key)
			} else if err := send(&rpc.ApplicationWatchEvent{Type: e.kind, Application: *shown(e.app)}); err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-n.more:
			n = x.since(n.cursor)
		}
	}
}

func (w *watcher) sees(e *entry) bool { return w.may(access.Applications, access.Get, e.object) }

func (w *watcher) wants(e *entry) bool { return w.filter.matches(e) && w.sees(e) }

// take returns the events that bring the reader up to date. They are in the order of their versions, so that a watch can resume from any.
func (w *watcher) take(n news) (events []event) {
	if n.whole {
		for key := range w.has {
			if n.apps[key] == nil {
				n.apps[key] = nil
			}
		}
	}
	for key, now := range n.apps {
		had, wanted := w.has[key], now != nil && w.wants(now)
		if had != nil && (!wanted || had.app.UID != now.app.UID) {
			events, had = append(events, event{rpc.Deleted, had}), nil
			delete(w.has, key)
		}
		if !wanted {
			continue
		}
		switch w.has[key] = now; {
		case now.version < w.floor:
		case had == nil:
			events = append(events, event{rpc.Added, now})
		case had.version != now.version:
			events = append(events, event{rpc.Modified, now})
		}
	}
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Compare(a.version, b.version) })
	return events
}
