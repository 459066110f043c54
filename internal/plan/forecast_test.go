package plan_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

func forecast(p *plan.Plan) (lines []string) {
	calls := p.Forecast()
	for _, s := range p.Steps {
		for _, call := range calls[s] {
			var body map[string]any
			_ = json.Unmarshal(call.Body, &body)
			path, _, _ := strings.Cut(call.Path, "?")
			what := ""
			switch {
			case call.Deletes():
				what = fmt.Sprint(body["propagationPolicy"], " ", manifest.Field(body, "preconditions", "uid"))
			case body["kind"] == nil:
				what = "metadata"
			}
			lines = append(lines, strings.Join(strings.Fields(fmt.Sprint(call.When, " ", call.Method, " ", path[strings.LastIndex(path, "v1/")+3:], " ", what)), " "))
		}
	}
	return lines
}

func TestForecast(t *testing.T) {
	crd := missing("CustomResourceDefinition widgets.a.example")
	editDesired(crd, "widgets", "spec", "names", "plural")
	leftover := func(all []*plan.Item) []*plan.Item {
		all[0].Live = liveOf(hooks("0", 0, "Job a hook=PreSync")[0].Desired)
		return all
	}
	for name, test := range map[string]struct {
		items []*plan.Item
		want  string
	}{
		"a recreation": {[]*plan.Item{drifted("Secret a sync-options=Replace=true,Force=true")}, `
			DELETE namespaces/shop/secrets/a Background u
			PATCH namespaces/shop/secrets/a`},
		"a kind that the plan defines": {[]*plan.Item{crd, with(missing("Widget a"), unserved)}, `
			PATCH customresourcedefinitions/widgets.a.example
			PATCH namespaces/shop/widgets/a`},
		"a deletion after the rollout": {[]*plan.Item{with(extra("Secret a"), inUse)}, `
			PATCH namespaces/shop/secrets/a metadata
			rollout DELETE namespaces/shop/secrets/a Background u`},
		"a hook whose last run is still held": {leftover(hooks("1", 1, "Job a hook=PreSync")), `
			PATCH namespaces/shop/jobs/a metadata
			DELETE namespaces/shop/jobs/a Background u
			PATCH namespaces/shop/jobs/a
			end PATCH namespaces/shop/jobs/a metadata`},
		"delete policies": {hooks("1", 1,
			"ConfigMap a hook=PreSync hook-delete-policy=HookSucceeded", "ConfigMap b hook=PreSync hook-delete-policy=HookFailed",
			"Job c hook=PreSync hook-delete-policy=HookSucceeded,HookFailed", "Namespace d hook=PostSync hook-delete-policy=HookSucceeded"), `
			PATCH namespaces/shop/configmaps/a
			success DELETE namespaces/shop/configmaps/a Background (known after apply)
			PATCH namespaces/shop/configmaps/b
			failure DELETE namespaces/shop/configmaps/b Background (known after apply)
			PATCH namespaces/shop/jobs/c
			end PATCH namespaces/shop/jobs/c metadata
			end DELETE namespaces/shop/jobs/c Background (known after apply)
			PATCH namespaces/d`},
		"one name in two phases": {hooks("1", 1, "Job a hook=PreSync,PostSync"), `
			PATCH namespaces/shop/jobs/a
			PATCH namespaces/shop/jobs/a metadata
			DELETE namespaces/shop/jobs/a Foreground (known after apply)
			PATCH namespaces/shop/jobs/a
			end PATCH namespaces/shop/jobs/a metadata`},
		"a hook for failures": {hooks("1", 1, "Job a hook=SyncFail hook-delete-policy=HookSucceeded"), `
			failure PATCH namespaces/shop/jobs/a
			failure PATCH namespaces/shop/jobs/a metadata`},
	} {
		t.Run(name, func(t *testing.T) { sameLines(t, forecast(planOf(test.items)), test.want) })
	}
}
