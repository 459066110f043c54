package canary

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/moorcd/moor/internal/manifest"
)

const (
	// Label is on all of a canary's objects and pods. Its value is the name of the temporary Deployment.
	Label = "moorcd.io/canary"
	// servingLabel is on the pods that are behind the real Service.
	servingLabel = "moorcd.io/canary-serving"

	suffix = "-canary"
	// maxName is the longest value of a label, and name of a Service or Job.
	maxName = 63
)

// suffixed returns a name with an ending. One that gets too long is cut, and kept apart from others by a hash.
func suffixed(name, ending string) string {
	if len(name)+len(ending) > maxName {
		name = strings.TrimRight(name[:maxName-len(ending)-7], "-._") + "-" + digest(name)[:6]
	}
	return name + ending
}

func stringMap(value any, path ...string) map[string]string {
	found, _ := manifest.Field(value, path...).(map[string]any)
	all := make(map[string]string, len(found))
	for name := range found {
		all[name] = manifest.TextAt(found, name)
	}
	return all
}

func anyMap(texts map[string]string) map[string]any {
	all := make(map[string]any, len(texts))
	for name, value := range texts {
		all[name] = value
	}
	return all
}

func podLabels(deployment map[string]any) map[string]string {
	return stringMap(deployment, "spec", "template", "metadata", "labels")
}

func serviceSelector(service map[string]any) map[string]string {
	return stringMap(service, "spec", "selector")
}

// selects is a Service's rule: with no selector it selects nothing.
func selects(selector, pod map[string]string) bool {
	return len(selector) > 0 && labels.SelectorFromSet(selector).Matches(labels.Set(pod))
}

// governs reports whether a NetworkPolicy applies to a pod.
func governs(policy map[string]any, pod map[string]string) bool {
	var written metav1.LabelSelector
	raw, _ := manifest.Field(policy, "spec", "podSelector").(map[string]any)
	if runtime.DefaultUnstructuredConverter.FromUnstructured(raw, &written) != nil {
		return false
	}
	selector, err := metav1.LabelSelectorAsSelector(&written)
	return err == nil && selector.Matches(labels.Set(pod))
}

// isolating returns a few labels of a pod, one from each selector that selects it. Other things go by its labels too, so the rest stay.
func isolating(pod map[string]string, selectors []map[string]string) (names []string) {
	for {
		uses := map[string]int{}
		for _, selector := range selectors {
			if selects(selector, isolated(pod, names)) {
				for name := range selector {
					uses[name]++
				}
			}
		}
		// A selector that names the changed value of a label does not select the real pods.
		maps.DeleteFunc(uses, func(name string, _ int) bool { return slices.Contains(names, name) })
		if len(uses) == 0 {
			return names
		}
		names = append(names, slices.MinFunc(slices.Collect(maps.Keys(uses)), func(a, b string) int { return cmp.Or(uses[b]-uses[a], cmp.Compare(a, b)) }))
	}
}

// isolated returns a pod's labels with other values for some.
func isolated(pod map[string]string, names []string) map[string]string {
	changed := maps.Clone(pod)
	for _, name := range names {
		if value, has := pod[name]; has {
			changed[name] = strings.TrimPrefix(suffixed(value, suffix), "-")
		}
	}
	return changed
}
