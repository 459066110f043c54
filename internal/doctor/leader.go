package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"github.com/moorcd/moor/internal/controller"
)

const (
	// renewalPatience is how long a leader may go without a renewal before it stops writing.
	renewalPatience = 6 * time.Second
	pollPause       = 200 * time.Millisecond
)

func (e *Exam) leaderTask() task {
	t := newTask("leader", "Lease "+controller.LeaseName, e.leader)
	t.limit = renewalPatience + e.options.Timeout
	return t
}

// leader waits to see the Lease renewed. The time in it would not do: it is by the leader's clock.
func (e *Exam) leader(ctx context.Context, c Check) []Check {
	var first *metav1.MicroTime
	for began, asked := time.Now(), time.Now(); ; time.Sleep(pollPause) {
		before := asked
		asked = time.Now()
		lease, err := read[coordinationv1.Lease](ctx, e.at("/apis/coordination.k8s.io/v1/namespaces", e.options.Namespace, "leases", controller.LeaseName))
		holder := ptr.Deref(lease.Spec.HolderIdentity, "")
		host, _, _ := strings.Cut(holder, "_")
		switch renewed := lease.Spec.RenewTime; {
		case err != nil && !apierrors.IsNotFound(err):
			return []Check{e.unread(c, err, Failed)}
		case holder == "":
			return []Check{c.with(Failed, "nobody holds it, so nothing is synced", e.start(ctx, ""))}
		case first == nil && renewed != nil:
			first = renewed
		case !first.Equal(renewed) && renewed != nil:
			found := []Check{c.passes("held by " + holder)}
			// The renewal came between the last two reads, and was sent at most a request's time earlier.
			doubt, theirs := time.Since(before)+time.Second, time.Until(renewed.Time)
			if ours, more, err := e.lead(ctx); err == nil {
				found = append(found, judgeClock(Check{Name: "clock", Subject: "the leader"}, theirs+ours, doubt+more, "the machine of "+host))
			}
			return found
		case time.Since(began) > renewalPatience:
			return []Check{c.with(Failed, fmt.Sprintf("%s has not renewed it for over %s, so nothing is synced", holder, renewalPatience), e.start(ctx, host))}
		}
	}
}

// start returns how to get a leader. last is the host of the one that has stopped, if there is one.
func (e *Exam) start(ctx context.Context, last string) remedy {
	if slices.ContainsFunc(e.pods, func(pod corev1.Pod) bool { return pod.Name == last && metav1.GetControllerOf(&pod) != nil }) {
		return remedy{"Unless the check of that pod says more, have it replaced:", e.kubectl("delete", "pod", last)}
	} else if len(e.pods) > 0 {
		return remedy{"Mend Moor's pods and permissions. If those pass, its log says why it does not lead:", e.kubectl("logs", "--selector="+e.options.Selector, "--tail=50")}
	}
	for _, kind := range []string{"deployment", "statefulset"} {
		// If they cannot be listed, the advice is for a Moor outside the cluster.
		workloads, _ := list[struct {
			Metadata metav1.ObjectMeta
			Spec     struct{ Replicas int }
		}](ctx, e.at("/apis/apps/v1/namespaces", e.options.Namespace, kind+"s").Param("labelSelector", e.options.Selector))
		if len(workloads) == 0 {
			continue
		}
		name := kind + "/" + workloads[0].Metadata.Name
		if workloads[0].Spec.Replicas == 0 {
			return remedy{"Moor is scaled to zero. To start it:", e.kubectl("scale", name, "--replicas=1")}
		}
		return remedy{name + " has made no pod. The warnings say why:", e.kubectl("events", "--types=Warning")}
	}
	return remedy{"Start Moor:", e.runMoor()}
}

// rivals looks for the other reason why a leader syncs nothing.
func (e *Exam) rivals(ctx context.Context, c Check) []Check {
	rivals, err := controller.Rivals(ctx, e.plane.Config, e.options.Namespace)
	if err != nil {
		return []Check{e.unread(c, err, Skipped)}
	}
	var names []string
	for _, rival := range rivals {
		if rival.Ready > 0 {
			names = append(names, rival.String())
		}
	}
	if len(names) == 0 {
		return []Check{c.passes("no controller of Argo CD runs")}
	}
	return []Check{c.with(Failed, "Moor syncs nothing while Argo CD is running: "+strings.Join(names, ", "), remedy{
		"Once moor migrate check says that Moor is ready, hand over:", e.kubectl(append([]string{"scale", "--replicas=0"}, names...)...),
	})}
}
