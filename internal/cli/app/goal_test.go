package app

import (
	"fmt"
	"strings"
	"testing"

	"github.com/moorcd/moor/api/argo"
)

const (
	early, late = "'2027-01-01T10:00:00Z'", "'2027-01-01T10:00:09Z'"
	reached     = ""
)

// steps shows a goal the states, and compares what it says of each. Pairs are a state, or "gone", and the answer.
func steps(t *testing.T, name string, reach goal, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		var app *argo.Application
		if pairs[i] != "gone" {
			app = application(t, pairs[i])
		}
		expect(t, fmt.Sprintf("%s, state %d", name, i/2+1), outcome(reach(app)), pairs[i+1])
	}
}

func TestWait(t *testing.T) {
	status := func(sync, health string, more ...string) string {
		return fmt.Sprintf("status: {sync: {status: %s}, health: {status: %s}, resources: [{kind: ConfigMap, name: a, status: Synced}, "+
			"{kind: Pod, name: p, status: %[1]s, health: {status: %[2]s, message: m}}], %s}", sync, health, strings.Join(more, ", "))
	}
	all, health := conditions{sync: true, health: true, operation: true}, conditions{health: true}
	steps(t, "by default", all.goal(nil),
		"", firstLook,
		status("OutOfSync", "Missing"), "it to be Synced; it is OutOfSync",
		status("Synced", "Healthy")+", operation: {}", syncStart,
		status("Synced", "Healthy", "operationState: {phase: Running, message: retrying, finishedAt: "+early+"}", "reconciledAt: "+late), "the sync to end: retrying",
		status("Synced", "Healthy", "operationState: {phase: Succeeded, finishedAt: "+late+"}", "reconciledAt: "+early), "the status after the sync",
		status("Synced", "Progressing"), "it to be Healthy; it is Progressing",
		status("Synced", "Healthy", "operationState: {phase: Succeeded, finishedAt: "+late+"}", "reconciledAt: "+late), reached,
		"gone", "error: it was deleted")
	steps(t, "after a dry run", all.goal(nil),
		status("Synced", "Healthy", "operationState: {operation: {sync: {dryRun: true}}, phase: Succeeded, finishedAt: "+late+"}"), reached)
	steps(t, "health alone", health.goal(nil), status("OutOfSync", "Healthy")+", operation: {}", reached)
	steps(t, "turning Degraded", health.goal(nil),
		status("Synced", "Degraded"), "it to be Healthy; it is Degraded",
		status("Synced", "Degraded"), "it to be Healthy; it is Degraded",
		status("Synced", "Progressing"), "it to be Healthy; it is Progressing",
		status("Synced", "Degraded"), "error: Pod p has turned Degraded: m")
	steps(t, "either health", conditions{health: true, degraded: true}.goal(nil),
		status("Synced", "Progressing"), "it to be Degraded or Healthy; it is Progressing",
		status("Synced", "Degraded"), reached)
	steps(t, "an object with no health", all.goal(objectPick{{Kind: "ConfigMap", Name: "a"}}), status("OutOfSync", "Degraded"), reached)
	steps(t, "one object", all.goal(objectPick{{Kind: "Pod", Name: "p"}}), status("Synced", "Missing"), "Pod p to be Healthy; it is Missing")
	steps(t, "no such object", all.goal(objectPick{{Kind: "Pod", Name: "q"}}), status("Synced", "Healthy"), "an object that matches --resource")
	steps(t, "deletion", gone, "", "its deletion", "status: {conditions: [{type: DeletionError, message: paused}]}", "its deletion: paused", "gone", reached)
}

