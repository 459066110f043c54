package e2e

import (
	"strings"
	"testing"

	"github.com/moorcd/moor/api/argo"
)

const newNamespace = "destination: {namespace: _name_-new}"

func TestSyncCreatesTheNamespace(t *testing.T) {
	s := begin(t)
	s.deploy(app(configMap("a"), configMap("pre").hook("PreSync")), newNamespace, syncOptions("CreateNamespace=true"))
	s.exist("ConfigMap/_name_-new/a", "ConfigMap/_name_-new/pre")
	s.has("Namespace/_name_-new", trackingID, "")
	s.cascade()
	s.goes(s.ref())
	s.exist("Namespace/_name_-new")
}

func TestSyncManagesNamespaceMetadata(t *testing.T) {
	s := begin(t)
	const team, note = "{.metadata.labels.team}", "{.metadata.annotations.note}"
	s.deploy(app(configMap("a")), newNamespace, syncOptions("CreateNamespace=true"),
		"syncPolicy: {managedNamespaceMetadata: {labels: {team: red}, annotations: {note: hello}}}")
	s.has("Namespace/_name_-new", team+" "+note, "red hello")

	s.change("syncPolicy: {managedNamespaceMetadata: {labels: {team: blue}, annotations: null}}")
	s.gets("Namespace/_name_-new", team+note, "blue")

	s.ship(app(thing("v1", "Namespace", "_name_-new", "metadata: {labels: {team: from-git}}")))
	s.rests()
	s.has("Namespace/_name_-new", team, "from-git")
}

func TestSyncOptionsThatChangeNoOutcome(t *testing.T) {
	each(t, map[string]string{
		"server side":      "ServerSideApply=true",
		"client side":      "ServerSideApply=false",
		"out of sync only": "ApplyOutOfSyncOnly=true",
		"no replace":       "Replace=false",
		"no migration":     "ServerSideApply=true, ClientSideApplyMigration=false",
	}, func(s *story, options string) {
		first := s.deploy(app(configMap("a", "data: {old: x}"), configMap("hook").hook("PreSync")), syncOptions(options))
		second := s.ship(app(configMap("a", "data: {k: new}")))
		s.has("ConfigMap/a", "{.data}", `{"k":"new"}`)
		s.has(s.ref(), history, first+" "+second)
		s.wroteTimes(1, "create ConfigMap/a")
		s.wroteTimes(2, "create ConfigMap/hook")
		s.rests()
	})
}

func TestSyncObjectOptsOutOfServerSideApply(t *testing.T) {
	s := begin(t)
	s.deploy(app(configMap("a").options("ServerSideApply=false")), syncOptions("ServerSideApply=true"))
	s.has("ConfigMap/a", "{.metadata.managedFields[*].operation}", "Update")
	s.edit("ConfigMap/a", "data: {k: edited}")
	s.gets("ConfigMap/a", value, "v")
}

func TestSyncReplace(t *testing.T) {
	type row struct{ inGit, spec, byHand string }
	each(t, map[string]row{
		"on the app":         {spec: syncOptions("Replace=true, ServerSideApply=true")},
		"on the object":      {inGit: "argocd.argoproj.io/sync-options: Replace=true"},
		"on the live object": {byHand: "argocd.argoproj.io/sync-options: Replace=true"},
	}, func(s *story, c row) {
		a := configMap("a", "metadata: {annotations: {"+c.inGit+"}}")
		s.deploy(app(a), c.spec)
		before := s.get("ConfigMap/a", uid)
		s.edit("ConfigMap/a", "{data: {stray: x}, metadata: {annotations: {"+c.byHand+"}}}")
		s.ship(app(a.with("data: {k: new}")))
		s.has("ConfigMap/a", "{.data} "+uid, `{"k":"new"} `+before)
	})
}

func TestSyncImmutableFields(t *testing.T) {
	type row struct {
		before, after object
		field         string
	}
	binding := viewers("RoleBinding").options("ServerSideApply=true")
	tiered := deployment("x", "spec: {template: {metadata: {labels: {tier: front}}}}")
	each(t, map[string]row{
		"selector":         {deployment("x"), deployment("other", "metadata: {name: x}"), "selector"},
		"Job template":     {job("x"), job("x").container("image: web:2"), "template"},
		"selector's key":   {tiered.with("spec: {selector: {matchLabels: {tier: front}}}"), tiered, "selector"},
		"a false in a Job": {job("x"), job("x").with("spec: {template: {spec: {automountServiceAccountToken: false}}}"), "template"},
		"frozen ConfigMap": {configMap("x", "immutable: true"), configMap("x", "immutable: true", "data: {k: new}"), "data"},
		"cluster IP":       {service("x"), service("x", "spec: {clusterIP: None}"), "clusterIP"},
		"Secret type":      {secret("x"), secret("x", "type: example.com/other"), "type"},
		"role":             {binding, binding.with("roleRef: {name: edit}"), "roleRef"},
	}, func(s *story, c row) {
		s.deploy(app(c.before), noRetry)
		ref := c.before.ref()
		before := s.get(ref, uid)
		s.push(app(c.after))
		s.says(c.field, "Replace=true")
		s.settlesAs(argo.SyncStatusCodeOutOfSync)
		s.has(ref, uid, before)

		s.ship(app(c.after.options("Force=true,Replace=true")))
		s.check(s.get(ref, uid) != before, "%s was not created anew", ref)
		s.rests()
	})
}

