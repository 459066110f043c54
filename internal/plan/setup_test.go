package plan_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/moorcd/moor/api/argo"
	"github.com/moorcd/moor/internal/diff"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var groups = map[string]string{"Deployment": "apps", "Job": "batch", "CustomResourceDefinition": "apiextensions.k8s.io", "Widget": "a.example"}

// object makes a manifest of "Kind name" and annotations, such as sync-wave=1. A name that ends in - is a generateName.
func object(text string) *manifest.Object {
	words := strings.Fields(text)
	kind, name := words[0], words[1]
	body := map[string]any{"apiVersion": strings.TrimPrefix(groups[kind]+"/v1", "/"), "kind": kind}
	field := "name"
	if strings.HasSuffix(name, "-") {
		field = "generateName"
	}
	manifest.SetField(body, name, "metadata", field)
	switch kind {
	case "Namespace":
	case "CustomResourceDefinition":
		body["spec"] = map[string]any{"group": groups["Widget"], "names": map[string]any{"kind": "Widget"}}
	default:
		manifest.SetField(body, "shop", "metadata", "namespace")
	}
	for _, word := range words[2:] {
		mark, value, _ := strings.Cut(word, "=")
		if !strings.Contains(mark, "/") {
			mark = "argocd.argoproj.io/" + mark
		}
		manifest.SetField(body, value, "metadata", "annotations", mark)
	}
	return must(manifest.New(body, manifest.Origin{}))
}

func liveOf(o *manifest.Object) *manifest.Live {
	live := must(manifest.ParseLive(o.JSON, o.GVK(), manifest.Tracking{}))
	live.UID, live.ResourceVersion, live.Owner = "u", "7", "a"
	return live
}

func itemOf(o *manifest.Object) *plan.Item {
	return &plan.Item{Key: o.Key, Desired: o, Resource: manifest.Resource{GroupVersionKind: o.GVK(), Plural: strings.ToLower(o.Kind) + "s"}}
}

func missing(text string) *plan.Item { return itemOf(object(text)) }

func synced(text string) *plan.Item {
	item := missing(text)
	item.Live = liveOf(item.Desired)
	return item
}

func drifted(text string) *plan.Item {
	return with(synced(text), func(i *plan.Item) { i.Verdict.Changes = []diff.Change{{Path: "spec"}} })
}

func extra(text string) *plan.Item { return with(synced(text), func(i *plan.Item) { i.Desired = nil }) }

func with(item *plan.Item, change func(*plan.Item)) *plan.Item {
	change(item)
	return item
}

func hooks(attempt string, started int64, texts ...string) (items []*plan.Item) {
	for _, text := range texts {
		a := plan.Attempt{ID: attempt, Revision: "ABCDEF0123", Started: started, Phases: plan.SyncHooks}
		for _, instance := range must(a.Instances([]*manifest.Object{object(text)}, manifest.Tracking{}, manifest.Claim{App: "a"})) {
			items = append(items, with(itemOf(instance.Object), func(i *plan.Item) { i.Hook = instance.Phase }))
		}
	}
	return items
}

func printed(p *plan.Plan) (lines []string) {
	for _, s := range p.Steps {
		line := fmt.Sprint(s.Phase, " ", s.Wave, " ", s.Verb, " ", s.Kind, " ", s.Name)
		for _, request := range s.Requests {
			line += " " + request.Method
		}
		for _, need := range s.Needs {
			line += ", needs " + need.Kind
		}
		if s.Confirm {
			line += ", confirm"
		}
		if s.Problem != nil {
			line += ", problem"
		}
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

func sameLines(t *testing.T, got []string, want string) {
	t.Helper()
	var lines []string
	for line := range strings.Lines(strings.TrimSpace(want)) {
		lines = append(lines, strings.TrimSpace(line))
	}
	if d := cmp.Diff(lines, got); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}

// world is a cluster in which a Deployment, a Job or a deletion takes until the next tick.
// Objects whose name starts with "bad" end Degraded.
type world struct {
	git     []*plan.Item
	options plan.Options
	live    map[manifest.Key]*plan.Item
	log     []string
	// restart says whether the controller dies after a write, before it has stored the results.
	restart func() bool
}

func newWorld(options plan.Options, items ...*plan.Item) *world {
	w := &world{options: options, live: map[manifest.Key]*plan.Item{}, restart: func() bool { return false }}
	w.options.PruneWaves = plan.PruneWaves(items)
	for _, item := range items {
		if item.Desired != nil {
			w.git = append(w.git, item)
		}
		if item.Live != nil {
			w.live[item.Key] = new(*item)
		}
	}
	return w
}

func (w *world) items() (items []*plan.Item) {
	extras := maps.Clone(w.live)
	for _, wanted := range w.git {
		item := itemOf(wanted.Desired)
		if live := w.live[item.Key]; live != nil {
			item = new(*live)
		}
		item.Desired, item.Hook = wanted.Desired, wanted.Hook
		items = append(items, item)
		delete(extras, item.Key)
	}
	for _, live := range extras {
		items = append(items, with(new(*live), func(i *plan.Item) { i.Desired, i.Hook = nil, "" }))
	}
	return items
}

func (w *world) write(s *plan.Step) {
	w.log = append(w.log, strings.TrimSpace(fmt.Sprint(s.Verb, " ", s.Name, " ", s.Hook)))
	if s.Requests[len(s.Requests)-1].Method == http.MethodDelete {
		w.live[s.Key].Live.Deleting, w.live[s.Key].Live.Finalizers = true, nil
		return
	}
	item := itemOf(s.Desired)
	if item.Live = liveOf(s.Desired); s.Kind == "Deployment" || s.Kind == "Job" {
		item.Health.Code, item.BuiltInHealth = argo.HealthStatusProgressing, true
	}
	w.live[s.Key] = item
}

func (w *world) tick() {
	w.log = append(w.log, "wait")
	for key, item := range w.live {
		switch {
		case item.Live.Deleting:
			delete(w.live, key)
		case item.Health.Code != argo.HealthStatusProgressing:
		case strings.HasPrefix(key.Name, "bad"):
			item.Health.Code = argo.HealthStatusDegraded
		default:
			item.Health.Code = argo.HealthStatusHealthy
		}
	}
}

// sync drives an attempt to its end as the pipeline does, and returns what happened.
func (w *world) sync(t *testing.T) []string {
	t.Helper()
	results := plan.NewResults(nil)
	for range 500 {
		move := plan.Sync(w.items(), w.options).Next(results)
		if move.Ended {
			return append(w.log, map[plan.Outcome]string{plan.Succeeded: "succeeded", plan.Failed: "failed"}[move.Outcome])
		}
		if len(move.Run) == 0 {
			w.tick()
			continue
		}
		for _, s := range move.Wave {
			results.Begin(s)
		}
		stored := must(json.Marshal(results.List))
		died := slices.ContainsFunc(move.Run, func(s *plan.Step) bool {
			if w.write(s); s.Verb != plan.Recreate {
				results.Done(s)
			}
			return w.restart()
		})
		if died {
			var list argo.ResourceResults
			if err := json.Unmarshal(stored, &list); err != nil {
				t.Fatal(err)
			}
			results = plan.NewResults(list)
		}
	}
	t.Fatalf("the attempt does not end: %q", w.log[:min(len(w.log), 40)])
	return nil
}
