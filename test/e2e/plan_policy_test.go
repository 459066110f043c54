package e2e

import (
	"regexp"
	"testing"

	"github.com/moorcd/moor/api/argo"
)

func init() { kinds["Policy"] = kindInfo{"moorcd.io/v1alpha1", "policies", "_control_"} }

// policyOf returns a Policy for the story's own project.
func policyOf(rules string) object {
	return merge(thing("moorcd.io/v1alpha1", "Policy", "_name_", "metadata: {namespace: _control_}"), map[string]any{
		"spec": map[string]any{"projects": []any{"_name_"}, "modules": map[string]any{"rules.rego": "package moor\n\n" + rules}},
	})
}

// enact adds a Policy, and waits until Moor has it.
func (s *story) enact(rules string) {
	s.Helper()
	s.add(policyOf(rules))
	s.gets("Policy/_name_", "{.status.observedGeneration}", "1")
}

// forbid is a rule that denies each step for which a condition holds.
func forbid(condition string) string {
	return `deny contains sprintf("no %s of %s", [step.action, step.name]) if { some step in input.steps; ` + condition + ` }`
}

func TestPlanPolicyDeniesOnEveryPath(t *testing.T) {
	type row struct {
		rule, want string
		attempt    func(s *story, first string)
	}
	each(t, map[string]row{
		"automatic sync": {forbid(`step.after.data.k == "bad"`), "no update of a", func(s *story, _ string) {
			s.push(app(configMap("a", "data: {k: bad}"), configMap("innocent")))
		}},
		"an object rule": {`deny contains "no Secrets" if input.kind == "Secret"`, "no Secrets", func(s *story, _ string) {
			s.push(app(secret("s"), configMap("innocent")))
		}},
		"prune": {forbid(`step.action == "delete"`), "no delete of b", func(s *story, _ string) { s.push(without("b")) }},
		"self-heal": {forbid(`input.operation.type == "heal"`), "no update of a", func(s *story, _ string) {
			s.edit("ConfigMap/a", "data: {k: edited}")
		}},
		"manual sync": {forbid(`input.operation.user == "ada"`), "no create of c", func(s *story, _ string) {
			s.change(manual)
			s.push(app(configMap("c")))
			s.startSync()
		}},
		"hook": {forbid(`step.hook`), "no create of migrate", func(s *story, _ string) {
			s.push(app(configMap("c"), task("migrate").hook("PostSync")))
		}},
		"rollback": {forbid(`step.before.data.k == "second"`), "no update of a", func(s *story, first string) {
			s.change(manual)
			s.startSync("sync: {revision: " + first + "}")
		}},
		"cascade": {forbid(`input.operation.type == "delete"`), "no delete of a", func(s *story, _ string) { s.cascade() }},
		"delete hook": {forbid(`step.hook`), "no create of farewell", func(s *story, _ string) {
			s.ship(app(task("farewell").hook("PreDelete")))
			s.cascade()
		}},
		"a policy that does not compile": {"deny contains if {", "rules.rego:3", func(s *story, _ string) {
			s.has("Policy/_name_", "{.status.conditions[0].status}", "False")
			s.push(app(configMap("c")))
		}},
	}, func(s *story, c row) {
		s.add(project())
		first := s.deploy(app(configMap("a"), configMap("b")), ownProject, noRetry)
		s.ship(app(configMap("a", "data: {k: second}")))
		s.enact(c.rule)
		before := len(s.writes())
		c.attempt(s, first)
		s.says("policy _name_", c.want)
		s.settle()
		s.check(len(s.writes()) == before, "Moor wrote against a policy: %q", s.writes()[before:])

		// The same rule binds no other project.
		other := s.sibling("other")
		other.deploy(in("other", secret("free")), "source: {path: other}")
	})
}

func TestPlanDeniedSyncRunsWhenThePolicyRelents(t *testing.T) {
	s := begin(t)
	s.add(project())
	s.enact(forbid(`step.kind == "ConfigMap"`) + "\n" + `warn contains "mind the gap" if count(input.steps) > 0`)
	s.propose(app(configMap("a")), ownProject, noRetry)
	s.fails()
	s.edit("Policy/_name_", `spec: {modules: {rules.rego: "package moor\nwarn contains \"mind the step\" if count(input.steps) > 0"}}`)
	s.synced()
	s.reports("PolicyWarning", "policy _name_: mind the step")
}

func TestPlanPolicyKeepsAHookFromItsCleanup(t *testing.T) {
	s := begin(t)
	s.add(project())
	s.enact(forbid(`step.action == "delete"`))
	s.deploy(app(configMap("a"), task("migrate").hook("PostSync").mark("hook-delete-policy", "HookSucceeded")), ownProject)
	s.succeeds()
	s.reports("PolicyWarning", "not deleted", "no delete of migrate")
	s.has("Pod/migrate", "{.metadata.finalizers}", "")
}

func TestPlanPolicyKeepsConfigFromItsLatePrune(t *testing.T) {
	s := begin(t)
	s.add(project())
	s.enact(forbid(`input.operation.type == "prune"`))
	using := func(name string) object {
		return deployment("web").container("envFrom: [{configMapRef: {name: " + name + "}}]")
	}
	s.deploy(app(using("old"), configMap("old")), ownProject)
	s.health(argo.HealthStatusHealthy)
	sha := s.push(without("old").and(app(using("new").hanging(), configMap("new"))))
	s.gets(s.ref(), "{.status.operationState.phase} {.status.operationState.syncResult.revision}", "Succeeded "+sha)
	s.release("web")
	s.reports("PolicyWarning", "Not pruned", "no delete of old")
	s.exist("ConfigMap/old")

	s.edit("ConfigMap/old", "metadata: {annotations: {"+protect+": 'true'}}")
	s.reports("PolicyWarning", "Not pruned", "is protected")
	s.remove("Policy/_name_")
	s.settle()
	s.wroteTimes(0, "delete")

	s.edit("ConfigMap/old", "metadata: {annotations: {"+protect+": 'false'}}")
	s.goes("ConfigMap/old")
}

