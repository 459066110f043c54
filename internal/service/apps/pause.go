package apps

import (
	"context"
	"strings"
	"time"
	"unicode/utf8"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
)

// maxReason is what the CRD allows.
const maxReason = 1024

func (s *service) pause(ctx context.Context, c *api.Caller, q *rpc.ApplicationPauseRequest) (*rpc.ApplicationState, error) {
	app, err := s.seenApp(ctx, c, api.AppRef{Name: q.Name, Namespace: q.AppNamespace, Project: q.Project}, access.Sync)
	if err == nil {
		err = writable(app, "paused")
	}
	if err != nil {
		return nil, err
	}
	pause, err := newPause(q.Reason, q.Until, time.Now())
	if err != nil {
		return nil, err
	}
	pause.By = c.Name
	var state moor.ApplicationStateSpec
	if err := s.Plane.ChangeState(ctx, app, func(spec *moor.ApplicationStateSpec) { spec.Pause = pause; state = *spec }); err != nil {
		return nil, err
	}
	end := ""
	if pause.Until != nil {
		end = " until " + pause.Until.UTC().Format(time.RFC3339)
	}
	s.audit(ctx, c, app, reasonUpdated, "paused application%s: %s", end, pause.Reason)
	return describeState(app, state), nil
}

func newPause(reason, until string, now time.Time) (*moor.Pause, error) {
	pause := &moor.Pause{Reason: strings.TrimSpace(reason)}
	switch {
	case pause.Reason == "":
		return nil, rpc.Errorf(rpc.InvalidArgument, "reason: say why, for those who find the app paused")
	case utf8.RuneCountInString(pause.Reason) > maxReason:
		return nil, rpc.Errorf(rpc.InvalidArgument, "reason: it is longer than %d characters", maxReason)
	}
	if until = strings.TrimSpace(until); until == "" {
		return pause, nil
	}
	end, err := time.Parse(time.RFC3339, until)
	if length, notLength := time.ParseDuration(until); notLength == nil {
		end = now.Add(length)
	} else if err != nil {
		return nil, rpc.Errorf(rpc.InvalidArgument, "until: %q is neither a length such as 90m or 48h, nor a time such as %s", until, now.UTC().Add(time.Hour).Format(time.RFC3339))
	}
	if !end.After(now) {
		return nil, rpc.Errorf(rpc.InvalidArgument, "until: %s is not in the future", until)
	}
	pause.Until = &metav1.Time{Time: end}
	return pause, nil
}

func (s *service) resume(ctx context.Context, c *api.Caller, q *rpc.ApplicationRef) (*rpc.ApplicationResumed, error) {
	app, err := s.seenApp(ctx, c, refOf(q), access.Sync)
	if err == nil {
		err = writable(app, "resumed")
	}
	if err != nil {
		return nil, err
	}
	pause, pin, err := s.Plane.Resume(ctx, app)
	if err != nil {
		return nil, err
	}
	if pause != nil {
		s.audit(ctx, c, app, reasonUpdated, "resumed application")
	}
	if pin != nil {
		s.audit(ctx, c, app, reasonUpdated, "lifted the pin of the rollback to %d", pin.HistoryID)
	}
	return &rpc.ApplicationResumed{Pause: pause, Pin: pin}, nil
}
