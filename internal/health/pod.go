package health

import (
	"cmp"
	"fmt"
	"strings"
)

func pod(o field) Status {
	// A pod that runs to an end, as a hook does, is judged only by how it ends: it may recover from a failed pull.
	longRunning := cmp.Or(o.at("spec.restartPolicy").text(), "Always") == "Always"
	if stuck := stuckContainers(o); longRunning && stuck != "" {
		return degraded(stuck)
	}
	message := o.at("status.message").text()
	switch o.at("status.phase").text() {
	case "Pending":
		return progressing(message)
	case "Succeeded":
		return healthy(message)
	case "Failed":
		return degraded(cmp.Or(message, failedContainer(o)))
	case "Running":
		if longRunning {
			return servingPod(o)
		}
		return progressing(message)
	}
	return unknown(message)
}

func servingPod(o field) Status {
	if o.at("status.conditions").conditions().named("Ready").isTrue() {
		return healthy("")
	}
	for _, container := range o.at("status.containerStatuses").items() {
		if container.at("lastState.terminated").present() {
			return degraded(fmt.Sprintf("Not ready, and container %q has restarted", container.at("name").text()))
		}
	}
	return progressing("Not ready")
}

// stuckContainers describes the containers that cannot start, if any.
func stuckContainers(o field) string {
	var stuck []string
	for _, container := range o.at("status.containerStatuses").items() {
		reason := container.at("state.waiting.reason").text()
		if strings.HasPrefix(reason, "Err") || strings.HasSuffix(reason, "Error") || strings.HasSuffix(reason, "BackOff") {
			cause := cmp.Or(container.at("state.waiting.message").text(), reason)
			stuck = append(stuck, fmt.Sprintf("Container %q: %s", container.at("name").text(), cause))
		}
	}
	return strings.Join(stuck, "; ")
}

// failedContainer describes the first container that ended badly, if any.
func failedContainer(o field) string {
	for _, container := range append(o.at("status.initContainerStatuses").items(), o.at("status.containerStatuses").items()...) {
		end := container.at("state.terminated")
		code := end.at("exitCode").number()
		if code == 0 {
			continue
		}
		text := fmt.Sprintf("Container %q exited with code %d", container.at("name").text(), code)
		if cause := cmp.Or(end.at("message").text(), end.at("reason").text()); cause != "" {
			text += ": " + cause
		}
		return text
	}
	return ""
}
