package agent

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/fleet/wire"
)

func TestAReportHasNoSecretAndNoManifest(t *testing.T) {
	const source = `{repoURL: 'https://u:SECRET@git.test/own', helm: {values: SECRET, valuesObject: {k: SECRET}, valueFiles: ['https://SECRET:SECRET@x.test/v', 'https://u:SECRET@git.test/own/v?token=SECRET'],
		fileParameters: [{name: f, path: 'https://SECRET@x.test/f'}], parameters: [{name: password, value: SECRET}]},
		kustomize: {patches: [{patch: SECRET}]}, directory: {jsonnet: {extVars: [{name: k, value: SECRET}]}}, plugin: {env: [{name: k, value: SECRET}]}}`
	w, _ := testWorld(t)
	w.assignment = assignment{}
	w.apps["shop"] = ownApp(t, strings.NewReplacer("$", source, "\t", " ").Replace(strings.ReplaceAll(`
metadata: {annotations: {note: SECRET}}
spec: {source: $, sources: [$], info: [{name: k, value: SECRET}]}
status:
  sync: {comparedTo: {source: $, sources: [$]}}
  history: [{source: $, sources: [$]}]
  conditions: [{type: ComparisonError, message: 'helm template --set password=SECRET from https://u:SECRET@git.test/own'},
    {type: ComparisonError, message: '--values https://SECRET:SECRET@x.test/v --values https://u:SECRET@git.test/own/v?token=SECRET'},
    {type: ComparisonError, message: '--set-file f=https://SECRET@x.test/f: Get "https://SECRET:***@x.test/v"'}]
  operationState: {operation: {sync: {manifests: [SECRET], source: $, sources: [$]}}, syncResult: {source: $, sources: [$]}}`, "$", strings.Join(strings.Fields(source), " "))))
	before := wire.Digest(w.apps["shop"])
	report, _ := w.describe("shop", moor.ApplicationStateSpec{}, findings{})
	if text, _ := json.Marshal(report); strings.Contains(string(text), "SECRET") || !strings.Contains(string(text), "git.test/own") {
		t.Errorf("the report is %s", text)
	}
	if wire.Digest(w.apps["shop"]) != before {
		t.Error("the app itself has changed")
	}
	w.config.Settings.Agent.LocalApps = 0
	if _, told := w.describe("shop", moor.ApplicationStateSpec{}, findings{}); told {
		t.Error("a local app is reported against the allow-list")
	}
}

func TestAStatusThatNothingKeepsIsUnknown(t *testing.T) {
	w, _ := testWorld(t)
	w.assignment, w.unattended = assignment{}, "Nothing runs"
	w.apps["shop"] = ownApp(t, "status: {sync: {status: Synced}, health: {status: Healthy}, resources: [{status: Synced, health: {status: Healthy}}]}")
	report, _ := w.describe("shop", moor.ApplicationStateSpec{}, findings{})
	if text, _ := json.Marshal(report); strings.Contains(string(text), "Synced") || strings.Contains(string(text), "Healthy") || !strings.Contains(string(text), "Nothing runs, so") {
		t.Errorf("the report is %s", text)
	}
}

func TestAnEditionIsTakenOnlyWhileTheStatusAnswersIt(t *testing.T) {
	w, given := testWorld(t)
	app := store(t, w, given)
	taken := func(want string) {
		t.Helper()
		if report, _ := w.describe("shop", moor.ApplicationStateSpec{}, findings{}); report.Taken != want || report.UID != "u1" || report.Spec != nil {
			t.Errorf("got %+v, want the edition %q", report, want)
		}
	}
	compare := func() {
		app.Status.Sync = argo.SyncStatus{Status: argo.SyncStatusCodeSynced, ComparedTo: argo.ComparedTo{Source: *app.Spec.Source, Destination: app.Spec.Destination}}
	}
	taken("")
	compare()
	taken("e1")
	given.Edition, given.Spec.Source = "e2", &argo.ApplicationSource{RepoURL: "https://git.test/acme/mall", Helm: &argo.ApplicationSourceHelm{}}
	expect(t, w.setApp(app, given), "")
	taken("")
	// Argo CD drops the empty part.
	app.Spec.Source = &argo.ApplicationSource{RepoURL: "https://git.test/acme/mall"}
	compare()
	taken("e2")
	app.Spec.Source.Path = "edited-here"
	compare()
	taken("")
}

// Apps come, change and go, while reports and answers are lost and the hub forgets.
func TestTheHubComesToKnowAllApps(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var l ledger
	apps, hub, base, parts := map[string]string{}, map[string]string{}, "", 0
	exchange := func(lossy bool) wire.Report {
		report := l.next(slices.Sorted(maps.Keys(apps)), func(name string) (wire.AppReport, bool) { return wire.AppReport{Name: name, Taken: apps[name]}, true })
		if lossy && random.IntN(5) == 0 {
			return report
		}
		answer := ""
		if report.Base == "" {
			clear(hub)
		}
		if report.Base == "" || report.Base == base {
			for _, name := range report.Gone {
				delete(hub, name)
			}
			for _, app := range report.Apps {
				hub[app.Name] = app.Taken
			}
			// A hub need not give a new name each time.
			base, answer = "known", "known"
			if report.More {
				parts++
			} else if !maps.Equal(hub, apps) {
				t.Fatal("a report that says it is the last has left the hub behind")
			}
		}
		if !lossy || random.IntN(5) > 0 {
			l.arrived(&report, answer)
		} else if report.Base != "" && random.IntN(4) == 0 {
			base = ""
		}
		return report
	}
	for range 60 {
		for range random.IntN(2 * partApps) {
			if name := fmt.Sprint(random.IntN(3 * partApps)); random.IntN(4) == 0 {
				delete(apps, name)
			} else {
				apps[name] = fmt.Sprint(random.IntN(2))
			}
		}
		exchange(true)
	}
	for range 5 {
		exchange(false)
	}
	if last := exchange(false); len(last.Apps)+len(last.Gone) > 0 || last.Base == "" || parts == 0 {
		t.Errorf("at rest, after %d parts, the report is %+v", parts, last)
	}
}
