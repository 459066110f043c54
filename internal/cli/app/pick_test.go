package app

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/manifest"
)

func TestObjectPick(t *testing.T) {
	app := application(t, `status: {resources: [
		{group: apps, kind: Deployment, namespace: a, name: web}, {kind: Service, namespace: a, name: web},
		{kind: Service, namespace: b, name: web}, {group: rbac, kind: ClusterRole, name: "system:view"}]}`)
	for rules, want := range map[string]string{
		"apps:Deployment:web":           "Deployment a/web",
		":service:web":                  "Service a/web, Service b/web",
		":Service:b/web":                "Service b/web",
		":Deployment:web":               "",
		"rbac:ClusterRole:system:view":  "ClusterRole system:view",
		"*:*:a/*":                       "Deployment a/web, Service a/web",
		"!*:*:web":                      "ClusterRole system:view",
		"!:Service:a/web :Service:*":    "Service b/web",
		"Deployment/web":                "error: is not GROUP:KIND",
		"apps:Deployment":               "error: is not GROUP:KIND",
		"apps:Deployment:":              "error: is not GROUP:KIND",
		":Service:web :Service:a/b/web": "error: is not GROUP:KIND",
	} {
		pick, err := parseObjectPick(strings.Fields(rules))
		var picked []string
		for _, r := range pick.of(app) {
			picked = append(picked, manifest.KeyOfResource(&r).String())
		}
		expect(t, rules, outcome(strings.Join(picked, ", "), err), want)
	}
}

func TestRevisionPick(t *testing.T) {
	for _, c := range []struct{ spec, flags, want string }{
		{"source: {}", "--revision v1", "[v1 [] []]"},
		{"source: {}", "--revisions v1 --source-positions 1", "[v1 [] []]"},
		{"sources: [{}]", "--revision v1", "[ [v1] [1]]"},
		{twoSources, "--revisions a --revisions b --source-positions 2,1", "[ [a b] [2 1]]"},
		{twoSources, "--revisions a --source-names chart", "[ [a] [1]]"},
		{twoSources, "--revision a", "error: use --revisions"},
		{twoSources, "--revisions a", "error: one --revisions for each"},
		{twoSources, "--revisions a --source-positions 0", "error: counts from 1"},
		{twoSources, "--revisions a --source-positions 3", "error: no source at position 3"},
		{twoSources, "--revisions a --revisions b --source-positions 2 --source-names chart", "error: not both"},
	} {
		var pick revisionPick
		cmd := &cobra.Command{}
		pick.bind(cmd)
		if err := cmd.ParseFlags(strings.Fields(c.flags)); err != nil {
			t.Fatal(err)
		}
		at, err := pick.in(decode[argo.ApplicationSpec](t, c.spec))
		expect(t, c.flags, outcome([]any{at.revision, at.revisions, at.positions}, err), c.want)
	}
}

func TestSelectionIsNeverWidened(t *testing.T) {
	for _, c := range []struct {
		selection
		names []string
		want  string
	}{
		{selection{}, []string{"shop"}, "fine"},
		{selection{selector: "team in (a, b)"}, nil, "fine"},
		{selection{projects: []string{"p"}}, nil, "fine"},
		{selection{}, nil, "error: name an app"},
		{selection{selector: " \t"}, nil, "error: blank"},
		{selection{selector: "=shop"}, nil, "error: --selector"},
		{selection{selector: "team=shop,"}, nil, "error: --selector"},
		{selection{selector: ","}, nil, "error: --selector"},
		{selection{projects: []string{""}}, nil, "error: --project is empty"},
		{selection{selector: "team=shop"}, []string{"shop"}, "error: not both"},
	} {
		_, err := c.check(c.names)
		expect(t, outcome(c, nil), outcome("fine", err), c.want)
	}
}

func TestNames(t *testing.T) {
	for name, want := range map[string]string{
		"shop": "flag/shop", "shop\r": "flag/shop", "team/shop": "team/shop",
		"": "error: neither", "team/": "error: neither", "/shop": "error: neither", "a/b/c": "error: neither", "..": "error: neither", "a b": "error: neither",
	} {
		expect(t, name, outcome(parseRef(name, "flag")), want)
	}
}

func TestRollbackTarget(t *testing.T) {
	history := argo.RevisionHistories{{ID: 3}, {ID: 4}, {ID: 7}}
	expect(t, "no ID", outcome(rollbackTarget(history, nil)), "4")
	expect(t, "an ID", outcome(rollbackTarget(history, []string{"3"})), "3")
	expect(t, "an empty ID", outcome(rollbackTarget(history, []string{""})), "error: only 3, 4, 7")
	expect(t, "one entry", outcome(rollbackTarget(history[:1], nil)), "error: no earlier sync")
}
