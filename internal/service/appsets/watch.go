package appsets

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

const (
	// recheck is how soon an idle stream notices that its caller's rights have changed.
	recheck = 5 * time.Second
	// echoPatience is how long a write waits for the view to show it.
	echoPatience = 2 * time.Second
)

// news wakes all who wait for a set to change. They then look for themselves, so a slow one holds up nobody and misses no final state.
type news struct {
	mu   sync.Mutex
	next chan struct{}
}

func (n *news) tell() {
	n.mu.Lock()
	defer n.mu.Unlock()
	close(n.next)
	n.next = make(chan struct{})
}

func (n *news) coming() <-chan struct{} {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.next
}

func older(set *argo.ApplicationSet, version string) bool {
	order, err := resourceversion.CompareResourceVersion(set.ResourceVersion, version)
	return err == nil && order < 0
}

func (s service) watch(ctx context.Context, c *api.Caller, q *rpc.SetWatchQuery, send func(*rpc.SetWatchEvent) error) error {
	find, err := s.finder(c, &rpc.SetListQuery{Projects: q.Projects, Selector: q.Selector, Namespace: q.Namespace}, q.Name)
	if err != nil {
		return err
	}
	var known map[types.NamespacedName]*argo.ApplicationSet
	for {
		changed, now := s.news.coming(), map[types.NamespacedName]*argo.ApplicationSet{}
		var events []rpc.SetWatchEvent
		for _, set := range find() {
			last := known[manifest.NameOf(set)]
			delete(known, manifest.NameOf(set))
			switch now[manifest.NameOf(set)] = set; {
			case older(set, q.ResourceVersion):
			case last == nil:
				events = append(events, rpc.SetWatchEvent{Type: rpc.Added, Set: *set})
			case last.UID != set.UID:
				events = append(events, rpc.SetWatchEvent{Type: rpc.Deleted, Set: *last}, rpc.SetWatchEvent{Type: rpc.Added, Set: *set})
			case last.ResourceVersion != set.ResourceVersion:
				events = append(events, rpc.SetWatchEvent{Type: rpc.Modified, Set: *set})
			}
		}
		for _, gone := range known {
			events = append(events, rpc.SetWatchEvent{Type: rpc.Deleted, Set: *gone})
		}
		known = now
		for i := range events {
			events[i].Set = *shown(&events[i].Set)
			if err := send(&events[i]); err != nil {
				return err
			}
		}
		select {
		case <-ctx.Done():
			return nil
		case <-changed:
		case <-time.After(recheck):
		}
	}
}

// await returns when the view shows a write, so that the same person's next list does too. shown is nil for a set that it lacks.
func (s service) await(ctx context.Context, set *argo.ApplicationSet, seen func(shown *argo.ApplicationSet) bool) {
	ctx, cancel := context.WithTimeout(ctx, echoPatience)
	defer cancel()
	for changed := s.news.coming(); ctx.Err() == nil && !seen(s.Sets.Stored(manifest.NameOf(set))); changed = s.news.coming() {
		select {
		case <-ctx.Done():
		case <-changed:
		}
	}
}
