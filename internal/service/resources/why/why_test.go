package why

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/rpc"
)

var now = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

func key(kind, name string) manifest.Key {
	return manifest.Key{Kind: kind, Namespace: "shop", Name: name}
}

func printed(w rpc.Why) string {
	lines := []string{w.Summary}
	for _, r := range w.Reasons {
		lines = append(lines, string(r.Topic)+": "+r.Text)
		for _, detail := range r.Details {
			lines = append(lines, "  "+detail)
		}
		if r.Next != "" {
			lines = append(lines, "  > "+r.Next)
		}
	}
	return strings.Join(lines, "\n")
}

func TestExplain(t *testing.T) {
	const (
		outOfSync = "sync: {status: OutOfSync, revision: v2}\nhealth: {status: Healthy}\n"
		began     = "startedAt: '2026-01-01T11:55:00Z', syncResult: {revision: v2"
		window    = "blocked by sync window: project p forbids syncs during the night"
	)
	auto, earlier := &argo.SyncPolicyAutomated{}, now.Add(-3*time.Minute)
	scaled := rpc.ObjectDiff{Key: key("Deployment", "web"), State: rpc.DiffModified, Fields: []rpc.FieldDiff{
		{Path: "spec.image", Live: "web:1", Git: "web:2", Manager: "argocd-controller"},
		{Path: "spec.replicas", Live: 5, Git: 2, Manager: "kubectl-scale", Time: &metav1.Time{Time: earlier}, Drift: true},
		{Path: "spec.paused", Git: true},
		{Path: "spec.password", Live: manifest.Masked, Git: manifest.Masked},
	}}
	var missing []rpc.ObjectDiff
	for _, name := range strings.Fields("a b c d e f") {
		missing = append(missing, rpc.ObjectDiff{Key: key("ConfigMap", name), State: rpc.DiffMissing})
	}
	crashing := func(name string, age time.Duration) *Object {
		return &Object{
			Key: key("Pod", name), Health: "Degraded", Message: "told by its trouble", Created: now.Add(-age),
			Trouble: Trouble{"Container main is in CrashLoopBackOff", "main", true, true}, Warning: &Event{"BackOff", "Back-off\nrestarting", earlier},
		}
	}
	for name, c := range map[string]struct {
		status string
		facts  Facts
		want   string
	}{
		"well": {"sync: {status: Synced}\nhealth: {status: Healthy}\nconditions: [{type: OrphanedResourceWarning, message: m}]", Facts{Window: window, Policy: auto}, `
shop is Synced and Healthy.`},
		"new": {"reconciledAt: null", Facts{}, `
The status of shop is unknown.
condition: No controller has looked at it yet.
  > If that lasts, check that moor run is running and holds the Lease.`},
		"broken source": {"health: {status: Healthy}\nconditions: [{type: ComparisonError, message: 'app/a.yaml:3: not valid'}]", Facts{Unseen: []string{"the same"}}, `
shop is Healthy, and its sync status is unknown.
condition: Moor cannot compare it with Git: app/a.yaml:3: not valid.`},
		"drift": {outOfSync + "operationState: {phase: Succeeded, " + began + "}}", Facts{Policy: auto, Differences: []rpc.ObjectDiff{scaled}}, `
shop is OutOfSync and Healthy.
sync-policy: Self-heal is off, so changes in the cluster stay until the next sync.
  > moor app sync shop
diff: Deployment shop/web differs from Git.
  spec.replicas is 5, and Git says 2 (changed by kubectl-scale 3m ago)
  spec.image is "web:1", and Git says "web:2" (changed in Git)
  spec.paused is not set, and Git says true
  spec.password has another value than in Git`},
		"manual": {outOfSync, Facts{Differences: append(missing, rpc.ObjectDiff{Key: key("Service", "old"), State: rpc.DiffExtra})}, `
shop is OutOfSync and Healthy.
sync-policy: Automatic sync is off, so it waits for someone to sync it.
  > moor app sync shop --prune
diff: 6 objects are in Git and not in the cluster.
  ConfigMap shop/a
  ConfigMap shop/b
  ConfigMap shop/c
  ConfigMap shop/d
  and 2 more objects
diff: Service shop/old is in the cluster and no longer in Git.`},
		"kept": {outOfSync, Facts{Policy: auto, Differences: []rpc.ObjectDiff{{Key: key("Service", "old"), State: rpc.DiffExtra, Note: "the sync option Prune keeps it"}}}, `
shop is OutOfSync and Healthy.
diff: Service shop/old is in the cluster and no longer in Git; the sync option Prune keeps it.`},
		"paused, in a window": {
			outOfSync + "conditions: [{type: Paused, message: m}, {type: SyncWaiting, message: 'The automatic sync is " + window + "'}]",
			Facts{Policy: auto, Window: window, Pause: &moor.Pause{By: "alice", Reason: "an incident"}}, `
shop is OutOfSync and Healthy.
pause: It is paused by alice: an incident.
  > moor app resume shop
window: Automatic syncs are ` + window + `.
  > moor app sync shop`},
		"held": {
			outOfSync + "operationState: {phase: Running, operation: {initiatedBy: {automated: true}}, message: 'waiting for approval: policy p: risky. To approve this plan, run: moor app approve shop', " + began + "}}",
			Facts{Policy: auto}, `
shop is OutOfSync and Healthy.
hold: The automatic sync to v2 began 5m ago and waits for approval: policy p: risky.
  > To approve this plan, run: moor app approve shop`},
		"failed": {
			outOfSync + "conditions: [{type: SyncError, message: Failed last sync attempt to v2}]\noperationState: {phase: Failed, operation: {initiatedBy: {username: bob}}, finishedAt: '2026-01-01T11:58:00Z', " +
				began + ", resources: [{kind: Job, namespace: shop, name: migrate, hookType: PreSync, hookPhase: Failed, message: too many failures}]}}",
			Facts{Policy: auto}, `
shop is OutOfSync and Healthy.
operation: The last sync to v2 by bob failed 2m ago.
  PreSync hook Job shop/migrate: too many failures
  > Commit a fix, or try again: moor app sync shop`},
		"crash": {"sync: {status: Synced}\nhealth: {status: Progressing}", Facts{Objects: []*Object{{
			Key: key("Deployment", "web"), Health: "Progressing", Message: "0 of 2 replicas are ready", Warning: &Event{"Older", "", earlier},
			Children: []*Object{
				{Key: key("ReplicaSet", "web-0"), Health: "Healthy"},
				{Key: key("ReplicaSet", "web-1"), Health: "Progressing", Children: []*Object{
					crashing("web-1-a", time.Hour), crashing("web-1-b", time.Minute), {Key: key("Pod", "web-1-c"), Health: "Progressing", Created: now},
				}},
			},
		}}}, `
shop is Synced and Progressing.
health: Deployment shop/web is Progressing: 0 of 2 replicas are ready.
  ReplicaSet web-1 is Progressing
  Pod web-1-b is Degraded, as is 1 more
  Container main is in CrashLoopBackOff
  Latest warning on the Pod, 3m ago: BackOff: Back-off restarting
  > moor app logs shop --kind Pod --name web-1-b --container main --previous`},
		"cluster away": {
			"sync: {status: Synced}\nhealth: {status: Degraded}\nresources: [{group: argoproj.io, kind: Application, namespace: argocd, name: db, health: {status: Degraded}}]",
			Facts{Unseen: []string{"the cluster does not answer"}}, `
shop is Synced and Degraded.
health: Application argocd/db is Degraded.
  > moor app why argocd/db
condition: Not all could be seen: the cluster does not answer.`},
	} {
		c.facts.Name, c.facts.Now, c.facts.App = "shop", now, &argo.Application{Status: argo.ApplicationStatus{ReconciledAt: &metav1.Time{Time: now}}}
		if err := yaml.Unmarshal([]byte(c.status), &c.facts.App.Status); err != nil {
			t.Fatal(name, err)
		}
		if d := cmp.Diff(strings.TrimSpace(c.want), printed(Explain(c.facts))); d != "" {
			t.Errorf("%s (-want +got):\n%s", name, d)
		}
	}
}

