package backup

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/moorcd/moor/internal/manifest"
)

const (
	local   = "spec: {destination: {server: 'https://kubernetes.default.svc'}}"
	remote  = "spec: {destination: {name: far}}"
	history = "history: [{id: 3, deployedAt: '2026-03-02T09:00:00Z'}]"
	bySet   = "{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, name: s, controller: true, uid: %s}"
	byApp   = "ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: Application, name: a, uid: %s}]"
	pin     = "pin: {for: %s, historyID: 2, at: '2026-03-02T09:00:00Z', from: {}}"
	oldSet  = "ApplicationSet metadata: {name: s, uid: old-s}"
	oldApp  = "Application metadata: {name: a, uid: old-a}, status: {" + history + "}"
)

func TestWhatAnObjectComesBackAs(t *testing.T) {
	f := fmt.Sprintf
	encode := base64.StdEncoding.EncodeToString
	enrolled := encode(fmt.Appendf(nil, `{"current":{"agent":"one","seed":%q,"hubKey":%q}}`, encode(make([]byte, 32)), encode(make([]byte, 65))))
	pinned := f("ApplicationState metadata: {name: a, "+byApp+"}, spec: {"+pin+", approval: {digest: abc, by: ada}, deletionHold: {for: x}}", "old-a", "p1")
	repinned := f("ApplicationState metadata: {name: a, annotations: {moorcd.io/application-uid: new-a}, "+byApp+"}, spec: {"+pin+"%s}", "new-a", "restored-7000", "%s")
	for name, c := range map[string]struct {
		// The object is the last of the backup. The cluster has the others, with new UIDs.
		backup             []string
		live, want         string
		namespace, cluster string
		syncedSince        bool
	}{
		"without its requests": {
			backup: []string{`Application metadata: {name: a, uid: u, resourceVersion: '7', deletionTimestamp: '2026-03-02T09:00:00Z', finalizers: [foregroundDeletion, x/y],
				annotations: {argocd.argoproj.io/deletion-approved: now, argocd.argoproj.io/refresh: hard, k: v}}, operation: {sync: {}},
				status: {` + history + `, operationState: {phase: Running}, sync: {status: Synced}, health: {status: Healthy}, resources: [{kind: Pod, name: p, status: Synced}]}, ` + remote},
			want: "Application metadata: {name: a, finalizers: [x/y], annotations: {k: v}}, status: {" + history + ", resources: [{kind: Pod, name: p}]}, " + remote,
		},
		"with its last sync to a remote cluster": {
			backup: []string{"Application metadata: {name: a}, status: {operationState: {phase: Failed, operation: {info: [{name: moorcd.io/pin}, {name: why}]}}}, " + remote},
			want:   "Application metadata: {name: a}, status: {operationState: {phase: Failed, operation: {info: [{name: why}]}}}, " + remote,
		},
		"without its last sync to the lost cluster": {
			backup: []string{"Application metadata: {name: a}, status: {operationState: {phase: Succeeded}}, " + local},
			want:   "Application metadata: {name: a}, " + local,
		},
		"with its last sync to this cluster": {
			backup: []string{"Application metadata: {name: a}, status: {operationState: {phase: Succeeded}}, " + local}, cluster: "old",
			want: "Application metadata: {name: a}, status: {operationState: {phase: Succeeded}}, " + local,
		},
		"in another namespace": {
			backup: []string{"Application metadata: {name: a, namespace: team, annotations: {moorcd.io/sops: argocd/k, moorcd.io/depends-on: 'argocd/db, my-argocd/x,argocd/y'}}"}, namespace: "moor",
			want: "Application metadata: {name: a, namespace: team, annotations: {moorcd.io/sops: moor/k, moorcd.io/depends-on: 'moor/db, my-argocd/x,moor/y'}}",
		},
		"with the new UID of its owner, and no stranger": {
			backup: []string{oldSet, f("Application metadata: {name: a, ownerReferences: ["+bySet+", {apiVersion: x/v1, kind: X, name: x, uid: x}]}", "old-s")},
			want:   f("Application metadata: {name: a, ownerReferences: ["+bySet+"]}", "new-s"),
		},
		"not with an owner that had gone": {
			backup: []string{oldSet, f("Application metadata: {name: a, ownerReferences: ["+bySet+"]}", "older-s")},
			want:   "Application metadata: {name: a}",
		},
		"over a reference to the lost owner": {
			backup: []string{oldSet, f("Application metadata: {name: a, ownerReferences: ["+bySet+"]}", "old-s")},
			live:   f("Application metadata: {name: a, ownerReferences: ["+bySet+"]}", "old-s"),
			want:   f("Application metadata: {name: a, ownerReferences: ["+bySet+"]}", "new-s"),
		},
		"left to its present controller": {
			backup: []string{oldSet, f("Application metadata: {name: a, ownerReferences: ["+bySet+"]}", "old-s")},
			live:   "Application metadata: {name: a, ownerReferences: [{apiVersion: x/v1, kind: X, name: x, uid: x, controller: true}]}",
			want:   "Application metadata: {name: a, ownerReferences: [{apiVersion: x/v1, kind: X, name: x, uid: x, controller: true}]}",
		},
		"over a live app": {
			backup: []string{"Application metadata: {name: a, labels: {k: old}, annotations: {moorcd.io/rotate: old}}, status: {" + history + "}, " + remote},
			live:   "Application metadata: {name: a, labels: {k: new}, annotations: {moorcd.io/rotate: new, moorcd.io/protect: 'true'}}, status: {sync: {status: Synced}}, " + local,
			want:   "Application metadata: {name: a, labels: {k: old}, annotations: {moorcd.io/rotate: new, moorcd.io/protect: 'true'}}, status: {sync: {status: Synced}, " + history + "}, " + remote,
		},
		"with the keys that Moor has made": {
			backup: []string{"Secret metadata: {name: argocd-secret}, data: {webhook.github.secret: YQ==}"},
			live:   "Secret metadata: {name: argocd-secret}, data: {server.secretkey: Yg==, admin.password: Yw==, other: ZA==}",
			want:   "Secret metadata: {name: argocd-secret}, data: {webhook.github.secret: YQ==, server.secretkey: Yg==, admin.password: Yw==}",
		},
		"with all sessions that were signed out": {
			backup: []string{"Secret metadata: {name: moor-revoked-sessions}, data: {sessions: YSB1IDAK}"},
			live:   "Secret metadata: {name: moor-revoked-sessions}, data: {sessions: YiB1IDAK}",
			want:   "Secret metadata: {name: moor-revoked-sessions}, data: {sessions: YSB1IDAKYiB1IDAK}",
		},
		"an agent with its key, and no token": {
			backup: []string{"Agent metadata: {name: one}, status: {state: Disconnected, since: '2026-03-02T09:00:00Z', key: {public: YQ==}, enrolment: {digest: d}, version: v1}"},
			want:   "Agent metadata: {name: one}, status: {state: Disconnected, since: '2026-03-02T09:00:00Z', key: {public: YQ==}}",
		},
		"an agent that was revoked": {
			backup: []string{"Agent metadata: {name: one}, status: {state: Revoked, enrolment: {digest: d}}"}, live: "Agent metadata: {name: one}, status: {state: Pending}",
			want: "Agent metadata: {name: one}, status: {state: Revoked}",
		},
		"not over a revocation": {
			backup: []string{"Agent metadata: {name: one}, spec: {environment: prod}, status: {state: Connected, key: {public: YQ==}}"},
			live:   "Agent metadata: {name: one}, status: {state: Revoked}",
			want:   "Agent metadata: {name: one}, spec: {environment: prod}, status: {state: Revoked}",
		},
		"not over an agent's later identity": {
			backup: []string{"Secret metadata: {name: moor-agent-identity}, data: {identity: YQ==}"},
			live:   "Secret metadata: {name: moor-agent-identity}, data: {identity: " + enrolled + "}",
			want:   "Secret metadata: {name: moor-agent-identity}, data: {identity: " + enrolled + "}",
		},
		"over an agent's damaged identity": {
			backup: []string{"Secret metadata: {name: moor-agent-identity}, data: {identity: " + enrolled + "}"},
			live:   "Secret metadata: {name: moor-agent-identity}, data: {identity: YQ==}",
			want:   "Secret metadata: {name: moor-agent-identity}, data: {identity: " + enrolled + "}",
		},
		"a pin, and no approval":                 {backup: []string{oldApp, pinned}, want: f(repinned, "")},
		"no pin of an app that has synced since": {backup: []string{oldApp, pinned}, syncedSince: true},
		"a pin beside the live pause": {
			backup: []string{oldApp, pinned}, live: "ApplicationState metadata: {name: a}, spec: {pause: {reason: live}}",
			want: f("ApplicationState metadata: {name: a, annotations: {moorcd.io/application-uid: new-a}}, spec: {"+pin+", pause: {reason: live}}", "restored-7000"),
		},
		"a set's deletions, which go on waiting": {
			backup: []string{oldSet, oldApp, `ApplicationState metadata: {name: s.old-s, ownerReferences: [` + f(bySet, "old-s") + `]},
				spec: {deletionHold: {for: ApplicationSet, listedAt: '2026-03-02T09:00:00Z', deletions: [{kind: Application, name: a, uid: old-a}]}}`},
			want: `ApplicationState metadata: {name: s.new-s, ownerReferences: [{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, name: s, uid: new-s}]},
				spec: {deletionHold: {for: ApplicationSet, listedAt: '2026-03-02T09:00:00Z', deletions: [{kind: Application, namespace: argocd, name: a, uid: new-a}]}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			one := func(document string) *unstructured.Unstructured {
				if document == "" {
					return nil
				}
				return open(backupOf(t, document).Objects[0])
			}
			to := target{namespace: "argocd", cluster: types.UID(c.cluster), now: time.Unix(7, 0)}
			if c.namespace != "" {
				to.namespace = c.namespace
			}
			drafts, err := backupOf(t, c.backup...).drafts(to)
			must(t, err)
			known := func(key manifest.Key) sighting {
				s := sighting{uid: types.UID("new-" + key.Name)}
				if c.syncedSince {
					s.lastSync = "4"
				}
				return s
			}
			d := drafts[len(drafts)-1]
			got, err := d.onto(one(c.live), known)
			must(t, err)
			if diff := cmp.Diff(one(c.want), got); diff != "" {
				t.Error(diff)
			}
			again, err := d.onto(got, known)
			if must(t, err); got != nil && differ(got, again) {
				t.Errorf("a second restore changes it: %s", cmp.Diff(got, again))
			}
		})
	}
}

func TestWhatDoesNotComeBack(t *testing.T) {
	drafts, err := backupOf(t, oldApp,
		"ConfigMap metadata: {name: moor-recovery}", "ConfigMap metadata: {name: moor-recovery.part}", "Secret metadata: {name: moor-credentials}",
		"ApplicationState metadata: {name: a, annotations: {moorcd.io/application-uid: old-a}}, spec: {approval: {by: ada}, pause: {reason: over, until: '2020-01-01T00:00:00Z'}}",
	).drafts(target{namespace: "argocd"})
	if must(t, err); len(drafts) != 1 || drafts[0].Kind != "Application" {
		t.Errorf("%d objects come back, want only the app", len(drafts))
	}
	_, err = backupOf(t, "Application metadata: {name: a, namespace: team}").drafts(target{namespace: "team"})
	wantError(t, err, "team cannot be the control namespace")
}

func TestThePreviewWarnsOfUpgradeHooksInANewCluster(t *testing.T) {
	const app = "Application metadata: {name: a, annotations: {moorcd.io/helm-hooks: lifecycle}}, status: {" + history + "}, "
	for _, c := range []struct {
		destination string
		cluster     types.UID
		warns       bool
	}{{local, "new", true}, {local, "old", false}, {remote, "new", false}} {
		drafts, err := backupOf(t, app+c.destination).drafts(target{namespace: "argocd", cluster: c.cluster})
		if must(t, err); strings.Contains(fmt.Sprint(drafts[0].notes), "upgrade hooks") != c.warns {
			t.Errorf("%s in the %s cluster has the notes %q", c.destination, c.cluster, drafts[0].notes)
		}
	}
}

func TestDifferencesNameFieldsAndNoValues(t *testing.T) {
	b := backupOf(t,
		"Application metadata: {name: a, generation: 1}, spec: {project: a, source: {helm: {valuesObject: {"+password+": 1}}}, syncPolicy: {}}, status: {}",
		"Application metadata: {name: a, generation: 2, labels: {k: v}}, spec: {source: {helm: {valuesObject: {}}}, syncPolicy: {automated: {}}}")
	set, removed := differences(open(b.Objects[0]), open(b.Objects[1]))
	if got, want := fmt.Sprint(set, removed), "[metadata.labels.k spec.source.helm spec.syncPolicy.automated] [spec.project]"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestReferencesAreFoundWhereMoorReadsThem(t *testing.T) {
	b := backupOf(t,
		"AppProject metadata: {name: p, annotations: {moorcd.io/sops-keys: 'one, two'}}",
		"Application metadata: {name: here, annotations: {moorcd.io/sops: near}}, spec: {destination: {name: in-cluster, namespace: shop}}",
		"Application metadata: {name: there, annotations: {moorcd.io/sops: far}}, spec: {destination: {name: far, namespace: shop}}",
		`ApplicationSet metadata: {name: s, namespace: team}, spec: {generators: [
			{list: {elements: [{secretName: row}]}},
			{scmProvider: {github: {appSecretName: app}, values: {secretName: value}, template: {spec: {secretName: helm}}}},
			{merge: {generators: [{matrix: {generators: [
				{plugin: {configMapRef: {name: plugin}}},
				{pullRequest: {bitbucketServer: {basicAuth: {passwordRef: {secretName: login}}, caRef: {configMapName: ca}}}}]}}]}}]}`)
	var got []string
	for _, ref := range references(b.Objects, "argocd") {
		got = append(got, ref.to.String())
	}
	want := "Secret argocd/one, Secret argocd/two, Secret shop/near, Secret argocd/app, ConfigMap argocd/plugin, Secret team/login, ConfigMap team/ca"
	if strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestSelection(t *testing.T) {
	drafts, err := backupOf(t, "Secret metadata: {name: repo-a}", "Secret metadata: {name: repo-b}", "Application metadata: {name: a, namespace: team}").drafts(target{namespace: "argocd"})
	must(t, err)
	s, err := newSelection([]string{"secrets/repo-*", " application/team/* "}, []string{"Secret/repo-b"}, drafts)
	must(t, err)
	picked := slices.DeleteFunc(slices.Clone(drafts), func(d *draft) bool { return !s.has(d.Key) })
	if len(picked) != 2 || picked[0].Name != "repo-a" || picked[1].Name != "a" {
		t.Errorf("picked %d objects, want repo-a and a", len(picked))
	}
	for pattern, want := range map[string]string{"Secret/rep": "nothing in the backup matches", "repo-a": "the kinds are ConfigMap, Secret", "Secret/[": "syntax error"} {
		_, err := newSelection(nil, []string{pattern}, drafts)
		wantError(t, err, want)
	}
}
