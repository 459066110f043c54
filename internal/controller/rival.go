package controller

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/client-go/rest"

	"github.com/moorcd/moor/internal/controller/control"
)

// The reasons of the Events that say why a leader does nothing.
const (
	rivalRuns    = "ArgoCDRunning"
	rivalUnknown = "ArgoCDUnknown"
)

// Unrivalled returns the function that a term runs. It calls lead for each stretch
// of the term in which no controller of Argo CD is known to run in the namespace.
// In between it says why not. It leaves the apps' status to Argo CD.
func Unrivalled(config *rest.Config, namespace string, log *slog.Logger, lead func(context.Context)) func(context.Context) {
	return func(term context.Context) {
		client, err := workloadClient(config)
		if err != nil {
			log.Error("cannot look for Argo CD, and so sync nothing", "error", err)
			<-term.Done()
			return
		}
		var group sync.WaitGroup
		defer group.Wait()
		w := &lookout{namespace: namespace, workloads: watchWorkloads(term, &group, client, namespace)}
		for w.look(); term.Err() == nil; {
			switch standing := w.standing; {
			case standing.clear:
				log.Info("no controller of Argo CD runs; syncing", "namespace", namespace)
				w.while(term, lead)
			case standing.Reason == "":
				w.while(term, func(context.Context) {})
			default:
				log.Warn("not syncing", "reason", standing.Reason, "message", standing.Message)
				about := mentions(w.running)
				w.while(term, func(ctx context.Context) { control.Announce(ctx, config, namespace, log, standing.Event, about) })
			}
		}
	}
}

// standing says whether Moor may sync. The zero value is that of a term that has not seen the workloads yet.
type standing struct {
	clear bool
	control.Event
}

// lookout keeps the standing of one term.
type lookout struct {
	namespace string
	workloads *workloads
	standing  standing
	running   []Rival
}

func (l *lookout) look() {
	rivals, listed, refusal := l.workloads.current()
	if listed {
		l.running = stillRunning(rivals, l.running)
	}
	switch {
	case refusal != nil:
		l.standing = standing{Event: control.Event{Warning: true, Reason: rivalUnknown, Message: "Moor syncs nothing: it " + refusal.Error()}}
	case listed && len(l.running) > 0:
		l.standing = standing{Event: control.Event{
			Warning: true, Reason: rivalRuns, Message: "Moor syncs nothing while Argo CD is running. To hand over: " + ScaleDown(l.namespace, l.running),
		}}
	default:
		l.standing = standing{clear: listed}
	}
}

// while runs work until the standing changes or the term ends, and returns when work has.
func (l *lookout) while(term context.Context, work func(context.Context)) {
	ctx, stop := context.WithCancel(term)
	var group sync.WaitGroup
	group.Go(func() { work(ctx) })
	for before := l.standing; l.standing == before && term.Err() == nil; l.look() {
		select {
		case <-term.Done():
		case <-l.workloads.changed:
		}
	}
	stop()
	group.Wait()
	l.look()
}

// stillRunning returns the rivals that have a ready replica, and those that had one
// and are not scaled to zero: a controller whose pod restarts has not handed over.
func stillRunning(rivals, before []Rival) []Rival {
	return slices.DeleteFunc(slices.Clone(rivals), func(r Rival) bool {
		return r.Ready == 0 && (r.Replicas == 0 || !slices.ContainsFunc(before, func(old Rival) bool { return old.UID == r.UID }))
	})
}

// ScaleDown returns the command that stops some rivals.
func ScaleDown(namespace string, rivals []Rival) string {
	names := make([]string, len(rivals))
	for i, rival := range rivals {
		names[i] = rival.String()
	}
	return fmt.Sprintf("kubectl -n %s scale --replicas=0 %s", namespace, strings.Join(names, " "))
}

func mentions(rivals []Rival) []control.Mention {
	list := make([]control.Mention, len(rivals))
	for i, rival := range rivals {
		list[i] = control.Mention{Kind: appsv1.SchemeGroupVersion.WithKind(rival.Kind), Object: &rival}
	}
	return list
}