func TestTroubleOf(t *testing.T) {
	for status, want := range map[string]Trouble{
		"containerStatuses: [{name: a, ready: true}]":                             {},
		"conditions: [{type: PodScheduled, status: 'False', message: no memory}]": {Text: "It has no node: no memory"},
		"{phase: Failed, reason: Evicted, message: no disk}":                      {Text: "It was stopped (Evicted): no disk"},
		"containerStatuses: [{name: a, state: {running: {}}}]":                    {"Container a is running, and not ready", "a", true, false},
		"containerStatuses: [{name: a, state: {terminated: {exitCode: 2}}}]":      {"Container a exited with code 2", "a", true, false},
		"containerStatuses: [{name: a, state: {running: {}}}, {name: b, state: {waiting: {reason: ImagePullBackOff, message: no such tag}}}]": {
			"Container b is in ImagePullBackOff: no such tag", "b", false, false,
		},
		"initContainerStatuses: [{name: a, restartCount: 3, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 137, reason: OOMKilled}}}]": {
			"Init container a is in CrashLoopBackOff after 3 restarts; it last exited with code 137 (OOMKilled)", "a", true, true,
		},
	} {
		var pod corev1.Pod
		if err := yaml.Unmarshal([]byte(status), &pod.Status); err != nil {
			t.Fatal(err)
		}
		if got := TroubleOf(&pod); got != want {
			t.Errorf("%s:\n got %+v\nwant %+v", status, got, want)
		}
	}
}
