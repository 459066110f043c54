package diff_test

import (
	"net/http"
	"strings"

	"github.com/moorcd/moor/internal/manifest"
)

const widgets = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.a.example}
spec:
  group: a.example
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              typed: {type: object, additionalProperties: {type: string}}
              set: {type: array, x-kubernetes-list-type: set, items: {type: string}}
              keyed:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name, zone]
                items: {type: object, required: [name], properties: {name: {type: string}, zone: {type: string, default: a}, v: {type: integer}}}
`

// story is a manifest in which %s stands for what each commit says, and what happens to its object.
type story struct {
	manifest string
	// steps are "git: text", or "manager: merge patch". A sync follows each, unless it ends in "!".
	steps []string
	// stays holds what the object must have at the end beside what Git says.
	stays string
}

const (
	widget     = `{apiVersion: a.example/v1, kind: Widget, spec: {%s}}`
	deployment = `{apiVersion: apps/v1, kind: Deployment, spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {%s}}}}`
	service    = `{apiVersion: v1, kind: Service, spec: {ports: [{port: 80}], selector: {%s}}}`
	containers = `containers: [{name: a, image: "a:1"}]`
)

var stories = map[string]story{
	"set-item-edited":    {manifest: widget, steps: []string{"git: set: [a, b]", "kubectl-edit: spec: {set: [c, b]}"}},
	"defaulted-key":      {manifest: widget, steps: []string{"git: keyed: [{name: a, v: 1}]", "kubectl-edit: spec: {keyed: [{name: a, zone: a, v: 2}]}", "git: keyed: [{name: b}]"}},
	"last-key-dropped":   {manifest: widget, steps: []string{"git: m: {k: v}, typed: {k: v}", "git: m: {}, typed: {}", "git: m: {k: w}", "git: a: b"}},
	"empty-list-by-hand": {manifest: widget, steps: []string{"git: peers: []", "kubectl-edit: spec: {peers: [a]}"}},
	"empty-list-filled":  {manifest: widget, steps: []string{"git: peers: []", "operator: spec: {peers: [a]}"}, stays: "peers: [a]"},
	"list-emptied":       {manifest: widget, steps: []string{"git: peers: [{a: 1}]", "operator: spec: {peers: [{a: 1, b: 2}]}!", "git: peers: []"}},
	"empty-list-comes":   {manifest: widget, steps: []string{"git: a: b", "git: a: b, peers: []", "git: a: b"}},
	"empty-list-in-item": {manifest: widget, steps: []string{"git: rules: [{a: 1}]", "git: rules: [{a: 1, peers: []}]", "git: rules: [{a: 1}]"}},
	"policy-opened": {
		manifest: `{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, spec: {podSelector: {}, %s}}`,
		steps:    []string{"git: ingress: []", "script: spec: {ingress: [{}]}"},
	},
	"account-dropped": {manifest: deployment, steps: []string{"git: serviceAccountName: root, " + containers, "git: " + containers}},
	"renamed-before-a-commit": {manifest: deployment, steps: []string{
		"git: " + containers, `kubectl-edit: spec: {template: {spec: {containers: [{name: b, image: "a:1"}]}}}!`, `git: containers: [{name: a, image: "a:2"}]`,
	}},
	"selector-narrowed": {manifest: service, steps: []string{"git: a: b", "script: spec: {selector: {c: d}}"}},
	"canary": {
		manifest: service, steps: []string{"git: a: b", "rollouts-controller: spec: {selector: {rollouts-pod-template-hash: h}}", "git: a: c", "git: a: d"},
		stays: "a: d, rollouts-pod-template-hash: h",
	},
}

func (l *life) tell(name string, s story) {
	manifestOf := func(text string) *manifest.Object {
		body := parse(strings.Replace(s.manifest, "%s", text, 1))
		body["metadata"] = object{"name": name, "namespace": "default", "annotations": object{"app": "shop"}}
		return desiredOf(body)
	}
	for _, step := range s.steps {
		step, unseen := strings.CutSuffix(step, "!")
		if who, text, _ := strings.Cut(step, ": "); who == "git" {
			l.desired, l.options.Changed, l.options.Accepted = manifestOf(text), true, nil
		} else {
			l.live = l.ok(l.send(http.MethodPatch, name, mergeType, who, encode(parse(text)), false))
		}
		switch {
		case l.live == nil:
			l.live, l.options.Changed = l.ok(l.patch(applyType, l.desired.JSON, false)), false
		case s.stays != "":
			l.write(step, false)
		case !unseen:
			l.sync(step)
		}
	}
	if s.stays != "" {
		l.matches(manifestOf(s.stays))
		l.rests()
	}
}
