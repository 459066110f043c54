package doctor

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/internal/service/resources/why"
)

const outOfMemory = "OOMKilled"

var imageTroubles = []string{"ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull"}

func (e *Exam) podStates(_ context.Context, c Check) (found []Check) {
	if e.podsErr != nil {
		return []Check{e.unread(c, e.podsErr, Skipped)}
	}
	for i := range e.pods {
		if pod := &e.pods[i]; pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodSucceeded {
			found = append(found, e.pod(Check{Name: c.Name, Subject: pod.Name}, pod))
		}
	}
	if len(found) == 0 {
		return []Check{c.with(Skipped, "no pod has these labels", remedy{advice: "If Moor runs in this cluster, name its labels with --selector."})}
	}
	return found
}

func (e *Exam) pod(c Check, pod *corev1.Pod) Check {
	trouble, warning := why.TroubleOf(pod), e.latestWarning(pod)
	statuses := slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses)
	if trouble.Text == "" && pod.Status.Phase == corev1.PodRunning {
		if i := slices.IndexFunc(statuses, ranOutOfMemory); i >= 0 {
			return c.with(Warning, fmt.Sprintf("Container %s runs, but last ran out of memory (%s)", statuses[i].Name, outOfMemory), e.moreMemory(pod, statuses[i].Name))
		}
		return c.passes("")
	}
	cause := cmp.Or(trouble.Text, "It has not started")
	if warning != "" && !strings.Contains(cause, warning) {
		cause += "; its latest warning: " + warning
	}
	var status corev1.ContainerStatus
	if i := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == trouble.Container }); i >= 0 {
		status = statuses[i]
	}
	waiting := cmp.Or(status.State.Waiting, &corev1.ContainerStateWaiting{}).Reason
	switch workload := workloadOf(pod); {
	case pod.Status.Phase == corev1.PodFailed && pod.Status.Reason != "":
		return c.with(Warning, cause, remedy{"It will not run again. To remove it:", e.kubectl("delete", "pod", pod.Name)})
	case pod.Spec.NodeName == "" && strings.Contains(cause, "Insufficient") && workload != "":
		return c.with(Failed, cause, remedy{"Add a node, or ask for less:", e.kubectl("set", "resources", workload, "--requests=cpu=100m,memory=128Mi")})
	case pod.Spec.NodeName == "" && trouble.Text != "":
		return c.with(Failed, cause, e.change(pod, "Correct its requests, nodeSelector, affinity, tolerations or volumes"))
	case slices.Contains(imageTroubles, waiting):
		return c.with(Failed, cause, remedy{
			"If the image is private, give the pod imagePullSecrets. Otherwise set IMAGE to one that exists, then:",
			e.kubectl("set", "image", cmp.Or(workload, "pod/"+pod.Name)) + " " + shell(status.Name) + `="${IMAGE:?}"`,
		})
	case ranOutOfMemory(status):
		return c.with(Failed, cause, e.moreMemory(pod, status.Name))
	case trouble.Logged:
		return c.with(Failed, cause, remedy{"Its log says why:", e.kubectl("logs", pod.Name, "-c", status.Name, fmt.Sprint("--previous=", trouble.Previous), "--tail=50")})
	case warning == "" && (waiting == "" || waiting == "ContainerCreating"):
		return c.with(Warning, cause, remedy{"It may only be starting. To wait for it:", e.kubectl("wait", "--for=condition=Ready", "pod/"+pod.Name)})
	}
	return c.with(Failed, cause, e.change(pod, "Provide what it lacks, or correct its volumes and variables"))
}

func ranOutOfMemory(status corev1.ContainerStatus) bool {
	ended := cmp.Or(status.State.Terminated, status.LastTerminationState.Terminated)
	return ended != nil && ended.Reason == outOfMemory
}

// workloadOf names what makes a pod as kubectl does, or is "".
func workloadOf(pod *corev1.Pod) string {
	owner := metav1.GetControllerOf(pod)
	if owner == nil {
		return ""
	}
	if name, is := strings.CutSuffix(owner.Name, "-"+pod.Labels[appsv1.DefaultDeploymentUniqueLabelKey]); is && owner.Kind == "ReplicaSet" {
		return "deployment/" + name
	}
	return strings.ToLower(owner.Kind) + "/" + owner.Name
}

func (e *Exam) change(pod *corev1.Pod, advice string) remedy {
	if workload := workloadOf(pod); workload != "" {
		return remedy{advice + ":", e.kubectl("edit", workload)}
	}
	return remedy{advice + ", and create the pod again. This prints it:", e.kubectl("get", "pod", pod.Name, "-o", "yaml")}
}

func (e *Exam) moreMemory(pod *corev1.Pod, container string) remedy {
	for _, spec := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if limit := spec.Resources.Limits.Memory(); spec.Name == container && !limit.IsZero() && workloadOf(pod) != "" {
			return remedy{
				"Its limit is " + limit.String() + ". To double that:",
				e.kubectl("set", "resources", workloadOf(pod), "-c", container, fmt.Sprintf("--limits=memory=%dMi", (2*limit.Value()+1<<20-1)>>20)),
			}
		}
	}
	return e.change(pod, "Give it a larger request and limit for memory")
}

func (e *Exam) latestWarning(pod *corev1.Pod) (message string) {
	var latest time.Time
	for i := range e.events {
		if event := &e.events[i]; event.InvolvedObject.UID == pod.UID && event.Type == corev1.EventTypeWarning && !timeOf(event).Before(latest) {
			latest, message = timeOf(event), event.Message
		}
	}
	return message
}

func timeOf(event *corev1.Event) time.Time {
	if event.Series != nil {
		return event.Series.LastObservedTime.Time
	} else if !event.LastTimestamp.IsZero() {
		return event.LastTimestamp.Time
	}
	return event.CreationTimestamp.Time
}
