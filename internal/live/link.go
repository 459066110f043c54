package live

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/moorcd/moor/internal/worker"
)

const (
	// probePath also fails for an API server that has lost etcd, whose watches just fall
	// silent, and for one that is starting and does not list all its kinds yet.
	probePath = "/readyz?exclude=shutdown"
	// probeTries is how many failures in a row make an outage, unless they take too long.
	probeTries = 3
)

// UnreachableError says that a cluster is away. Whatever was cut off by that may or may not have happened.
type UnreachableError struct{ cluster, cause string }

func (e *UnreachableError) Error() string {
	return "cluster " + e.cluster + " is unreachable: " + e.cause
}

// IsUnreachable reports whether an error comes from a cluster that is away.
func IsUnreachable(err error) bool { return errors.As(err, new(*UnreachableError)) }

// link knows whether a cluster answers. One probe decides that for all its apps: when it
// fails, all requests and watches end, and new ones fail at once until it passes again.
// A nil link is always up.
type link struct {
	ctx     context.Context
	conn    *Conn
	name    string
	every   time.Duration
	changed func()
	// audit is run when the cluster answers, and returns why its answers cannot be trusted, or "".
	audit func(context.Context) string

	probes shared[struct{}]
	start  sync.Once
	// lost tells run that an outage has begun.
	lost chan struct{}

	mu sync.Mutex
	// up is nil before the first probe. It ends with an outage, and is replaced after it.
	up  context.Context
	cut context.CancelCauseFunc
	// outage is the last failed probe's finding; back is closed when one passes again.
	outage error
	back   chan struct{}
}

func newLink(ctx context.Context, conn *Conn, options Options) *link {
	if options.Probe == 0 {
		return nil
	}
	l := &link{ctx: ctx, conn: conn, name: options.Name, every: options.Probe, changed: options.ReachChanged, lost: make(chan struct{}, 1)}
	l.probes.read = func() (struct{}, error) {
		l.note(l.probe())
		return struct{}{}, nil
	}
	return l
}

// run probes at the interval, and sooner early in an outage.
func (l *link) run() {
	for delay := l.every; ; {
		timer := time.NewTimer(delay)
		select {
		case <-l.ctx.Done():
			return
		case <-l.lost:
			delay = min(time.Second, l.every)
		case <-timer.C:
			// It fails only when ctx ends.
			_, _ = l.probes.since(l.ctx, time.Now())
			if delay = min(delay*3/2, l.every); l.err() == nil {
				delay = l.every
			}
		}
	}
}

// probe returns why the cluster is away, or "".
func (l *link) probe() (cause string) {
	ctx, cancel := context.WithTimeout(l.ctx, max(l.every, time.Second))
	defer cancel()
	tries := probeTries
	if l.err() != nil {
		// The connection may be a dead one.
		utilnet.CloseIdleConnectionsFor(l.conn.client.Transport)
		tries = 1
	}
	for {
		if cause = l.ask(ctx); cause == "" {
			return l.audit(ctx)
		}
		if tries--; tries == 0 || !worker.Pause(ctx, firstRetry) {
			return cause
		}
	}
}

func (l *link) ask(ctx context.Context) string {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, l.conn.base+probePath, http.NoBody)
	if err != nil {
		return err.Error()
	}
	response, err := roundTrip(l.conn.client.Transport, request)
	if network := (*net.OpError)(nil); err != nil && ctx.Err() != nil {
		return "it does not answer"
	} else if errors.As(err, &network) && network.Source != nil {
		// Without the local port, the text stays the same from one probe to the next.
		return network.Err.Error()
	} else if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 1<<16)
	switch code := response.StatusCode; {
	case code == http.StatusUnauthorized:
		return "it refuses the login (401 Unauthorized)"
	case suspect(code):
		return fmt.Sprintf("it is not ready (/readyz answers %d %s)", code, http.StatusText(code))
	}
	return ""
}

// suspect reports whether an answer may mean more than that one request has failed.
func suspect(code int) bool {
	return code == http.StatusUnauthorized || code == http.StatusProxyAuthRequired || code >= http.StatusInternalServerError
}

func (l *link) note(cause string) {
	l.mu.Lock()
	first, was := l.up == nil, l.outage
	if first || was != nil && cause == "" {
		l.up, l.cut = context.WithCancelCause(l.ctx)
	}
	if cause != "" {
		l.outage = &UnreachableError{l.name, cause}
		if l.cut(l.outage); was == nil {
			l.back = make(chan struct{})
			select {
			case l.lost <- struct{}{}:
			default:
			}
		}
	} else if l.outage = nil; was != nil {
		close(l.back)
	}
	l.mu.Unlock()
	if (was == nil) != (cause == "") && l.ctx.Err() == nil && l.changed != nil {
		l.changed()
	}
}

// err says why the cluster is known to be away, or nil.
func (l *link) err() error {
	if l == nil {
		return nil
	}
	if l.ctx.Err() != nil {
		return &UnreachableError{l.name, "its connection was closed"}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.outage
}

// check waits for the first probe, and returns a context that ends with the next outage.
func (l *link) check(ctx context.Context) (up context.Context, err error) {
	if l == nil {
		return context.Background(), nil
	}
	l.start.Do(func() { go l.run() })
	if _, err := l.probes.since(ctx, time.Time{}); err != nil {
		return nil, err
	}
	l.mu.Lock()
	up = l.up
	l.mu.Unlock()
	return up, l.err()
}

// blame finds out whether a request that began while up lasted has failed for an outage. If so it returns that.
func (l *link) blame(ctx, up context.Context) error {
	if up.Err() == nil && ctx.Err() == nil {
		// If ctx ends, up has the answer or there is none.
		_, _ = l.probes.since(ctx, time.Now())
	}
	if cause := context.Cause(up); IsUnreachable(cause) {
		return cause
	}
	return l.err()
}

// rest waits before another try, and reports whether ctx is still alive. After
// an outage it waits for just as long as that lasts.
func (l *link) rest(ctx context.Context, failure error, delay time.Duration) bool {
	if l == nil || !IsUnreachable(failure) {
		return worker.Pause(ctx, delay)
	}
	l.mu.Lock()
	back := l.back
	l.mu.Unlock()
	select {
	case <-back:
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// Reachable says why the cluster is known to be away, or nil. It makes no request.
func (c *Cluster) Reachable() error { return c.link.err() }
