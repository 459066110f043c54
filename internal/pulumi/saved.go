package pulumi

import (
	"maps"
	"slices"
	"strings"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/moorcd/moor/internal/manifest"
)

// savedResource is what the plan that Pulumi saves says of one resource. Some changes are only there, and not in a preview's steps.
type savedResource struct {
	Steps []string `json:"steps"`
	Goal  struct {
		InputDiff  savedDiff `json:"inputDiff"`
		OutputDiff savedDiff `json:"outputDiff"`
	} `json:"goal"`
}

type savedDiff struct {
	Adds    map[string]any `json:"adds"`
	Updates map[string]any `json:"updates"`
	Deletes []string       `json:"deletes"`
}

type savedPlan struct {
	// Config has the stack's settings, and Resources are by URN.
	Config    map[string]any           `json:"config"`
	Resources map[string]savedResource `json:"resourcePlans"`
}

// saved is empty for a destroy, and for a preview that was refused.
func (c *Changes) saved() (plan savedPlan) {
	if kjson.Unmarshal(c.SavedPlan, &plan) != nil {
		return savedPlan{}
	}
	return plan
}

// addOutputs makes a change of the stack's outputs that of its root.
func (c *Changes) addOutputs(root *Step, before resource) {
	differ, outputs := c.saved().Resources[root.URN].Goal.OutputDiff, map[string]any{}
	if root.After == nil || len(differ.Adds)+len(differ.Updates)+len(differ.Deletes) == 0 {
		return
	}
	maps.Copy(outputs, before.Outputs)
	maps.Copy(outputs, differ.Adds)
	maps.Copy(outputs, differ.Updates)
	maps.DeleteFunc(outputs, func(name string, _ any) bool { return slices.Contains(differ.Deletes, name) })
	root.After.Inputs, root.Differ = shown(outputs), slices.Sorted(maps.Keys(differ.Updates))
	if root.Before != nil {
		root.Op, root.Before.Inputs, root.Note = OpUpdate, shown(before.Outputs), "these are the stack's outputs"
	}
}

// addProviders adds a step for each default provider whose settings change, with no values. A refresh and a destroy
// use the settings in the state, so a new token must get there even if no resource changes.
// Only what the stack's configuration sets counts: what a provider takes from its variables may differ between a preview and its update.
func (c *Changes) addProviders(printed map[string]Step) {
	saved := c.saved()
	for _, urn := range slices.Sorted(maps.Keys(saved.Resources)) {
		parts := strings.Split(urn, "::")
		if _, known := printed[urn]; known || len(parts) < 4 || !strings.HasPrefix(parts[2], providerPrefix) || !slices.Contains(saved.Resources[urn].Steps, "update") {
			continue
		}
		configured := func(inputs map[string]any) []string {
			return slices.DeleteFunc(slices.Sorted(maps.Keys(inputs)), func(name string) bool {
				return saved.Config[strings.TrimPrefix(parts[2], providerPrefix)+":"+name] == nil
			})
		}
		differ := saved.Resources[urn].Goal.InputDiff
		if added, updated := configured(differ.Adds), configured(differ.Updates); len(added)+len(updated) > 0 {
			c.Steps = append(c.Steps, Step{
				URN: urn, Type: parts[2], Op: OpUpdate, Note: "only Pulumi's record of its settings changes", Differ: updated,
				Before: &Resource{Inputs: masked(updated)}, After: &Resource{Inputs: masked(slices.Concat(added, updated))},
			})
		}
	}
}

func masked(names []string) map[string]any {
	inputs := map[string]any{}
	for _, name := range names {
		inputs[name] = manifest.Masked
	}
	return inputs
}
