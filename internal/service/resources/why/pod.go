package why

import (
	"cmp"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/moorcd/moor/internal/words"
)

// Trouble is what keeps a pod from doing its work. Its Text is empty if the pod's status does not say.
type Trouble struct {
	Text      string
	Container string
	// Logged says that the container has run, and Previous that the log to read is that of its last run.
	Logged, Previous bool
}

// TroubleOf returns the first thing that is wrong with a pod.
func TroubleOf(pod *corev1.Pod) Trouble {
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse {
			return Trouble{Text: because("It has no node", cmp.Or(c.Message, c.Reason))}
		}
	}
	if pod.Status.Phase == corev1.PodFailed && pod.Status.Reason != "" {
		return Trouble{Text: because("It was stopped ("+pod.Status.Reason+")", pod.Status.Message)}
	}
	var troubles []Trouble
	for i, c := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		name := "Container " + c.Name
		if i < len(pod.Status.InitContainerStatuses) {
			name = "Init container " + c.Name
		}
		waiting, ended, before := c.State.Waiting, c.State.Terminated, c.LastTerminationState.Terminated
		t := Trouble{Container: c.Name, Logged: true}
		switch {
		case c.Ready, ended != nil && ended.ExitCode == 0, waiting != nil && waiting.Reason == "PodInitializing":
			continue
		case ended != nil:
			t.Text = because(name+" "+exit(ended), ended.Message)
		case waiting != nil && before != nil:
			t.Text, t.Previous = fmt.Sprintf("%s is in %s after %s; it last %s", name, waiting.Reason, words.Count(int(c.RestartCount), "restart"), exit(before)), true
		case waiting != nil:
			t.Text, t.Logged = because(name+" is in "+cmp.Or(waiting.Reason, "waiting"), waiting.Message), waiting.Reason == "CrashLoopBackOff"
		case i < len(pod.Status.InitContainerStatuses):
			t.Text = name + " is still running"
		default:
			t.Text = name + " is running, and not ready"
		}
		if c.State.Running == nil {
			return t
		}
		troubles = append(troubles, t)
	}
	// One that only runs unready may be waiting for another that cannot run.
	return cmp.Or(troubles...)
}

func exit(state *corev1.ContainerStateTerminated) string {
	text := fmt.Sprintf("exited with code %d", state.ExitCode)
	if state.Reason != "" && state.Reason != "Error" {
		text += " (" + state.Reason + ")"
	}
	return text
}
