package guard

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/util/flowcontrol"
)

const (
	// beat is how often the leader advances the anchor, and a standby reads it, when nothing happens.
	beat = 5 * time.Second
	// Changes advance the anchor at once, until there are so many that they are gathered.
	changesPerSecond = 4
	changeBurst      = 12
	// roundTime bounds the requests of one comparison, and retryPause follows one that has failed.
	roundTime  = 10 * time.Second
	retryPause = 500 * time.Millisecond
)

// ErrRebuild says that the process has watched etcd from before a restore. Nothing that it has in memory can be
// trusted: watches may be silent, and resourceVersions may have gone down.
var ErrRebuild = errors.New("etcd has been restored")

// View is a process's watched view of the control plane.
type View interface {
	// Await returns nil once the view is whole.
	Await(ctx context.Context) error
	// Intents returns those of some keys that exist, or with nil all.
	Intents(keys []Key) map[Key]*Intent
	// Void removes all approvals, and says which there were and which apps have an operation.
	Void(ctx context.Context) (map[Key]Voiding, error)
	// Readmit stores what the witness makes of each agent, and returns once the view has that.
	Readmit(ctx context.Context, w Witness) ([]Readmission, error)
	// Publish is given the hold, which may be nil, whenever it has changed. Nobody changes it. It must not block.
	Publish(*Hold)
}

// Sentry compares the anchor with the witness for one set of watches. All who wait for a comparison share the next.
type Sentry struct {
	store *Store
	view  View
	log   *slog.Logger
	woken chan struct{}
	kept  chan struct{}
	// rounds belongs to Run.
	rounds

	mu sync.Mutex
	// term is nil unless this process leads.
	term context.Context
	// confirmed is when the last good comparison began, and wanted how late one must begin for all who wait.
	confirmed, wanted, doubted time.Time
	// advanced is when the last comparison that raised the anchor began, and advanceAfter how late one must begin for all who wait.
	advanced, advanceAfter time.Time
	// lastAnchor and lastHold are as the last good comparison left them.
	lastAnchor *Anchor
	lastHold   *Hold
	amendments amendments
	// answered is closed when confirmed moves.
	answered chan struct{}
	// dirty are the keys that may have changed in the view.
	dirty            map[Key]bool
	allDirty, reload bool
	warning          string
	remarks          map[Key]remark
}

// NewSentry returns a sentry that has made no request yet.
func NewSentry(store *Store, memory *Memory, view View, log *slog.Logger) *Sentry {
	return &Sentry{
		store: store, view: view, log: log, woken: make(chan struct{}, 1), kept: make(chan struct{}, 1), answered: make(chan struct{}),
		rounds: rounds{
			memory: memory, epoch: memory.witness.Mark.Epoch, unsaved: map[Key]*Intent{},
			pace: flowcontrol.NewTokenBucketRateLimiter(changesPerSecond, changeBurst),
		},
		doubted: time.Now(), dirty: map[Key]bool{}, allDirty: true, reload: true, remarks: map[Key]remark{},
	}
}

// Run compares until ctx ends or it returns ErrRebuild. It calls watch after its first look: watches that begin
// then need no rebuilding for a restore that has happened by then.
func (s *Sentry) Run(ctx context.Context, watch func()) error {
	_ = s.round(ctx, nil) // What has failed is tried again, and logged then.
	s.watching = true
	watch()
	for failing := false; ctx.Err() == nil; {
		if !s.whole {
			waiting, cancel := context.WithTimeout(ctx, beat)
			s.whole = s.view.Await(waiting) == nil
			cancel()
		}
		wait, err := s.step(ctx)
		if errors.Is(err, ErrRebuild) {
			return err
		}
		if err != nil && !failing && !apierrors.IsConflict(err) && !errors.Is(err, context.Canceled) && ctx.Err() == nil {
			s.log.Warn("cannot compare the anchor with the witness, and so start nothing", "error", err)
		}
		woken := s.woken
		if failing = err != nil; failing {
			s.Doubt()
			wait, woken = retryPause, nil
		} else if !s.whole {
			continue
		}
		select {
		case <-ctx.Done():
		case <-woken:
		case <-time.After(wait):
		}
	}
	return nil
}

// step makes a comparison if there is cause, and returns when to ask again.
func (s *Sentry) step(ctx context.Context) (time.Duration, error) {
	began := time.Now()
	s.mu.Lock()
	term, asked := s.term, s.confirmed.Before(s.wanted) || s.confirmed.Before(s.doubted)
	s.attesting = s.advanced.Before(s.advanceAfter)
	s.mu.Unlock()
	if term != nil && term.Err() != nil {
		term = nil
	}
	if s.whole {
		s.gather()
	}
	if !asked && !s.due(term, began) && (!s.news || !s.pace.TryAccept()) {
		return s.rest(term), nil
	}
	if err := s.round(ctx, term); err != nil || !s.whole {
		return 0, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	close(s.answered)
	s.confirmed, s.answered, s.lastAnchor, s.lastHold = began, make(chan struct{}), s.stored.anchor, s.published
	if s.noteWarning(); !s.wroteAt.Before(began) {
		s.advanced = began
	}
	// The hold may have made keys dirty.
	return 0, nil
}

// noteWarning is called with the lock.
func (s *Sentry) noteWarning() { s.warning = s.memory.leader(time.Now()).Warning() }

func (s *Sentry) change(change func()) {
	s.mu.Lock()
	change()
	s.mu.Unlock()
	select {
	case s.woken <- struct{}{}:
	default:
	}
}

// Changed says that an app or a set may have changed in the view.
func (s *Sentry) Changed(key Key) { s.change(func() { s.dirty[key] = true }) }

// ChangedAll is Changed for all.
func (s *Sentry) ChangedAll() { s.change(func() { s.allDirty = true }) }

// Doubt says that the API server has been away, or that a watch has begun again. What the view has from now on may be from after a restore.
func (s *Sentry) Doubt() { s.change(func() { s.doubted = time.Now() }) }

// HoldChanged has the hold read again.
func (s *Sentry) HoldChanged() { s.change(func() { s.reload, s.doubted = true, time.Now() }) }

// Confirm returns once a comparison that began after some time, and after the last doubt, has ended. The hold that is
// published by then covers every restore until that time. It fails only when ctx ends.
func (s *Sentry) Confirm(ctx context.Context, since time.Time) error {
	s.mu.Lock()
	if since.Before(s.doubted) {
		since = s.doubted
	}
	for s.confirmed.Before(since) {
		answered := s.answered
		s.mu.Unlock()
		s.change(func() {
			if s.wanted.Before(since) {
				s.wanted = since
			}
		})
		select {
		case <-answered:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		s.mu.Lock()
	}
	s.mu.Unlock()
	return nil
}

// Warning says what this replica lacks of a witness, or "".
func (s *Sentry) Warning() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.warning
}

// Lead has the sentry advance the anchor and store remarks while lead runs, which it calls after the term's first comparison.
func (s *Sentry) Lead(term context.Context, lead func()) {
	term, stop := context.WithCancel(term)
	var group sync.WaitGroup
	defer group.Wait()
	defer stop()
	s.change(func() { s.term, s.reload, s.doubted = term, true, time.Now() })
	if s.Confirm(term, time.Time{}) == nil {
		group.Go(func() { s.storeRemarks(term) })
		lead()
	}
}
