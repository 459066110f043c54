package control

import (
	"context"
	"net/http"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/moorcd/moor/internal/guard"
)

// restores is what a plane knows of them.
type restores struct {
	hold      atomic.Pointer[guard.Hold]
	listeners []func(before, after *guard.Hold)
}

// RestoreHold returns the hold of the last restore, or nil. Nobody changes it.
func (p *Plane) RestoreHold() *guard.Hold { return p.restores.hold.Load() }

// OnRestoreHold is called before the plane runs. It has a function told when the hold may have changed. It must not block.
func (p *Plane) OnRestoreHold(listener func(before, after *guard.Hold)) {
	p.restores.listeners = append(p.restores.listeners, listener)
}

// ShowRestoreHold makes a hold, which may be nil, the plane's.
func (p *Plane) ShowRestoreHold(hold *guard.Hold) {
	before := p.restores.hold.Swap(hold)
	for _, listener := range p.restores.listeners {
		listener(before, hold)
	}
}

// Confirm returns once RestoreHold covers every restore until some time, and until the API server was last away.
// A plane with no sentry has no witness, and reads what is stored.
func (p *Plane) Confirm(ctx context.Context, since time.Time) error {
	if p.Sentry != nil {
		return p.Sentry.Confirm(ctx, since)
	}
	hold, err := p.Guard.Standing(ctx)
	if apierrors.IsForbidden(err) && p.setup.stored(p.setup.configMaps, guard.HoldName) == nil {
		// Whoever may only list ConfigMaps has seen that there is none.
		err = nil
	}
	if err == nil {
		p.ShowRestoreHold(hold)
	}
	return err
}

// doubting tells a plane's sentry of each request after which the view may hold what a restore has brought back.
type doubting struct {
	plane *Plane
	next  http.RoundTripper
}

// WrappedRoundTripper lets client-go find the transport below.
func (d doubting) WrappedRoundTripper() http.RoundTripper { return d.next }

// RoundTrip tells before the answer's body can be read.
func (d doubting) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := d.next.RoundTrip(request)
	if sentry := d.plane.Sentry; sentry != nil && request.Context().Err() == nil {
		if err != nil || response.StatusCode >= http.StatusInternalServerError || response.StatusCode == http.StatusOK && relists(request) {
			sentry.Doubt()
		}
	}
	return response, err
}

// relists reports whether a request may be one by which a watch begins.
func relists(request *http.Request) bool {
	if request.Method != http.MethodGet {
		return false
	}
	query := request.URL.Query()
	return query.Has("watch") || query.Has("resourceVersion") || query.Has("limit")
}
