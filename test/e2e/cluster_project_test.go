package e2e

import (
	"strings"
	"testing"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/test/sandbox"
)

func accounts(namespace, account string) string {
	return "spec: {destinationServiceAccounts: [{server: '*', namespace: " + namespace + ", defaultServiceAccount: " + account + "}]}"
}

// seesProjects waits until Moor has the projects as they are now. One watch brings them in order, so it has once it knows a later one.
func (s *story) seesProjects() {
	s.Helper()
	probe := s.sibling("probe")
	s.add(project("metadata: {name: _name_-probe}"))
	probe.create("project: _name_-probe", "destination: {server: null, name: absent}")
	// The destination is looked up only after the project is found.
	probe.reports(argo.ApplicationConditionInvalidSpecError, "no cluster has the name")
}

func TestClusterImpersonation(t *testing.T) {
	s := beginAlone(t, "{}")
	s.allow("deployer", "_name_", "configmaps")
	s.add(project(accounts("elsewhere", "deployer")))
	sha := s.propose(app(configMap("a"), configMap("b").hook("PostSync"), secret("s")), ownProject, manual)
	s.reports("ImpersonationWarning", "application.sync.impersonation.enabled")

	s.edit("ConfigMap/_control_/argocd-cm", "data: {application.sync.impersonation.enabled: 'true'}")
	s.reports(argo.ApplicationConditionInvalidSpecError, "no matching service account")
	s.edit("AppProject/_name_", accounts("_name_", "deployer"))
	s.reportsNothing()
	s.startSync()
	s.fails()
	s.says("forbidden", "system:serviceaccount:_name_:deployer")
	s.wroteNothing()

	// What the one was refused does not bind the other.
	s.allow("admin", "_name_", "configmaps,secrets")
	s.edit("AppProject/_name_", accounts("_name_", "'_name_:admin'"))
	s.seesProjects()
	s.sync()
	s.synced(sha)
	s.push(without("a"))
	s.sync("sync: {prune: true}")
	s.cascade()
	s.goes(s.ref(), "ConfigMap/a", "Secret/s")
	s.wrote("create ConfigMap/a", "create ConfigMap/b", "delete ConfigMap/a", "delete Secret/s")
	writes, err := s.cluster.Writes()
	s.must(err)
	for _, w := range writes {
		if w.User == sandbox.MoorUser && w.Namespace == s.name {
			s.check(strings.HasPrefix(w.As, "system:serviceaccount:"+s.name+":"), "%s (dry run: %t) was made as %q", describe(w), w.DryRun, w.As)
		}
	}
}

func TestClusterImpersonationBindsLookups(t *testing.T) {
	s := beginAlone(t, "{application.sync.impersonation.enabled: 'true', application.sync.impersonation.enforced: 'false'}")
	s.allow("deployer", "_name_", "configmaps")
	s.add(project().annotate("moorcd.io/allow", "helm-lookup"))
	s.add(secret("hidden", "metadata: {labels: {k: found}}"))
	s.commit(chart("", showing(`{{ (lookup "v1" "Secret" .Release.Namespace "hidden").metadata.labels.k }}`)))
	s.add(s.application(ownProject).annotate("moorcd.io/helm-lookup", "true"))
	s.gets("ConfigMap/a", value, "found")
	s.synced()

	// The Secret is in the cache by now.
	s.edit("AppProject/_name_", accounts("'*'", "deployer"))
	s.reports(argo.ApplicationConditionComparisonError, "forbidden", "deployer")
	s.allow("deployer", "_name_", "secrets")
	s.synced()
	s.edit("Secret/hidden", "metadata: {labels: {k: changed}}")
	s.gets("ConfigMap/a", value, "changed")
}

func TestClusterOrphans(t *testing.T) {
	s := begin(t)
	s.add(project("spec: {orphanedResources: {warn: true, ignore: [{kind: ConfigMap, name: 'known-*'}]}, namespaceResourceBlacklist: [{group: '', kind: Secret}]}"))
	other := s.sibling("other")
	s.commit(in("other", configMap("theirs")))
	other.create("source: {path: other}")
	other.synced()
	s.deploy(app(deployment("web"), service("web", "spec: {selector: {app: web}}")), ownProject)
	s.health(argo.HealthStatusHealthy)
	s.add(configMap("known-one"))
	s.add(secret("denied"))
	s.add(configMap("stray"))
	s.add(configMap("left").mark("tracking-id", "gone:/ConfigMap:_name_/left"))
	s.refresh()
	s.reports(argo.ApplicationConditionOrphanedResourceWarning, "Application has 2 orphaned resources", "left", "stray")
	s.rests()
	s.exist("ConfigMap/stray", "ConfigMap/left")
	other.reportsNothing()

	s.remove("ConfigMap/stray")
	s.ship(app(configMap("left")))
	s.reportsNothing()
}
