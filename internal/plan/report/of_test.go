package report_test

import (
	"encoding/base64"
	"errors"
	"strings"
	"testing"

	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/gate"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
	"github.com/moorcd/moor/internal/plan/report"
)

func TestNoSecretInAnyFormat(t *testing.T) {
	b64 := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	secret := func(name, value, more string) string {
		return `{apiVersion: v1, kind: Secret, metadata: {name: ` + name + more + `}, data: {k: "` + b64(value) + `"}}`
	}
	pod := func(name, spec string) string {
		return `{apiVersion: v1, kind: Pod, metadata: {name: ` + name + `}, spec: ` + spec + `}`
	}
	threeWay := func(i *plan.Item) *plan.Item {
		i.Verdict.Way.ThreeWay = "asked for"
		return i
	}
	lastApplied := `, annotations: {` + manifest.LastApplied + `: '{"stringData":{"k":"MARKER-recorded"}}'}`
	refused := item(pod("refused", "{}"), "")
	refused.Verdict.Refusal = &plan.Refusal{Message: "bad value MARKER-created at https://user:MARKER-login@host"}
	dropped := item(pod("dropped", "{args: [a]}"), pod("dropped", "{args: [a, MARKER-dropped]}"))
	dropped.Verdict.Changes = append(dropped.Verdict.Changes, diff.Change{Path: "spec.env", Before: map[string]any{"value": "MARKER-removed"}})
	p := sync(refused, dropped,
		item(secret("created", "MARKER-created", ""), ""),
		item(secret("updated", "MARKER-new", ""), secret("updated", "MARKER-old", lastApplied)),
		item(secret("replaced", "MARKER-put", ", annotations: {argocd.argoproj.io/sync-options: Replace=true}"), secret("replaced", "MARKER-was", "")),
		item("", secret("deleted", "MARKER-deleted", lastApplied)),
		threeWay(item(secret("posted", "MARKER-posted", ""), "")),
		threeWay(item(secret("patched", "MARKER-patched", ""), secret("patched", "MARKER-before", lastApplied))),
		threeWay(item(pod("rotated", "{env: [MARKER-path, x]}"), pod("rotated", "{env: [x, MARKER-rotated, z]}"), "/spec/env/0")),
		item(pod("name-MARKER-given", `{MARKER-given: 1, copy: "x MARKER-created", auth: "`+b64("user:MARKER-given")+`", url: "https://MARKER-token@host"}`), ""),
		hook(secret("hook", "MARKER-hook", ", annotations: {argocd.argoproj.io/hook: PreSync}")),
	)
	var known manifest.Redactor
	known.Add("MARKER-given")
	m := meta("shop")
	m.Sources[0].RepoURL, m.Destination.Server, m.Notes = "https://u:MARKER-repo@host/r", "https://MARKER-server@host", []string{"MARKER-given"}
	objections := []gate.Objection{{Step: stepOf(p, "name-MARKER-given"), Reason: "MARKER-old is " + b64("MARKER-deleted")}}
	d := report.New(
		report.Of(m, p, gate.Decision{Denied: objections, Held: objections, Closed: "MARKER-recorded"}, &known, []byte("MARKER-key")),
		report.Failed(m, errors.New("MARKER-given at https://u:MARKER-repo@host/r"), &known),
	)
	// These are MARKER in base64, at each of its three offsets.
	forms := []string{"MARKER", b64("MARKER"), b64("xMARKER-")[2:9], b64("xxMARKER-")[3:11]}
	for name, out := range formats(d) {
		for line := range strings.Lines(out) {
			for _, form := range forms {
				if strings.Contains(line, form) {
					t.Errorf("%s: %s", name, line)
				}
			}
		}
	}
	if got := d.Apps[0].Counts; got.Changes() != 10 || got.Hooks != 1 {
		t.Errorf("the plan is not the one that was meant: %+v", got)
	}
}

func TestOutcome(t *testing.T) {
	const pod = `{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: shop}}`
	const podHook = `{apiVersion: v1, kind: Pod, metadata: {name: a, namespace: shop, annotations: {argocd.argoproj.io/hook: PreSync}}}`
	refused := func(refusal plan.Refusal) *plan.Item {
		i := item(pod, "")
		i.Verdict = plan.Verdict{Refusal: &refusal}
		return i
	}
	displacing, unserved := hook(podHook), item(pod, "")
	displacing.Live, unserved.Resource.Plural = item("", pod).Live, ""
	account := item(`{apiVersion: v1, kind: ServiceAccount, metadata: {name: a, namespace: shop}}`, "")
	for name, test := range map[string]struct {
		plan *plan.Plan
		want report.Outcome
	}{
		"in sync":                           {sync(item(pod, pod)), report.NoChange},
		"only a hook":                       {sync(hook(podHook)), report.NoChange},
		"a hook that deletes an object":     {sync(displacing), report.Change},
		"an extra object and no pruning":    {plan.Sync([]*plan.Item{item("", pod)}, plan.Options{}), report.NoChange},
		"a deletion":                        {sync(item("", pod)), report.Change},
		"an unknown kind":                   {sync(unserved), report.Error},
		"a refusal":                         {sync(refused(plan.Refusal{Final: true})), report.Error},
		"a refusal that another step mends": {sync(refused(plan.Refusal{Final: true, Ordering: true}), account), report.Change},
	} {
		if got := report.New(report.Of(meta("a"), test.plan, gate.Decision{}, nil, key)).Outcome; got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}
