package settings

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/runtime/schema"
)

func customized(t *testing.T, argocd data) *Settings {
	t.Helper()
	s, err := Parse(argocd, nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	if unread := s.Unread[ArgoCDConfigMap]; len(unread) > 0 {
		t.Errorf("unread: %q", unread)
	}
	return s
}

func TestHealthCheckLookup(t *testing.T) {
	check := func(name string) string {
		return "return {status = 'Healthy', message = '" + name + " ' .. type(string)}"
	}
	entry := func(kinds, name string) string { return fmt.Sprintf("%q:\n  health.lua: %q\n", kinds, check(name)) }
	s := customized(t, data{
		"resource.customizations": entry("*.io/*", "wide") + entry("*.aws.io/*", "narrow") + "  health.lua.useOpenLibs: true\n" +
			entry("s3.aws.io/B", "replaced") + "  health.lua.useOpenLibs: true\n" + entry("Service", "core") +
			"s3.aws.io/Other:\n  ignoreDifferences: 'jsonPointers: [/a]'\n",
		"resource.customizations.health.s3.aws.io_B":  check("exact"),
		"resource.customizations.health.all":          check("all"),
		"resource.customizations.useOpenLibs.Service": "true\n",
	})
	for kind, want := range map[string]string{
		"B.s3.aws.io": "exact table", "Other.s3.aws.io": "narrow table", "A.gcp.io": "wide nil", "Deployment.apps": "all nil",
		"Service": "core table", "ConfigMap": "",
	} {
		got := ""
		if script := s.HealthCheck(schema.ParseGroupKind(kind)); script != nil {
			got = script.Check(nil, time.Time{}).Message
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", kind, got, want)
		}
	}
}

func TestActionsAndFieldsAreRead(t *testing.T) {
	const actions = "discovery.lua: 'return {drain = {}}'\ndefinitions: [{name: drain, action.lua: 'error(\"no\")'}]\n"
	s := customized(t, data{
		"resource.customizations.actions.apps_DaemonSet":    actions + "mergeBuiltinActions: true",
		"resource.customizations":                           fmt.Sprintf("apps/StatefulSet:\n  actions: %q\na.b/W:\n  knownTypeFields: [{field: a, type: core/Quantity}]", actions),
		"resource.customizations.ignoreResourceUpdates.all": "jsonPointers: [/status]",
		"resource.compareoptions":                           "ignoreAggregatedRoles: true\nignoreResourceStatusField: off",
		"resource.ignoreResourceUpdatesEnabled":             "false",
	})
	for kind, want := range map[string]int{"DaemonSet": 2, "StatefulSet": 1, "Deployment": 4} {
		offered, err := s.Actions(schema.GroupKind{Group: "apps", Kind: kind}).List(map[string]any{"apiVersion": "apps/v1", "kind": kind}, time.Time{})
		if err != nil || len(offered) != want {
			t.Errorf("%s offers %v, %v", kind, offered, err)
		}
	}
	_, err := s.Actions(schema.ParseGroupKind("StatefulSet.apps")).Run("drain", nil, nil, time.Time{})
	if want := "resource.customizations: apps/StatefulSet: actions: action drain: line 1: no"; fmt.Sprint(err) != want {
		t.Errorf("got %v, want %s", err, want)
	}
	for kind, want := range map[string]int{"W.a.b": 1, "Rollout.argoproj.io": 1, "X.a.b": 0} {
		if got := len(s.KnownFields(schema.ParseGroupKind(kind))); got != want {
			t.Errorf("%s has %d known fields", kind, got)
		}
	}
}

func TestAScriptThatDoesNotCompileFailsAlone(t *testing.T) {
	s := customized(t, data{
		"resource.customizations.health.Pod": "\nhs = {}\nhs.status == 1", "resource.customizations.actions.Pod": "discovery.lua: return (",
	})
	pod := schema.GroupKind{Kind: "Pod"}
	if got := s.HealthCheck(pod).Check(nil, time.Time{}); got.Err == nil || !strings.HasPrefix(got.Message, "resource.customizations.health.Pod: line 3: ") {
		t.Errorf("the check gives %+v", got)
	}
	if _, err := s.Actions(pod).List(nil, time.Time{}); !strings.Contains(fmt.Sprint(err), "actions.Pod: discovery.lua: at the end of the script") {
		t.Errorf("the actions give %v", err)
	}
}

func TestBadCustomizations(t *testing.T) {
	for _, c := range []struct{ key, value, want string }{
		{"customizations.helth.Pod", "return {}", `"helth" is not one of actions, health,`},
		{"customizations.useOpenLibs.Pod", "yes", "is not true or false"},
		{"customizations.actions.Pod", "definitions: [{name: a, action: return obj}]", "definition 1 needs a name and an action.lua"},
		{"customizations.knownTypeFields.a.b_W", "- {field: spec, type: PodSpec}", `entry 1: type "PodSpec" is not`},
		{"customizations.knownTypeFields.a.b_W", "- {field: .spec, type: core/v1/PodSpec}", "is not a path"},
		{"customizations.ignoreResourceUpdates.all", "jsonPointers: /status", "jsonPointers must be a list"},
		{"customizations", "'a.b/[': {health.lua: 'return {}'}", "is not a valid pattern"},
		{"compareoptions", "true", "must be a map"},
	} {
		_, err := Parse(data{"resource." + c.key: c.value}, nil, nil)
		if err == nil || !strings.HasPrefix(err.Error(), "ConfigMap argocd-cm: resource."+c.key+": ") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s = %q: got %v, want %q", c.key, c.value, err, c.want)
		}
	}
}
