package app

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/cli/command"
	"github.com/moorcd/moor/internal/rpc"
)

// line stands in for a connection that breaks in ways which a real one cannot be made to. Its clock is synctest's.
type line struct {
	// streams has what each stream sends: replies, and at most one error that ends it. The one after the last stays silent.
	streams [][]any
	opened  atomic.Int32
	// get answers a read.
	get     func(*rpc.ApplicationQuery) (*argo.Application, error)
	request any
}

func (l *line) Call(ctx context.Context, m *rpc.Method, request any, receive func(any) error) error {
	if !m.Streams {
		app, err := l.get(request.(*rpc.ApplicationQuery))
		if err != nil {
			return err
		}
		return receive(app)
	}
	l.request = request
	if n := int(l.opened.Add(1)); n <= len(l.streams) {
		for _, reply := range l.streams[n-1] {
			if err, is := reply.(error); is {
				return err
			} else if err := receive(reply); err != nil {
				return err
			}
		}
		return nil
	}
	<-ctx.Done()
	return ctx.Err()
}

var errAway = rpc.Errorf(rpc.Unavailable, "connection refused")

func TestFollow(t *testing.T) {
	at := func(generation int, sync string) *argo.Application {
		return application(t, fmt.Sprintf("metadata: {name: shop, uid: one, generation: %d}, status: {sync: {status: '%s'}}", generation, sync))
	}
	event := func(app *argo.Application) any {
		return &rpc.ApplicationWatchEvent{Type: rpc.Modified, Application: *app}
	}
	answer := func(app *argo.Application, err error) func(*rpc.ApplicationQuery) (*argo.Application, error) {
		return func(*rpc.ApplicationQuery) (*argo.Application, error) { return app, err }
	}
	hidden := func(q *rpc.ApplicationQuery) (*argo.Application, error) {
		if len(q.Projects) == 0 {
			return nil, rpc.Errorf(rpc.PermissionDenied, "permission denied")
		}
		return nil, rpc.Errorf(rpc.NotFound, "none")
	}
	twin := at(9, "Synced")
	twin.UID = "two"
	for name, c := range map[string]struct {
		line       *line
		want, note string
	}{
		"a restarted server": {&line{streams: [][]any{{io.ErrUnexpectedEOF}, {errAway}, {}, {event(at(6, "Synced"))}}, get: answer(nil, errAway)}, "6", "connection is lost"},
		"a silent stream":    {&line{get: answer(at(7, "Synced"), nil)}, "7", ""},
		"a replica that lags": {&line{streams: [][]any{{event(at(4, "Synced")), &rpc.ApplicationWatchEvent{Type: rpc.Deleted}}}, get: answer(at(5, "OutOfSync"), nil)},
			"error: timed out (60s) waiting for it to be Synced; it is OutOfSync. See: moor app why shop", ""},
		"no controller":   {&line{get: answer(at(5, ""), nil)}, "error: waiting for a controller to look at it. Check that moor run is running", "still waiting for a controller"},
		"no server":       {&line{get: answer(nil, errAway)}, "error: the API to answer again: connection refused", ""},
		"a revoked token": {&line{streams: [][]any{{rpc.Errorf(rpc.Unauthenticated, "invalid session")}}, get: answer(nil, errAway)}, "error: invalid session", ""},
		"deleted unseen":  {&line{get: hidden}, "error: it was deleted", ""},
		"made anew":       {&line{get: answer(twin, nil)}, "error: it was deleted", ""},
		"rights taken":    {&line{get: answer(nil, rpc.Errorf(rpc.PermissionDenied, "permission denied"))}, "error: permission denied", ""},
	} {
		first := at(5, "OutOfSync")
		synctest.Test(t, func(t *testing.T) {
			var notes strings.Builder
			g := &group{Streams: command.Streams{Err: &notes}, conn: c.line}
			ctx, stop := timeout(60).limit(t.Context())
			defer stop()
			app, err := g.follow(ctx, first, conditions{sync: true}.goal(nil), g.progress(false, nil))
			expect(t, name, outcome(app.Generation, err), c.want)
			if !strings.Contains(notes.String(), c.note) {
				t.Errorf("%s: the notes lack %q:\n%s", name, c.note, &notes)
			}
		})
	}
}

func TestFollowedLogsGoOnAfterTheLastLine(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		entry := func(pod, fraction string) any {
			return &rpc.LogEntry{PodName: pod, Content: pod + fraction, TimeStampStr: "2027-01-01T10:00:00." + fraction + "Z"}
		}
		l := &line{streams: [][]any{
			{entry("a", "1"), entry("a", "1"), entry("b", "3"), errAway}, {errAway},
			{entry("a", "1"), entry("a", "2"), entry("b", "3"), entry("b", "4"), &rpc.LogEntry{Last: true}},
		}}
		var lines []string
		g := &group{Streams: command.Streams{Err: io.Discard}, conn: l}
		err := g.readLogs(t.Context(), rpc.PodLogsQuery{Follow: true, TailLines: 2}, func(entry *rpc.LogEntry) error {
			lines = append(lines, entry.Content)
			return nil
		})
		expect(t, "lines", outcome(lines, err), "[a1 a1 b3 a2 b4]")
		if again := l.request.(*rpc.PodLogsQuery); again.TailLines != 0 || again.SinceTime == nil {
			t.Errorf("it was asked again with %+v", again)
		}
	})
}
