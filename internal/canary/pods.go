package canary

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/health"
	"github.com/moorcd/moor/internal/manifest"
)

// census is what a canary's pods show.
type census struct {
	// serving are the ready ones behind the real Service.
	ready, serving int32
	// fault is why one of them condemns the release, and delay why one is not ready yet.
	fault, delay string
}

func countPods(pods []*manifest.Live) (c census) {
	for _, pod := range pods {
		if pod.Deleting {
			continue
		}
		body := pod.Body()
		if fault := faultOf(body); fault != "" {
			c.fault = cmp.Or(c.fault, "pod "+pod.Name+" "+fault)
		}
		if scheduled := condition(body, "PodScheduled"); manifest.TextAt(scheduled, "status") == "False" {
			c.delay = manifest.TextAt(scheduled, "message")
		}
		if manifest.TextAt(condition(body, "Ready"), "status") != "True" {
			continue
		}
		if c.ready++; manifest.TextAt(body, "metadata", "labels", servingLabel) != "" {
			c.serving++
		}
	}
	return c
}

func condition(object map[string]any, kind string) any {
	all := manifest.Items(object, "status", "conditions")
	if i := slices.IndexFunc(all, func(c any) bool { return manifest.TextAt(c, "type") == kind }); i >= 0 {
		return all[i]
	}
	return nil
}

func faultOf(pod map[string]any) string {
	if status := health.Of(pod); status.Code == argo.HealthStatusDegraded {
		return "is failing: " + status.Message
	}
	for _, container := range slices.Concat(manifest.Items(pod, "status", "initContainerStatuses"), manifest.Items(pod, "status", "containerStatuses")) {
		name, waiting := manifest.TextAt(container, "name"), manifest.TextAt(container, "state", "waiting", "reason")
		if number(container, 0, "restartCount") > 0 {
			last := manifest.Field(container, "lastState", "terminated")
			return fmt.Sprintf("has crashed: container %q ended with code %d (%s)", name, number(last, 0, "exitCode"), cmp.Or(manifest.TextAt(last, "reason"), "no reason given"))
		}
		if strings.HasSuffix(waiting, "BackOff") || strings.HasSuffix(waiting, "Error") {
			return fmt.Sprintf("is failing: container %q: %s", name, waiting)
		}
	}
	// A pod is first called unready before its containers start. So a later change means that it has been ready since.
	ready, containers := condition(pod, "Ready"), manifest.Items(pod, "status", "containerStatuses")
	starting := func(container any) bool {
		// Times in UTC sort as text.
		since := manifest.TextAt(container, "state", "running", "startedAt")
		return since == "" || since >= manifest.TextAt(ready, "lastTransitionTime")
	}
	if manifest.TextAt(ready, "status") == "False" && len(containers) > 0 && !slices.ContainsFunc(containers, starting) {
		return strings.TrimSuffix("is no longer ready: "+manifest.TextAt(ready, "message"), ": ")
	}
	return ""
}
