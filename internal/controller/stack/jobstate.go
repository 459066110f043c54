package stack

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/pulumi"
)

// jobOf returns a run's Job, or nil, and its pods, which may outlast it.
func (s *subject) jobOf(ctx context.Context, run *moor.StackRun) (job *batchv1.Job, pods []corev1.Pod, err error) {
	cluster, uid := s.Destination.Cluster, run.UID
	live, err := cluster.Read(ctx, jobs, keyIn(jobs, run.Namespace, run.Job))
	if err == nil && live != nil && (uid == "" || string(live.UID) == uid) {
		uid, err = string(live.UID), json.Unmarshal(live.JSON(), &job)
	}
	if err != nil || uid == "" {
		return nil, nil, err
	}
	listed, err := cluster.Pods(ctx, run.Namespace, batchv1.ControllerUidLabel+"="+uid)
	for _, each := range listed {
		var pod corev1.Pod
		if json.Unmarshal(each.JSON(), &pod) == nil && (job == nil || metav1.IsControlledBy(&pod, job)) {
			pods = append(pods, pod)
		}
	}
	return job, pods, err
}

func endOf(job *batchv1.Job) *batchv1.JobCondition {
	for _, c := range job.Status.Conditions {
		if (c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed) && c.Status == corev1.ConditionTrue {
			return &c
		}
	}
	return nil
}

// troubleOf says what Kubernetes has against some pods, or "".
func troubleOf(pods []corev1.Pod) string {
	for _, pod := range pods {
		for _, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if w := c.State.Waiting; w != nil && w.Message != "" {
				return fmt.Sprintf("its pod waits: %s: %s", w.Reason, w.Message)
			} else if t := c.State.Terminated; t != nil && t.ExitCode != 0 && t.Reason == "StartError" {
				return "its container cannot start: " + t.Message
			} else if t != nil && t.ExitCode != 0 {
				// Its message is the program's to write, and has passed no redaction.
				return fmt.Sprintf("the container %s has ended with the code %d (%s)", c.Name, t.ExitCode, t.Reason)
			}
		}
		for _, c := range pod.Status.Conditions {
			if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse {
				return "its pod is not scheduled: " + c.Message
			}
		}
	}
	return ""
}

// resultOf reads the result from the log of a run's pod.
func (s *subject) resultOf(ctx context.Context, run *moor.StackRun, pods []corev1.Pod) (*pulumi.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, logTimeout)
	defer cancel()
	cluster := s.Destination.Cluster.As("")
	first, err := cluster.Read(ctx, secrets, keyIn(secrets, run.Namespace, run.Job+"-0"))
	if err != nil {
		return nil, err
	}
	ran := slices.IndexFunc(pods, func(pod corev1.Pod) bool {
		return slices.ContainsFunc(pod.Status.ContainerStatuses, func(c corev1.ContainerStatus) bool { return c.Name == container && c.State.Terminated != nil })
	})
	if first == nil || ran < 0 {
		return nil, pulumi.ErrNoResult
	}
	// Without the key, no result opens.
	key, _ := valueOf(first, pulumi.KeyFile)
	log, err := cluster.Log(ctx, manifest.Key{Kind: "Pod", Namespace: run.Namespace, Name: pods[ran].Name}, url.Values{"container": {container}})
	if err != nil {
		return nil, err
	}
	defer log.Close()
	return pulumi.OpenResult(log, []byte(key))
}
