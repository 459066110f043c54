// Package fair decides which key a controller works on next. What someone waits for never queues behind work in bulk,
// and within a class each flow, such as a repository, has its turn however many keys the others have.
package fair

import (
	"context"
	"sync"
	"time"
)

// Class says how soon a key is wanted. A lower one goes first.
type Class int

// The classes.
const (
	// Urgent keys have slots of their own. While one is worked on, Bulk and Routine keys hold back for a moment.
	Urgent Class = iota
	// Prompt keys carry on what has begun.
	Prompt
	// Bulk keys come by the thousand, and have real work.
	Bulk
	// Routine keys are likely to have none.
	Routine
	// Idle keys are taken one at a time, when nothing else is to be done, and for at most half of that time.
	Idle
	classes
)

// Queue holds each key once, and gives it to one worker at a time. Set the fields before its first use.
type Queue[K comparable] struct {
	// Slots is how many Urgent keys are worked on at once, and how many others.
	Slots int
	// Patience is how long a turn may wait on something outside before it gives up its slot, and how long others hold back for Urgent keys.
	Patience time.Duration
	// Flow, if set, names the flow of a key.
	Flow func(K) string

	mu      sync.Mutex
	entries map[K]*entry[K]
	lanes   [classes]lane[K]
	// busy counts the turns that hold a slot, and returning those that wait for theirs again.
	busy, returning [classes]int
	// hurryUntil ends the holding back for Urgent keys, and restUntil the rest after an Idle one.
	hurryUntil, restUntil time.Time
	// changed is made when someone waits, and closed when that may be over.
	changed chan struct{}
}

type entry[K comparable] struct {
	key   K
	flow  string
	class Class
	// wanted says that the key is to be worked on, at once or after the turn that has taken it.
	wanted, taken bool
	timer         *time.Timer
	due           time.Time
}

// Add asks for keys to be worked on. One that is queued already keeps the more urgent class.
func (q *Queue[K]) Add(class Class, keys ...K) {
	for _, key := range keys {
		flow := ""
		if q.Flow != nil {
			flow = q.Flow(key)
		}
		q.mu.Lock()
		if e := q.entry(key); !e.wanted || class < e.class {
			if e.wanted && !e.taken {
				q.lanes[e.class].waiting--
			}
			if e.wanted, e.class, e.flow = true, class, flow; !e.taken {
				q.lanes[class].push(e)
				q.signal()
			}
		}
		q.mu.Unlock()
	}
}

// AddAfter is Add after a delay, unless the key is due sooner, or taken before then.
func (q *Queue[K]) AddAfter(class Class, key K, delay time.Duration) {
	q.mu.Lock()
	defer q.mu.Unlock()
	e, due := q.entry(key), time.Now().Add(delay)
	if e.timer != nil && !due.Before(e.due) {
		return
	} else if e.timer != nil {
		e.timer.Stop()
	}
	e.timer, e.due = time.AfterFunc(delay, func() { q.Add(class, key) }), due
}

func (q *Queue[K]) entry(key K) *entry[K] {
	e := q.entries[key]
	if e == nil {
		if q.entries == nil {
			q.entries = map[K]*entry[K]{}
		}
		e = &entry[K]{key: key}
		q.entries[key] = e
	}
	return e
}

// Waiting returns how many keys of some classes are ready to be taken.
func (q *Queue[K]) Waiting(of ...Class) (count int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, class := range of {
		count += q.lanes[class].waiting
	}
	return count
}

func (q *Queue[K]) signal() {
	if q.changed != nil {
		close(q.changed)
		q.changed = nil
	}
}

// wait lets go of the lock until something has changed, a time has come or done is closed.
func (q *Queue[K]) wait(done <-chan struct{}, until time.Time) {
	if q.changed == nil {
		q.changed = make(chan struct{})
	}
	changed := q.changed
	q.mu.Unlock()
	defer q.mu.Lock()
	var due <-chan time.Time
	if !until.IsZero() {
		due = time.After(time.Until(until))
	}
	select {
	case <-changed:
	case <-due:
	case <-done:
	}
}

// Take waits for a key that may be worked on. It returns nil once ctx has ended.
func (q *Queue[K]) Take(ctx context.Context) *Turn[K] {
	q.mu.Lock()
	defer q.mu.Unlock()
	for ctx.Err() == nil {
		now := time.Now()
		class, until := q.next(now)
		if class == classes {
			q.wait(ctx.Done(), until)
			continue
		}
		e := q.lanes[class].pop(class)
		if e.wanted, e.taken = false, true; e.timer != nil {
			e.timer.Stop()
			e.timer = nil
		}
		if q.busy[class]++; class == Urgent && q.busy[class] == 1 {
			q.hurryUntil = now.Add(q.Patience)
		}
		return &Turn[K]{Key: e.key, Class: class, queue: q, entry: e, began: now}
	}
	return nil
}

// next returns the class to take a key from. If there is none, until is when time alone may change that.
func (q *Queue[K]) next(now time.Time) (class Class, until time.Time) {
	for class = range classes {
		if q.lanes[class].waiting == 0 {
			continue
		}
		switch free := q.used(q.busy, class)+q.used(q.returning, class) < q.Slots; {
		case class == Urgent && !free:
			continue
		case !free:
			return classes, until
		case class >= Bulk && q.busy[Urgent] > 0 && now.Before(q.hurryUntil):
			return classes, q.hurryUntil
		case class == Idle && q.busy != [classes]int{}:
			return classes, until
		case class == Idle && now.Before(q.restUntil):
			return classes, q.restUntil
		}
		return class, until
	}
	return classes, until
}

// used adds up the counts of the classes that share their slots with one.
func (q *Queue[K]) used(counts [classes]int, class Class) int {
	if class == Urgent {
		return counts[Urgent]
	}
	return counts[Prompt] + counts[Bulk] + counts[Routine] + counts[Idle]
}

// Turn is the right to work on a key.
type Turn[K comparable] struct {
	Key   K
	Class Class

	queue *Queue[K]
	entry *entry[K]
	began time.Time
}

// Aside runs f, and gives up the turn's slot if that takes long, so that a slow repository starves nobody. Calls must not overlap.
func (t *Turn[K]) Aside(f func()) {
	q, left := t.queue, make(chan struct{})
	timer := time.AfterFunc(q.Patience, func() {
		q.mu.Lock()
		defer q.mu.Unlock()
		q.busy[t.Class]--
		q.signal()
		close(left)
	})
	defer func() {
		if timer.Stop() {
			return
		}
		<-left
		q.mu.Lock()
		defer q.mu.Unlock()
		for q.returning[t.Class]++; q.used(q.busy, t.Class) >= q.Slots; {
			q.wait(nil, time.Time{})
		}
		q.returning[t.Class]--
		q.busy[t.Class]++
	}()
	f()
}

// Done ends the turn.
func (t *Turn[K]) Done() {
	q, e := t.queue, t.entry
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.busy[t.Class]--; t.Class == Idle {
		q.restUntil = time.Now().Add(min(time.Since(t.began), q.Patience))
	}
	if e.taken = false; e.wanted {
		q.lanes[e.class].push(e)
	} else if e.timer == nil {
		delete(q.entries, e.key)
	}
	q.signal()
}
