package policy

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

// step makes a step of the YAML of its live and its desired object, either of which may be "".
func step(t testing.TB, verb plan.Verb, method, live, desired string, secretPaths ...string) *plan.Step {
	t.Helper()
	s := &plan.Step{Item: &plan.Item{}, Verb: verb, Phase: argo.SyncPhaseSync}
	object := func(text string) *manifest.Object {
		var body map[string]any
		if err := yaml.Unmarshal([]byte(text), &body); err != nil {
			t.Fatal(err)
		}
		o, err := manifest.New(body, manifest.Origin{})
		if err != nil {
			t.Fatal(err)
		}
		s.Key, s.Resource.GroupVersionKind = o.Key, o.GVK()
		return o
	}
	if live != "" {
		o := object(live)
		s.Live, _ = manifest.ParseLive(o.JSON, o.GVK(), manifest.Tracking{})
	}
	if desired != "" {
		s.Desired = object(desired)
		s.Desired.SecretPaths = append(secretPaths, s.Desired.SecretPaths...)
	}
	if method != "" {
		s.Requests = []manifest.Request{{Method: method}}
	}
	return s
}

func named(kind, name, rest string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: %s, metadata: {name: %s, namespace: shop}, %s}", kind, name, rest)
}

// shop is a sync to production that creates a Pod, updates a Service, prunes a claim and leaves a ConfigMap alone.
func shop(t testing.TB) Input {
	in := Input{
		App: &argo.Application{}, Project: &argo.AppProject{},
		Destination: Destination{Name: "east", Namespace: "shop", Labels: map[string]string{"env": "prod"}},
		Operation:   Operation{Type: "sync", User: "ann"},
		Plan: &plan.Plan{Steps: []*plan.Step{
			step(t, plan.Create, http.MethodPatch, "", named("Pod", "debug", "spec: {containers: [{image: 'sh:latest'}]}, destination: {labels: {env: dev}}")),
			step(t, plan.Update, http.MethodPatch, named("Service", "web", "spec: {port: 80}"),
				"{apiVersion: v1, kind: Service, metadata: {name: web, namespace: shop, labels: {team: a}}, spec: {port: 81}}"),
			step(t, plan.Prune, http.MethodDelete, named("PersistentVolumeClaim", "data", ""), ""),
			step(t, plan.Unchanged, "", named("ConfigMap", "same", ""), named("ConfigMap", "same", "")),
		}},
	}
	in.App.Name, in.Project.Name, in.App.Spec.Project = "shop", "retail", "retail"
	return in
}

// files makes one policy of a.rego, b.rego and so on. A source without a package is in main.
func files(sources ...string) (modules []Module) {
	for i, source := range sources {
		if !strings.Contains(source, "package ") {
			source = "package main\n" + source
		}
		modules = append(modules, Module{Policy: "p", File: fmt.Sprintf("%c.rego", 'a'+i), Source: source})
	}
	return modules
}

// lines prints findings as "level name: message", with "plan" for the name of no step.
func lines(findings []Finding) string {
	var all []string
	for _, f := range findings {
		name := "plan"
		if f.Step != nil {
			name = f.Step.Name
		}
		all = append(all, fmt.Sprintf("%s %s: %s", f.Level, name, f.Message))
	}
	return strings.Join(all, "\n")
}

// seen returns what a rule on the plan gets for an expression.
func seen(t *testing.T, in Input, expression string) (value any) {
	t.Helper()
	// The messages must not be redacted on their way out, so they are in hexadecimal.
	findings := Compile(files("warn contains hex.encode(json.marshal("+expression+"))")).Evaluate(t.Context(), in)
	var data []byte
	if _, err := fmt.Sscanf(lines(findings), "warn plan: %x", &data); err != nil {
		t.Fatalf("%s: %v", lines(findings), err)
	}
	if err := json.Unmarshal(data, &value); err != nil {
		t.Fatal(err)
	}
	return value
}
