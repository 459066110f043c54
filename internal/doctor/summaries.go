package doctor

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/moorcd/moor/internal/access"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/settings"
)

// eventsKept is how many of the latest Events a bundle has.
const eventsKept = 1000

type summary = map[string]any

var (
	// quantity matches a switch, a number, a size or a duration.
	quantity = regexp.MustCompile(`^(true|false|\d{1,6} ?(%|[kKMGT]i?B?)?|(\d{1,6}(ms|[smhd]))+)$`)
	// wordSettings hold names and patterns, and no secret once they parse.
	wordSettings = []string{
		"application.resourceTrackingMethod", "application.instanceLabelKey", "application.namespaces", "applicationsetcontroller.namespaces",
		"resource.respectRBAC", "server.rootpath", "server.basehref",
	}
	plainWords = regexp.MustCompile(`^[a-z/*][a-z0-9./*+, -]{0,200}$`)
)

// harmless reports whether a value may be shown: Moor reads its key, and it has a form that is no secret's.
func harmless(configMap, key, value string) bool {
	value = strings.TrimSpace(value)
	if value == "true" || value == "false" {
		return true
	}
	if configMap == access.ConfigMap {
		return slices.Contains([]string{"glob", "regex", "role:readonly", "role:admin"}, value)
	}
	data := map[string]map[string]string{configMap: {key: value}}
	parsed, err := settings.Parse(data[settings.ArgoCDConfigMap], data[settings.ParamsConfigMap], data[settings.MoorConfigMap])
	if err != nil || !slices.Contains([]string{settings.ArgoCDConfigMap, settings.ParamsConfigMap, settings.MoorConfigMap}, configMap) || len(parsed.Unread[configMap]) > 0 {
		return false
	}
	return quantity.MatchString(value) || slices.Contains(wordSettings, key) && plainWords.MatchString(value)
}

func (e *Exam) checksShown(report *Report, h *hider, text func(string) string) Report {
	shown := *report
	shown.Checks = slices.Clone(report.Checks)
	for i := range shown.Checks {
		c := &shown.Checks[i]
		hide := h.foreign
		if slices.Contains([]string{"pod", "settings", "smoke"}, c.Name) && c.Cause != "" {
			// These quote messages and values.
			hide = text
		}
		c.Cause = hide(cmp.Or(e.unhidden[c.Cause], c.Cause))
		c.Subject, c.Advice, c.Command = h.message(c.Subject), h.message(c.Advice), h.message(c.Command)
	}
	return shown
}

func (e *Exam) settingsShown(h *hider) map[string]map[string]string {
	shown := map[string]map[string]string{}
	for _, configMap := range e.configMaps {
		if !strings.HasPrefix(configMap.Name, "argocd-") && !strings.HasPrefix(configMap.Name, "moor-") {
			continue
		}
		shown[configMap.Name] = map[string]string{}
		for key, value := range configMap.Data {
			if !harmless(configMap.Name, key, value) {
				value = manifest.Masked
			}
			shown[configMap.Name][h.message(key)] = h.message(value)
		}
	}
	return shown
}

func (e *Exam) secretsShown(h *hider) []summary {
	shown := []summary{}
	for _, secret := range e.secrets {
		role := secret.Labels[settings.SecretTypeLabel]
		if role == "" && !strings.HasPrefix(secret.Name, "argocd-") {
			continue
		}
		var keys []string
		for key := range secret.Data {
			keys = append(keys, h.message(key))
		}
		slices.Sort(keys)
		shown = append(shown, summary{"name": secret.Name, "type": role, "keys": keys})
	}
	return shown
}

func (e *Exam) appsShown(h *hider, text func(string) string) []summary {
	shown := []summary{}
	for _, app := range e.apps {
		var sources, conditions []summary
		for _, s := range app.Spec.AllSources() {
			sources = append(sources, summary{
				"repoURL": h.message(manifest.RedactURL(s.RepoURL)), "path": h.message(s.Path), "chart": h.message(s.Chart), "targetRevision": h.message(s.TargetRevision),
			})
		}
		for _, condition := range app.Status.Conditions {
			conditions = append(conditions, summary{"type": condition.Type, "message": text(condition.Message)})
		}
		to, status := app.Spec.Destination, app.Status
		about := summary{
			"namespace": app.Namespace, "name": app.Name, "project": app.Spec.Project, "sources": sources,
			"destination": summary{"server": h.message(manifest.RedactURL(to.Server)), "name": to.Name, "namespace": to.Namespace},
			"automated":   app.Spec.SyncPolicy != nil && app.Spec.SyncPolicy.Automated != nil, "deleting": app.DeletionTimestamp != nil,
			"sync": status.Sync.Status, "health": status.Health.Status, "objects": len(status.Resources), "reconciledAt": status.ReconciledAt, "conditions": conditions,
		}
		if operation := status.OperationState; operation != nil {
			about["operation"] = summary{"phase": operation.Phase, "startedAt": operation.StartedAt, "finishedAt": operation.FinishedAt, "message": text(operation.Message)}
		}
		shown = append(shown, about)
	}
	return shown
}

func (e *Exam) podsShown(h *hider) []summary {
	shown := []summary{}
	for _, pod := range e.pods {
		var containers []summary
		for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
			containers = append(containers, summary{"name": container.Name, "image": h.message(container.Image), "resources": container.Resources})
		}
		restarts := int32(0)
		for _, status := range pod.Status.ContainerStatuses {
			restarts += status.RestartCount
		}
		shown = append(shown, summary{"name": pod.Name, "node": pod.Spec.NodeName, "phase": pod.Status.Phase, "restarts": restarts, "containers": containers})
	}
	return shown
}

func (e *Exam) eventsShown(text func(string) string) []summary {
	events := slices.SortedStableFunc(slices.Values(e.events), func(a, b corev1.Event) int { return timeOf(&a).Compare(timeOf(&b)) })
	shown := []summary{}
	for _, event := range events[max(0, len(events)-eventsKept):] {
		shown = append(shown, summary{
			"time": timeOf(&event).UTC(), "type": event.Type, "reason": event.Reason, "count": event.Count,
			"object": event.InvolvedObject.Kind + " " + event.InvolvedObject.Name, "message": text(event.Message),
		})
	}
	return shown
}