func TestOutdated(t *testing.T) {
	const status = ", status: {sync: {status: Synced, comparedTo: {source: {path: a}}}}"
	for text, want := range map[string]bool{
		"spec: {source: {path: a}}" + status:                                                              false,
		"spec: {source: {path: b}}" + status:                                                              true,
		"spec: {sources: [{path: a}, {path: b}]}" + status:                                                true,
		"spec: {source: {path: a}, destination: {namespace: x}}" + status:                                 true,
		"spec: {source: {path: b}}":                                                                       false,
		"metadata: {annotations: {argocd.argoproj.io/refresh: hard}}, spec: {source: {path: a}}" + status: true,
	} {
		expect(t, text, fmt.Sprint(outdated(application(t, text))), fmt.Sprint(want))
	}
}

// run is the status of an app whose operation began at a resourceVersion. All begin within one second.
func run(user string, version int, phase string, more ...string) string {
	return fmt.Sprintf("status: {reconciledAt: %s, operationState: {phase: %s, startedAt: %s, finishedAt: %[1]s, operation: {sync: {}, initiatedBy: {username: %[4]s}, "+
		"info: [{name: moorcd.io/id, value: %d-x}]}}, %s}", late, phase, early, user, version, strings.Join(more, ", "))
}

const askedByAnn = "metadata: {resourceVersion: '100'}, operation: {sync: {}, initiatedBy: {username: ann}}"

func TestASyncFollowsItsOwnOperation(t *testing.T) {
	history := func(user string) string {
		return "history: [{id: 4}, {id: 5, deployStartedAt: " + early + ", deployedAt: " + late + ", initiatedBy: {username: " + user + "}}]"
	}
	for name, c := range map[string]struct {
		pairs []string
		phase argo.OperationPhase
	}{
		"an older success does not count": {[]string{
			askedByAnn + ", " + run("ann", 90, "Succeeded"), syncStart,
			askedByAnn + ", " + run("ann", 100, "Running"), "the sync to end",
			run("ann", 100, "Failed"), reached,
		}, argo.OperationFailed},
		"only its end is seen":     {[]string{run("ann", 104, "Succeeded"), reached}, argo.OperationSucceeded},
		"withdrawn":                {[]string{run("ann", 90, "Succeeded"), "error: withdrawn"}, ""},
		"withdrawn, after another": {[]string{run("ann", 99, "Succeeded"), "error: withdrawn"}, ""},
		"missed, and in history":   {[]string{run("bob", 120, "Failed", history("ann")), reached}, argo.OperationSucceeded},
		"missed, and the next one hides it": {[]string{
			"operation: {initiatedBy: {automated: true}}, status: {reconciledAt: " + late + ", " + history("ann") + "}", reached,
		}, argo.OperationSucceeded},
		"a later success does not count": {[]string{
			run("ann", 100, "Running"), "the sync to end",
			run("bob", 120, "Succeeded", history("bob")), "error: a later sync",
		}, ""},
		"deleted": {[]string{"gone", "error: deleted"}, ""},
	} {
		r := request{asked: application(t, askedByAnn+", status: {history: [{id: 4}]}"), before: application(t, run("ann", 90, "Succeeded")).Status.OperationState}
		steps(t, name, r.goal, c.pairs...)
		expect(t, name, string(made(&r.state).Phase), string(c.phase))
	}
}

func TestUnpruned(t *testing.T) {
	const results = `syncResult: {resources: [{status: PruneSkipped, message: ignored (requires pruning)}, {status: PruneSkipped, message: ignored (no prune)},
		{status: PruneSkipped, message: will be pruned when the old pods of web are gone}, {status: Pruned}]}`
	for _, c := range []struct{ status, sync, want string }{
		{"OutOfSync", "{}", "1"}, {"Synced", "{}", "0"}, {"OutOfSync", "{dryRun: true}", "0"}, {"OutOfSync", "{resources: [{name: a}]}", "0"},
	} {
		app := application(t, "status: {sync: {status: "+c.status+"}, operationState: {operation: {sync: "+c.sync+"}, "+results+"}}")
		expect(t, fmt.Sprint(c), fmt.Sprint(unpruned(app, app.Status.OperationState)), c.want)
	}
}
