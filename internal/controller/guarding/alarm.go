package guarding

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/guard"
	"github.com/moorcd/moor/internal/metrics"
	"github.com/moorcd/moor/internal/notify"
)

const (
	trigger = notify.NoticePrefix + "restore"
	// glance is how often the hold and the warning in memory are looked at.
	glance = 250 * time.Millisecond
)

var states = []guard.State{guard.Matched, guard.Rewound, guard.Unsettled, guard.CameBack, guard.Lost, guard.Restored}

// Alarm tells people of each hold, and of a witness that is missing.
type Alarm struct {
	Plane *control.Plane
	// Raise sends a notice, and returns when that is done or given up.
	Raise func(context.Context, notify.Notice) error
	Log   *slog.Logger
}

// Lead tells until a term ends. A leader that dies as it does so leaves the next to tell again.
func (a Alarm) Lead(term context.Context) {
	var group sync.WaitGroup
	defer group.Wait()
	for told, warned := "", ""; term.Err() == nil; {
		if warning := a.Plane.Sentry.Warning(); warning != warned {
			if warned = warning; warning != "" {
				a.Plane.Events.Record(coordinationv1.SchemeGroupVersion.WithKind("Lease"), a.object(guard.AnchorName), control.Event{Warning: true, Reason: "NoWitness", Message: warning})
			}
		}
		if hold := a.Plane.RestoreHold(); hold != nil && !hold.Announced && hold.ID != told {
			told = hold.ID
			group.Go(func() { a.tell(term, hold) })
		}
		select {
		case <-term.Done():
		case <-time.After(glance):
		}
	}
}

func (a Alarm) object(name string) metav1.Object {
	return &metav1.ObjectMeta{Namespace: a.Plane.Namespace, Name: name}
}

func (a Alarm) tell(term context.Context, hold *guard.Hold) {
	notice := noticeOf(hold, a.Plane.Namespace)
	event := control.Event{Warning: true, Reason: "RestoreDetected", Message: notice.Subject + ". " + notice.Text}
	var group sync.WaitGroup
	group.Go(func() {
		a.Plane.Events.Insist(term, corev1.SchemeGroupVersion.WithKind("ConfigMap"), a.object(guard.HoldName), event)
	})
	err := a.Raise(term, notice)
	if group.Wait(); term.Err() == nil {
		err = errors.Join(err, a.Plane.Guard.Announced(term, hold.ID))
	}
	if err != nil && term.Err() == nil {
		a.Log.Warn("cannot tell everyone of the restore", "error", err)
	}
}

func noticeOf(hold *guard.Hold, namespace string) notify.Notice {
	n := notify.Notice{Trigger: trigger, Subject: "Moor in namespace " + namespace + " holds after a restore of etcd", Text: "The proof: " + hold.Detail + "."}
	if hold.Cause == guard.BackupRestored {
		n.Subject, n.Text = "Moor in namespace "+namespace+" holds after a restore of its state", hold.By+" has restored "+hold.Detail+"."
	}
	var counts []string
	held := hold.Count()
	for _, state := range states {
		if held[state] > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", held[state], state))
		}
	}
	if hold.Pending != "" {
		n.Text += " Everything is held: " + hold.Pending + "."
	} else if len(counts) > 0 {
		n.Text += " Apps and ApplicationSets: " + strings.Join(counts, ", ") + "."
	}
	n.Text += " Run: moor recover"
	return n
}

// Measure returns what a plane with a sentry knows of restores.
func Measure(plane *control.Plane) metrics.Restore {
	hold := plane.RestoreHold()
	measured := metrics.Restore{Holding: hold.Active(), NoWitness: plane.Sentry.Warning() != "", Held: map[string]int{}}
	for state, count := range hold.Count() {
		measured.Held[string(state)] = count
	}
	return measured
}
