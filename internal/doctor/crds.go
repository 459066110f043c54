package doctor

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/yaml"

	"github.com/moorcd/moor/deploy"
	"github.com/moorcd/moor/internal/install/crd"
	"github.com/moorcd/moor/internal/words"
)

// fieldsShown is how many missing fields are named.
const fieldsShown = 5

// optionalCRDs says what does not work without each kind that Moor can run without.
var optionalCRDs = map[string]string{
	"agents":            "agents",
	"applicationsets":   "ApplicationSets",
	"applicationstates": "pauses, pins, approvals and canaries",
	"canaries":          "the checks of a Canary's fields by kubectl",
	"policies":          "policies",
	"stacks":            "Stacks",
}

func (e *Exam) crdTasks() (tasks []task) {
	// The pattern is valid.
	files, _ := fs.Glob(deploy.CRDs, "crds/*.yaml")
	for _, file := range files {
		group, plural, _ := strings.Cut(strings.TrimSuffix(path.Base(file), ".yaml"), "_")
		tasks = append(tasks, newTask("crd", plural+"."+group, func(ctx context.Context, c Check) []Check { return []Check{e.crd(ctx, c, file)} }))
	}
	return tasks
}

func (e *Exam) crd(ctx context.Context, c Check, file string) Check {
	var want apiextensions.CustomResourceDefinition
	text, err := deploy.CRDs.ReadFile(file)
	if err == nil {
		err = yaml.Unmarshal(text, &want)
	}
	if err != nil {
		return e.unread(c, err, Failed)
	}
	install := shell(append([]string{"moor", "install", "--crds-only", "--yes"}, e.sameCluster()...)...)
	have, err := read[apiextensions.CustomResourceDefinition](ctx, e.at("/apis/apiextensions.k8s.io/v1/customresourcedefinitions", want.Name))
	missing := apierrors.IsNotFound(err)
	if apierrors.IsForbidden(err) {
		// Moor's own account need not read CRDs. Whether the kind is served, its list tells.
		request := e.at("/apis", want.Spec.Group, want.Spec.Versions[0].Name, "namespaces", e.options.Namespace, want.Spec.Names.Plural)
		missing = apierrors.IsNotFound(request.Param("limit", "1").Do(ctx).Error())
	}
	switch feature := optionalCRDs[want.Spec.Names.Plural]; {
	case missing && feature != "":
		return c.with(Warning, "it is not installed, so "+feature+" do not work", remedy{"Install Moor's CRDs:", install})
	case missing:
		return c.with(Failed, "it is not installed, and Moor does not start without it", remedy{"Install Moor's CRDs:", install})
	case err != nil:
		return e.unread(c, err, Skipped)
	case have.DeletionTimestamp != nil:
		return c.with(Failed, "it is being deleted, and all its objects with it", remedy{
			"Save the objects that are left. Once it has gone, install it again:", install,
		})
	}
	if why := unestablished(&have); why != "" {
		return c.with(Failed, "it is not established: "+why, remedy{
			"If another CRD of the group has one of its names, rename or remove that one. This lists them:",
			e.kubectlIn("", "api-resources", "--api-group="+want.Spec.Group),
		})
	}
	if lack := lacks(&have, &want); lack != "" {
		return c.with(Failed, lack, remedy{
			"If it is that of an Argo CD which still runs, upgrade that. Otherwise replace the CRDs with Moor's. Their objects stay:",
			"moor install --crds-only --print | " + e.kubectlIn("", "apply", "--server-side", "--force-conflicts", "-f", "-"),
		})
	}
	return c.passes("")
}

func unestablished(definition *apiextensions.CustomResourceDefinition) string {
	why := "the API server has not taken it up"
	for _, condition := range definition.Status.Conditions {
		if condition.Type == apiextensions.Established && condition.Status == apiextensions.ConditionTrue {
			return ""
		} else if condition.Type == apiextensions.NamesAccepted && condition.Status == apiextensions.ConditionFalse {
			why = condition.Message
		}
	}
	return why
}

// lacks says what an installed CRD has less than Moor's, or "".
func lacks(have, want *apiextensions.CustomResourceDefinition) string {
	for _, version := range want.Spec.Versions {
		i := slices.IndexFunc(have.Spec.Versions, func(v apiextensions.CustomResourceDefinitionVersion) bool { return v.Name == version.Name && v.Served })
		if i < 0 {
			return "it does not serve the version " + version.Name
		}
		served := have.Spec.Versions[i]
		if crd.HasStatus(&version) && !crd.HasStatus(&served) {
			return "it lacks the subresource status, so Moor cannot store a status"
		}
		if served.Schema == nil {
			continue
		}
		if fields := crd.MissingFields(served.Schema.OpenAPIV3Schema, version.Schema.OpenAPIV3Schema); len(fields) > 0 {
			return "the API server drops what is written to fields that it lacks: " + words.Some(fields, fieldsShown)
		}
	}
	return ""
}
