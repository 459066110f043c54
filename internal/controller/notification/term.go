package notification

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"

	"github.com/moorcd/moor/internal/controller"
	"github.com/moorcd/moor/internal/controller/control"
	"github.com/moorcd/moor/internal/notify"
	"github.com/moorcd/moor/internal/settings"
	"github.com/moorcd/moor/internal/worker"
)

const (
	workers = 8
	// glance is how often the configuration in memory is looked at.
	glance = 250 * time.Millisecond
	// resync is how often triggers that read the clock, or that had a problem, are worked out again.
	resync = time.Minute
	// grace is how long an attempt may go on after its term, and then how long its record may take. Together they
	// are less than the time between losing the Lease and another's taking it.
	grace = time.Second
)

// The reasons of Events.
const (
	reasonFailed  = "NotificationFailed"
	reasonInvalid = "NotificationInvalid"
	reasonRival   = "ArgoCDNotifying"
)

// term is one stretch of leading.
type term struct {
	*Controller
	// ctx ends with the term, and lingering a little later.
	ctx, lingering context.Context
	group          sync.WaitGroup
	queue          workqueue.TypedRateLimitingInterface[types.UID]

	lookout sync.Once
	// looked is closed once rivalled is known.
	looked   chan struct{}
	rivalled atomic.Bool

	// mu guards apps, and all that is in them.
	mu   sync.Mutex
	apps map[types.UID]*tracked
}

func newTerm(ctx context.Context, c *Controller) *term {
	return &term{
		Controller: c, ctx: ctx, looked: make(chan struct{}), apps: map[types.UID]*tracked{},
		queue: workqueue.NewTypedRateLimitingQueue(workqueue.NewTypedItemExponentialFailureRateLimiter[types.UID](100*time.Millisecond, time.Minute)),
	}
}

func (t *term) run() {
	var abandon context.CancelFunc
	t.lingering, abandon = context.WithCancel(context.WithoutCancel(t.ctx))
	defer abandon()
	for range workers {
		t.group.Go(func() {
			for uid, over := t.queue.Get(); !over; uid, over = t.queue.Get() {
				t.work(uid)
				t.queue.Done(uid)
			}
		})
	}
	t.follow()
	t.queue.ShutDown()
	defer time.AfterFunc(grace, abandon).Stop()
	t.group.Wait()
	t.recordAll()
}

// follow has apps judged again when something other than they themselves has changed, until the term ends.
func (t *term) follow() {
	var last *notify.Config
	for resynced := time.Now(); t.ctx.Err() == nil; worker.Pause(t.ctx, glance) {
		if last == nil && !t.world.configured() {
			continue
		}
		switch config := t.world.Config(); {
		case config != last:
			last = config
			for _, problem := range config.Problems {
				t.warnOfConfig(reasonInvalid, problem.String())
			}
			t.review(nil)
		case time.Since(resynced) < resync:
			continue
		case config.Timed:
			t.review(nil)
		default:
			t.reviewTracked()
		}
		resynced = time.Now()
	}
}

func (t *term) warnOfConfig(reason, message string) {
	configMap := &metav1.ObjectMeta{Namespace: t.plane.Namespace, Name: settings.NotificationsConfigMap}
	t.plane.Events.Record(corev1.SchemeGroupVersion.WithKind("ConfigMap"), configMap, control.Event{Warning: true, Reason: reason, Message: message})
}

// unrivalled reports whether the sending is Moor's. The first call starts to watch for Argo CD's controller.
func (t *term) unrivalled() bool {
	t.lookout.Do(func() { t.group.Go(t.watchRivals) })
	select {
	case <-t.ctx.Done():
		return false
	case <-t.looked:
		return !t.rivalled.Load()
	}
}

func (t *term) watchRivals() {
	known := sync.OnceFunc(func() { close(t.looked) })
	err := controller.WatchNotifiers(t.ctx, t.plane.Config, t.plane.Namespace, func(running []controller.Rival) {
		defer known()
		switch was := t.rivalled.Swap(len(running) > 0); {
		case was && len(running) == 0:
			t.log.Info("no notifications controller of Argo CD runs; notifying")
			t.review(nil)
		case !was && len(running) > 0:
			t.warnOfConfig(reasonRival, "Moor sends no notifications while Argo CD's controller does. To hand over: "+controller.ScaleDown(t.plane.Namespace, running))
		}
	})
	if err != nil {
		t.log.Error("cannot look for Argo CD's notifications controller, and so send nothing", "error", err)
	}
}