func TestSyncForcesNoDifferenceThatMayNotBeGits(t *testing.T) {
	s := beginAlone(t, "{}")
	tiered := deployment("x", "spec: {template: {metadata: {labels: {tier: front}}}}").options("Force=true")
	s.deploy(app(tiered.with("spec: {selector: {matchLabels: {tier: front}}}")), noRetry)
	before := s.get("Deployment/x", uid)
	// The new process cannot know whether Git had the key, or a webhook added it.
	s.restart(func() { s.commit(app(tiered)) })
	s.says("selector")
	s.settlesAs(argo.SyncStatusCodeOutOfSync)
	s.has("Deployment/x", uid, before)
}

func viewers(kind string) object {
	return thing("rbac.authorization.k8s.io/v1", kind, "_name_", "roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}")
}

func TestSyncGivesABindingAnotherRole(t *testing.T) {
	each(t, map[string]object{"namespaced": viewers("RoleBinding"), "cluster-wide": viewers("ClusterRoleBinding")}, func(s *story, binding object) {
		if strings.HasPrefix(binding.ref(), "Cluster") {
			s.notIn("namespaced", "it deploys a ClusterRoleBinding")
		}
		s.deploy(app(binding), noRetry)
		ref := binding.ref()
		before := s.get(ref, uid)

		// The old one stays unless the new one would be taken.
		s.push(app(binding.with("roleRef: {kind: Nonsense}")))
		s.says("Nonsense")
		s.settlesAs(argo.SyncStatusCodeOutOfSync)
		s.has(ref, uid, before)

		s.ship(app(binding.with("roleRef: {name: edit}")))
		s.has(ref, "{.roleRef.name}", "edit")
		s.rests()
	})
}

func TestSyncForcedByTheOperation(t *testing.T) {
	each(t, map[string]string{"hook": "hook", "apply": "apply"}, func(s *story, strategy string) {
		s.propose(app(configMap("frozen", "immutable: true"), configMap("a")), manual)
		s.sync()
		s.push(app(configMap("frozen", "immutable: true", "data: {k: new}"), configMap("a", "data: {k: new}")))
		s.sync("sync: {syncStrategy: {" + strategy + ": {force: true}}}")
		s.has("ConfigMap/frozen", value, "new")
		s.wroteTimes(0, "delete ConfigMap/a")
	})
}

func TestSyncWithoutValidation(t *testing.T) {
	type row struct {
		object object
		spec   string
	}
	sloppy := deployment("web", "spec: {replikas: 2}")
	each(t, map[string]row{
		"on the app":    {sloppy, syncOptions("Validate=false")},
		"on the object": {sloppy.options("Validate=false"), ""},
	}, func(s *story, c row) {
		s.deploy(app(c.object), c.spec)
		s.rests()
		s.ship(app(c.object.container("image: web:2")))
		s.has("Deployment/web", image, "web:2")
	})
}

func TestSyncSkipsTheDryRunOfAKindToCome(t *testing.T) {
	type row struct {
		widget object
		spec   string
	}
	const option = "SkipDryRunOnMissingResource=true"
	each(t, map[string]row{
		"on the app":    {widget("w"), syncOptions(option)},
		"on the object": {widget("w").options(option), ""},
	}, func(s *story, c row) {
		s.propose(app(deployment("operator").hanging(), c.widget.wave(1)), c.spec)
		s.appears("Deployment/operator")
		s.addWidgetCRD(widgetCRD(anything))
		s.release("operator")
		s.synced()
		s.exist("Widget/w")
	})
}

func TestSyncIgnoresDifferences(t *testing.T) {
	type row struct{ rule, edit string }
	const scaled = "spec: {replicas: 3}"
	each(t, map[string]row{
		"pointer": {"group: apps, kind: Deployment, jsonPointers: [/spec/replicas]", scaled},
		"globs":   {"group: '*', kind: 'Deploy*', name: web, namespace: _name_, jsonPointers: [/spec/replicas]", scaled},
		"manager": {"group: apps, kind: Deployment, managedFieldsManagers: [kubectl-edit]", scaled},
		"jq": {
			`group: apps, kind: Deployment, jqPathExpressions: ['.spec.template.spec.containers[] | select(.name == "main") | .image']`,
			"spec: {template: {spec: {containers: [{name: main, image: 'web:9'}]}}}",
		},
	}, func(s *story, c row) {
		s.deploy(app(deployment("web", "spec: {replicas: 2}")), "ignoreDifferences: [{"+c.rule+"}]")
		s.edit("Deployment/web", c.edit)
		s.gets("Deployment/web", "{.status.observedGeneration}", "2")
		s.rests()
		s.wroteTimes(0, "change")

		s.change("ignoreDifferences: [{" + strings.Replace(c.rule, "name: web, ", "", 1) + ", name: another}]")
		s.gets("Deployment/web", replicas+" "+image, "2 web:1")
	})
}

func TestSyncRespectsIgnoredDifferencesOnlyIfAsked(t *testing.T) {
	type row struct{ spec, want string }
	each(t, map[string]row{
		"asked":     {syncOptions("RespectIgnoreDifferences=true"), "3"},
		"not asked": {"", "2"},
	}, func(s *story, c row) {
		web := deployment("web", "spec: {replicas: 2}")
		s.deploy(app(web), c.spec, "ignoreDifferences: [{group: apps, kind: Deployment, jsonPointers: [/spec/replicas]}]")
		s.has("Deployment/web", replicas, "2")
		s.edit("Deployment/web", "spec: {replicas: 3}", "scale")
		s.ship(app(web.container("image: web:2")))
		s.has("Deployment/web", replicas+" "+image, c.want+" web:2")
	})
}
