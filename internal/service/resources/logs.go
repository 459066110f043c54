package resources

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/rpc"
	"github.com/moorcd/moor/internal/service/api"
	"github.com/moorcd/moor/internal/settings"
)

// logsRecheck is how often a followed log reads its app again, which may have moved to another project.
const logsRecheck = 5 * time.Second

func (s service) logs(ctx context.Context, c *api.Caller, q *rpc.PodLogsQuery, send func(*rpc.LogEntry) error) error {
	ref := api.AppRef{Name: q.Name, Namespace: q.AppNamespace, Project: q.Project}
	app, err := s.App(ctx, c, ref, access.Get)
	if err != nil {
		return err
	}
	if err := c.Require(access.Logs, access.Get, s.Object(app)); err != nil {
		return err
	}
	until, err := endOfLogs(q)
	if err != nil {
		return err
	}
	v, err := s.visit(ctx, app, asReported)
	if err != nil {
		return err
	}
	defer v.Close()
	pods, err := s.podsFor(ctx, v, q)
	if err != nil {
		return err
	}
	follow := q.Follow && (until.IsZero() || until.After(time.Now()))
	reading, stop := context.WithCancel(ctx)
	defer stop()
	if follow && !until.IsZero() {
		defer time.AfterFunc(time.Until(until)+2*followBatch, stop).Stop()
	}
	logs, closeLogs, err := v.openLogs(reading, pods, q, follow, until)
	if err != nil {
		return err
	}
	defer closeLogs()
	wanted, checked := lineFilter(q.Filter, q.MatchCase), time.Now()
	allowed := func() error {
		if time.Since(checked) < logsRecheck {
			return nil
		}
		app, err := s.App(ctx, c, ref, access.Get)
		if checked = time.Now(); err != nil {
			return err
		}
		return c.Require(access.Logs, access.Get, s.Object(app))
	}
	emit := func(l line) error {
		// The filter must see no more than the caller does.
		if l.text = v.mask.Prose(l.text); !wanted(l.text) && !l.notice {
			return nil
		}
		if err := cmp.Or(allowed(), c.Require(access.Logs, access.Get, s.Object(app))); err != nil {
			return err
		}
		return send(entryOf(line{pod: v.mask.name(l.pod), at: l.at, text: l.text}))
	}
	if follow {
		err = followLogs(reading, logs, emit, allowed)
	} else {
		err = mergeLogs(logs, emit)
	}
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	last := entryOf(line{at: time.Now()})
	last.Last = true
	return send(last)
}

// endOfLogs checks the times of a query, and returns that at which its logs end, or zero.
func endOfLogs(q *rpc.PodLogsQuery) (until time.Time, err error) {
	if q.UntilTime != "" {
		if until, err = time.Parse(time.RFC3339Nano, q.UntilTime); err != nil {
			return time.Time{}, rpc.Errorf(rpc.InvalidArgument, "untilTime: %q is not a time such as 2026-01-02T15:04:05Z", q.UntilTime)
		}
	}
	if q.SinceSeconds > 0 && !q.SinceTime.IsZero() {
		return time.Time{}, rpc.Errorf(rpc.InvalidArgument, "give sinceSeconds or sinceTime, not both")
	}
	return until, nil
}

// openLogs opens the log of each pod. It fails only if there is just one.
func (v *view) openLogs(ctx context.Context, pods []*member, q *rpc.PodLogsQuery, follow bool, until time.Time) (logs []*podLog, closeAll func(), err error) {
	var bodies []io.Closer
	for _, pod := range pods {
		body, err := v.Pass.Destination.Cluster.Log(ctx, pod.Key, logOptions(pod, q, follow))
		if err != nil && len(pods) == 1 {
			return nil, nil, rpc.Errorf(rpc.CodeOf(err), "the log of %s: %s", pod.Key, v.mask.Prose(err.Error()))
		} else if err != nil {
			// One pod that has not started is no reason to show none.
			logs = append(logs, failedLog(pod.Name, err, time.Now()))
			continue
		}
		bodies, logs = append(bodies, body), append(logs, newPodLog(pod.Name, body, until))
	}
	return logs, func() {
		for _, body := range bodies {
			_ = body.Close()
		}
	}, nil
}

func entryOf(l line) *rpc.LogEntry {
	return &rpc.LogEntry{Content: l.text, PodName: l.pod, TimeStamp: metav1.NewTime(l.at), TimeStampStr: l.at.UTC().Format(time.RFC3339Nano)}
}

// podsFor returns the pods at or below the objects that a query picks.
func (s service) podsFor(ctx context.Context, v *view, q *rpc.PodLogsQuery) ([]*member, error) {
	f := v.roots()
	if err := f.grow(ctx); err != nil {
		return nil, err
	}
	kind, name := q.Kind, q.ResourceName
	if q.PodName != "" {
		kind, name = podKind.Kind, q.PodName
	}
	picked := slices.DeleteFunc(slices.Clone(f.members), func(m *member) bool {
		return !is(q.Group, m.Group) || !is(kind, m.Kind) || !is(q.Namespace, m.Namespace) || !is(name, m.Name)
	})
	if len(picked) == 0 && name != "" {
		return nil, rpc.Errorf(rpc.InvalidArgument, "%s", strings.Join(append([]string{
			strings.TrimSpace(fmt.Sprintf("%s %s not found as part of application %s", kind, name, v.app.Name)),
		}, f.notes...), "; "))
	}
	pods := podsBelow(picked)
	if len(pods) == 0 && f.unread[podKind.Kind] != nil {
		return nil, failure(v.app, f.unread[podKind.Kind])
	}
	if limit := s.Plane.Current().Settings.Serving.LogPods; len(pods) > limit {
		return nil, rpc.Errorf(rpc.InvalidArgument, "%d pods match, over the limit of %d (%s in %s); name a workload or a pod", len(pods), limit, settings.LogPodsKey, settings.ArgoCDConfigMap)
	}
	return pods, nil
}

func podsBelow(members []*member) (pods []*member) {
	seen := map[*member]bool{}
	for ; len(members) > 0; members = members[1:] {
		if m := members[0]; !seen[m] {
			seen[m], members = true, append(members, m.children...)
			if m.GroupKind() == podKind && m.Live != nil && m.withheld == "" {
				pods = append(pods, m)
			}
		}
	}
	slices.SortFunc(pods, func(a, b *member) int { return a.Key.Compare(b.Key) })
	return pods
}

func logOptions(of *member, q *rpc.PodLogsQuery, follow bool) url.Values {
	options := url.Values{"timestamps": {"true"}}
	set := func(holds bool, name, value string) {
		if holds {
			options.Set(name, value)
		}
	}
	container := q.Container
	if pod := podOf(of); pod != nil {
		container = cmp.Or(container, usualContainer(pod))
	}
	set(container != "", "container", container)
	set(follow, "follow", "true")
	set(q.Previous, "previous", "true")
	set(q.TailLines > 0, "tailLines", strconv.FormatInt(q.TailLines, 10))
	set(q.SinceSeconds > 0, "sinceSeconds", strconv.FormatInt(q.SinceSeconds, 10))
	if !q.SinceTime.IsZero() {
		options.Set("sinceTime", q.SinceTime.UTC().Format(time.RFC3339))
	}
	return options
}

func usualContainer(pod *corev1.Pod) string {
	if len(pod.Spec.Containers) == 0 {
		return ""
	}
	return cmp.Or(pod.Annotations["kubectl.kubernetes.io/default-container"], pod.Spec.Containers[0].Name)
}
