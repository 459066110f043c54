package e2e

import (
	"strings"
	"testing"
)

// customActions is the data of an argocd-cm, indented to stand below its key.
var customActions = strings.ReplaceAll(`
resource.customizations.actions.ConfigMap: |
  definitions:
    - name: unprotect
      action.lua: |
        obj.metadata.annotations["moorcd.io/protect"] = nil
        return obj
    - name: copy
      action.lua: |
        local metadata = {name = "copy", namespace = actionParams.to}
        return {{operation = "create", resource = {apiVersion = "v1", kind = "ConfigMap", metadata = metadata, data = obj.data}}}`, "\n", "\n  ")

func TestPlanActionsPassTheGate(t *testing.T) {
	s := beginAlone(t, customActions)
	s.add(project("spec: {destinations: [{server: '*', namespace: _name_}]}"))
	s.deploy(app(deployment("web"), configMap("data").protected()), ownProject, noSelfHeal)
	refused := func(words []string, args ...string) {
		s.Helper()
		state := func() string {
			return s.get("Deployment/web", "{.metadata.generation}") + s.get("ConfigMap/data", "{.metadata.resourceVersion}")
		}
		before := state()
		out, err := s.tryMoorApp("actions run", args...)
		s.check(err != nil && s.holdsAll(out, words), "%q: got %v: %s", args, err, out)
		s.check(state() == before, "%q was refused, and wrote", args)
	}

	s.check(s.holdsAll(s.moorApp("actions list"), []string{"web", "restart"}), "the Deployment offers no restart")
	s.moorApp("actions run", "restart", "--kind", "deployment")
	s.check(strings.Contains(s.get("Deployment/web", "{.spec.template.metadata.annotations}"), "restartedAt"), "the Deployment was not restarted")
	s.rests()
	s.moorApp("actions run", "copy", "--kind", "ConfigMap")
	s.exist("ConfigMap/copy")

	bound := "not permitted in project"
	if *profile == namespaced {
		bound = "outside the namespaces"
	}
	refused([]string{bound}, "copy", "--kind", "ConfigMap", "--param", "to=default")
	s.absent("ConfigMap/default/copy")
	refused([]string{"is protected"}, "unprotect", "--kind", "ConfigMap")
	refused([]string{"no such object"}, "unprotect", "--kind", "ConfigMap", "--resource-name", "copy")
	s.enact(forbid(`input.operation.action == "scale"; step.after.spec.replicas == 0`))
	refused([]string{"policy _name_", "no update of web"}, "scale", "--kind", "Deployment", "--param", "replicas=0")
	s.moorApp("actions run", "scale", "--kind", "Deployment", "--param", "replicas=2")
	s.has("Deployment/web", replicas, "2")
	s.moorApp("pause", "--reason", "an incident")
	refused([]string{"paused"}, "restart", "--kind", "Deployment")
}
