package application

import (
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/api/argo"
)

const (
	// seatIdle is how long a seat waits for the next visit to its app, and seatMemory how long it trusts what it has worked out.
	seatIdle   = 30 * time.Second
	seatMemory = 2 * time.Minute
	// maxIdleSeats bounds what visits leave behind.
	maxIdleSeats = 64
)

// seat is all that visits to one app keep: an interest in a live cache, renders, and verdicts. One visit has it at a time.
type seat struct {
	// name is what caches know it by. No app can have it.
	name string
	uid  types.UID
	// st was made at since.
	st    *state
	since time.Time
	// at is where it follows objects, if anywhere.
	at *destinations
	// rendered are the instance names of the apps that its visits may have rendered.
	rendered map[string]bool
	idle     *time.Timer
}

// seats holds those that no visit has.
type seats struct {
	made atomic.Uint64
	mu   sync.Mutex
	idle map[types.UID]*seat
}

func (s *seats) fresh(app *argo.Application) *seat {
	return &seat{name: fmt.Sprintf("visit#%d", s.made.Add(1)), uid: app.UID, rendered: map[string]bool{}}
}

func (s *seats) take(app *argo.Application) *seat {
	s.mu.Lock()
	defer s.mu.Unlock()
	// One whose timer has fired is about to be given up.
	if found := s.idle[app.UID]; found != nil && found.idle.Stop() {
		delete(s.idle, app.UID)
		return found
	}
	return s.fresh(app)
}

// leave keeps a seat for a while, unless its app has another or there are too many. giveUp is called when it is not kept, or no longer.
func (s *seats) leave(left *seat, giveUp func(*seat)) {
	s.mu.Lock()
	if left.uid == "" || s.idle[left.uid] != nil || len(s.idle) >= maxIdleSeats {
		s.mu.Unlock()
		giveUp(left)
		return
	}
	defer s.mu.Unlock()
	if s.idle == nil {
		s.idle = map[types.UID]*seat{}
	}
	s.idle[left.uid] = left
	left.idle = time.AfterFunc(seatIdle, func() {
		s.mu.Lock()
		delete(s.idle, left.uid)
		s.mu.Unlock()
		giveUp(left)
	})
}

// giveUp ends a seat's watches, and drops the renders that no reconcile would.
func (v *Visitor) giveUp(s *seat) {
	if s.at != nil {
		s.at.forget(s.name)
	}
	v.c.sources.Forget(s.name)
	for instance := range s.rendered {
		if v.host != nil && (!v.host.leading.Load() || v.c.app(v.c.keyOfInstance(instance)) == nil) {
			v.c.sources.Forget(instance)
		}
	}
}

// shadow returns a controller of the same plane that hears of no change and wakes no app. It has no destinations yet.
func (c *Controller) shadow() *Controller {
	shadow := &Controller{
		plane: c.plane, sources: c.sources, log: slog.New(slog.DiscardHandler),
		states: map[types.NamespacedName]*state{}, contenders: map[types.NamespacedName]bool{},
	}
	shadow.polled.Store(&time.Time{})
	return shadow
}
