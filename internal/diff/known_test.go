package diff_test

import (
	"testing"

	"github.com/moorcd/moor/internal/diff"
)

func TestKnownFields(t *testing.T) {
	widget := func(spec string) object {
		return parse("{apiVersion: a.b/v1, kind: W, metadata: {name: w}, spec: {x: " + spec + "}}")
	}
	pod := func(container string) string { return "{containers: [{name: a, " + container + "}]}" }
	for name, c := range map[string]struct {
		field, kind, git, live string
		same                   bool
	}{
		"a quantity":          {"spec.x", "core/Quantity", "1024Mi", "1Gi", true},
		"another quantity":    {"spec.x", "core/Quantity", "1000Mi", "1Gi", false},
		"another field":       {"spec.y", "core/Quantity", "1024Mi", "1Gi", false},
		"durations in a list": {"spec.x.wait", "meta/v1/Duration", "[{wait: 1h}, {wait: 90s}]", "[{wait: 1h0m0s}, {wait: 1m30s}]", true},
		"a list of resources": {"spec.x", "core/v1/ResourceList", "{cpu: 0.1}", "{cpu: 100m}", true},
		"a pod's requests":    {"spec.x", "core/v1/PodSpec", pod("resources: {requests: {cpu: 1000m}}"), pod("resources: {requests: {cpu: '1'}}"), true},
		"an inlined source":   {"spec.x", "core/v1/Volume", "{emptyDir: {sizeLimit: 1024Ki}}", "{emptyDir: {sizeLimit: 1Mi}}", true},
		"a false left out":    {"spec.x", "core/v1/PodSpec", pod("tty: false, image: a"), pod("image: a"), true},
		"a false that counts": {"spec.x", "core/v1/PodSpec", pod("securityContext: {runAsUser: 1, allowPrivilegeEscalation: false}"), pod("securityContext: {runAsUser: 1}"), false},
		"text like a number":  {"spec.x", "core/v1/PodSpec", pod("args: ['1.10']"), pod("args: ['1.1']"), false},
	} {
		options := diff.Options{Known: []diff.KnownField{must(diff.Known(c.field, c.kind))}, Changed: true}
		if changes := suspect(t, pairOf(desiredOf(widget(c.git)), widget(c.live), options)).Changes; (len(changes) == 0) != c.same {
			t.Errorf("%s: the changes are %q", name, printed(changes))
		}
	}
}