func TestPlanIsDeniedByABrokenFileThoughNothingChanges(t *testing.T) {
	s := begin(t)
	s.deploy(app(configMap("a")))
	d := s.desk()
	d.write(files{"app.yaml": s.application(), "broken.rego": "package moor\n\ndeny contains if {"})
	d.moor(exitDenied, "plan -f app.yaml --policy broken.rego", "broken.rego:3")
}

func TestPlanPolicySeesNoSecret(t *testing.T) {
	s := begin(t)
	s.add(project())
	s.enact(`deny contains sprintf("all of it: %v", [input.steps]) if count(input.steps) > 0`)
	s.propose(app(secret("s", "stringData: {password: marker-4f9a2c}")), ownProject, noRetry)
	s.says("all of it", "password")
	for _, form := range []string{"marker-4f9a2c", "bWFya2VyLTRmOWEyYw"} {
		s.check(!s.holdsAll(string(s.encode(s.app()))+s.events()+s.log(), []string{form}), "a policy has shown the secret %s", form)
	}
}

func TestPlanPoliciesAreNotTheTenants(t *testing.T) {
	s := begin(t)
	s.add(project())
	s.propose(app(policyOf(`deny contains "never" if input.app.metadata.name == "nobody"`)), ownProject, noRetry)
	s.says("may not change policies")
	s.absent("Policy/_name_")
	s.edit("AppProject/_name_", "metadata: {annotations: {moorcd.io/allow: policies}}")
	s.eventually("a sync succeeds", func() bool {
		s.startSync()
		return s.finished().Phase.Successful()
	})
	s.exist("Policy/_name_")
}

const reviewAll = `require_approval contains "production needs a review" if count(input.steps) > 0`

var digestOffered = regexp.MustCompile(`--digest ([0-9a-f]{64})`)

// heldPlan waits until a plan other than those given waits for approval, and returns its digest.
func (s *story) heldPlan(others ...string) (digest string) {
	s.Helper()
	s.until("a plan waits for approval", func(app *argo.Application) bool {
		found := digestOffered.FindStringSubmatch(messages(app))
		for _, other := range others {
			if found != nil && found[1] == other {
				return false
			}
		}
		if found != nil {
			digest = found[1]
		}
		return found != nil
	})
	return digest
}

func TestPlanApprovalIsForOnePlanOnce(t *testing.T) {
	s := beginAlone(t, "{}")
	s.add(project())
	fixed := func(value string) object {
		return configMap("fixed", "immutable: true", "data: {k: "+value+"}").options("Force=true").wave(1)
	}
	s.deploy(app(configMap("a"), configMap("old"), fixed("one")), ownProject)
	s.enact(reviewAll)
	before := len(s.writes())
	s.push(app(configMap("a", "data: {k: first}")))
	first := s.heldPlan()
	s.says("production needs a review")

	// The approval comes too late for the plan that it was for.
	sha := s.push(app(configMap("a", "data: {k: second}"), deployment("web").hanging(), fixed("two"), task("check").hook("PostSync")).and(without("old")))
	second := s.heldPlan(first)
	s.edit("ApplicationState/_name_", "spec: {approval: {by: ada, at: '2026-03-02T09:00:00Z', digest: '"+first+"'}}")
	s.stillRuns()
	s.check(len(s.writes()) == before, "Moor wrote without approval: %q", s.writes()[before:])

	s.moorApp("approve", "--digest", second)
	s.appears("Deployment/web")
	// An Event that is still queued would die with the process.
	s.announces("PlanApproved", second, "by admin at")
	s.restart()
	s.release("web")
	s.synced(sha)
	s.has("ConfigMap/fixed", value, "two")
	s.check(s.holdsAll(string(s.encode(s.succeeds().Operation.Info)), []string{second + " by admin at 20"}), "the operation does not record who approved")

	s.remove("ConfigMap/a")
	heal := s.heldPlan()
	s.moorApp("approve", "--digest", heal)
	s.appears("ConfigMap/a")
	s.synced()
	s.remove("ConfigMap/a")
	s.check(s.heldPlan() == heal, "the same plan has another digest")
	s.stillRuns()
	s.absent("ConfigMap/a")
}

func TestPlanApprovalHoldsACascade(t *testing.T) {
	s := begin(t)
	s.add(project())
	s.deploy(app(configMap("a"), configMap("b").wave(1)), ownProject)
	s.enact(reviewAll)
	s.cascade()
	digest := s.heldPlan()
	s.exist("ConfigMap/a", "ConfigMap/b")
	s.moorApp("approve", "--digest", digest)
	s.goes(s.ref(), "ConfigMap/a", "ConfigMap/b")
}

func TestPlanProtectionKeepsAnAppOfASet(t *testing.T) {
	s := begin(t)
	s.commit(environments("dev", "prod"))
	s.addSet(s.applicationSet(rows("dev", "prod"), "template: {metadata: {annotations: {"+protect+": 'true'}}}"))
	s.appears(appOf("prod"))
	s.changeSet(rows("dev"))
	s.setReports("ResourcesUpToDate=False", "_name_-prod", protect)
	s.has(appOf("prod"), "{.metadata.deletionTimestamp}", "")
}
