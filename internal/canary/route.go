package canary

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

// In a rule that sends to a canary, each weight is multiplied by 100, and that of the real Service is then divided
// between it and the canary's. That can be undone from the route alone, so no record of its weights is kept or lost.

// standsFor, on a canary's Service, names the real one.
const standsFor = "moorcd.io/stands-for"

// standIns holds, by the name of each canary's Service in a namespace, that of the real one.
type standIns map[string]string

func standInsAmong(items []*plan.Item, namespace string) standIns {
	found := standIns{}
	for _, item := range items {
		if item.GroupKind() == serviceKind && item.Namespace == namespace && item.Temporary() {
			found[item.Name] = item.Live.Marks[standsFor]
		}
	}
	return found
}

// HideWeights replaces each live route that sends to a canary by what it is without that, so that the weights are no drift.
func HideWeights(items []*plan.Item, tracking manifest.Tracking) error {
	for _, item := range items {
		if item.GroupKind() != routeKind || item.Live == nil {
			continue
		}
		canaries := standInsAmong(items, item.Namespace)
		if len(canaries) == 0 {
			continue
		}
		body := item.Live.Body()
		if len(unweigh(manifest.Items(body, "spec", "rules"), item.Namespace, canaries)) == 0 {
			continue
		}
		// What was decoded from JSON encodes again.
		data, _ := json.Marshal(body)
		plain, err := manifest.ParseLive(data, item.Live.GVK(), tracking)
		if err != nil {
			return err
		}
		item.Live, item.Weighted = plain, item.Live
	}
	return nil
}

// serviceOf returns the Service of a namespace that a backend is, or "".
func serviceOf(backend any, namespace string) string {
	if manifest.TextAt(backend, "group") != "" || cmp.Or(manifest.TextAt(backend, "kind"), serviceKind.Kind) != serviceKind.Kind || cmp.Or(manifest.TextAt(backend, "namespace"), namespace) != namespace {
		return ""
	}
	return manifest.TextAt(backend, "name")
}

func weightOf(backend any) int64 { return number(backend, 1, "weight") }

func setWeight(backend any, weight int64) {
	if fields, ok := backend.(map[string]any); ok {
		fields["weight"] = weight
	}
}

func sendsTo(route map[string]any, service manifest.Key) bool {
	return slices.ContainsFunc(manifest.Items(route, "spec", "rules"), func(rule any) bool {
		return slices.ContainsFunc(manifest.Items(rule, "backendRefs"), func(backend any) bool {
			return serviceOf(backend, service.Namespace) == service.Name && weightOf(backend) > 0
		})
	})
}

// unweigh takes the canaries out of some rules, and returns the share that each had.
func unweigh(rules []any, namespace string, canaries standIns) map[string]int64 {
	shares := map[string]int64{}
	for _, rule := range rules {
		var kept []any
		backends := manifest.Items(rule, "backendRefs")
		for _, backend := range backends {
			name := serviceOf(backend, namespace)
			if canaries[name] == "" {
				kept = append(kept, backend)
				continue
			}
			shares[name] = 100
			if len(kept) > 0 && serviceOf(kept[len(kept)-1], namespace) == canaries[name] {
				stable := kept[len(kept)-1]
				setWeight(stable, weightOf(stable)+weightOf(backend))
				shares[name] = 100 * weightOf(backend) / max(weightOf(stable), 1)
			}
		}
		if fields, ok := rule.(map[string]any); ok && len(kept) < len(backends) {
			fields["backendRefs"] = kept
			// Weights that were edited by hand stay as they are, and are drift.
			if !slices.ContainsFunc(kept, func(backend any) bool { return weightOf(backend)%100 != 0 }) {
				for _, backend := range kept {
					setWeight(backend, weightOf(backend)/100)
				}
			}
		}
	}
	return shares
}

// weigh is the reverse of unweigh.
func weigh(rules []any, namespace string, canaries standIns, shares map[string]int64) {
	standIn := map[string]string{}
	for name, stable := range canaries {
		if shares[name] > 0 {
			standIn[stable] = name
		}
	}
	divided := func(backend any) bool { return standIn[serviceOf(backend, namespace)] != "" && weightOf(backend) > 0 }
	for _, rule := range rules {
		fields, _ := rule.(map[string]any)
		if !slices.ContainsFunc(manifest.Items(rule, "backendRefs"), divided) {
			continue
		}
		var backends []any
		for _, backend := range manifest.Items(rule, "backendRefs") {
			name, whole := standIn[serviceOf(backend, namespace)], weightOf(backend)
			if backends = append(backends, backend); !divided(backend) {
				setWeight(backend, whole*100)
				continue
			}
			canary, _ := runtime.DeepCopyJSONValue(backend).(map[string]any)
			canary["name"], canary["weight"] = name, whole*shares[name]
			setWeight(backend, whole*(100-shares[name]))
			backends = append(backends, canary)
		}
		fields["backendRefs"] = backends
	}
}

// route is a live HTTPRoute as one canary sees it.
type route struct {
	// item has the route as it is.
	item *plan.Item
	// own is the canary's Service.
	own      string
	canaries standIns
}

func routeOf(item *plan.Item, all []*plan.Item, service string) route {
	r := route{item: new(*item), own: suffixed(service, suffix), canaries: standInsAmong(all, item.Namespace)}
	r.item.Live, r.canaries[r.own] = cmp.Or(item.Weighted, item.Live), service
	return r
}

// share returns what the route's spec gives the canary, and whether it names it at all.
func (r route) share() (percent int64, named bool) {
	percent, named = unweigh(manifest.Items(r.item.Live.Body(), "spec", "rules"), r.item.Namespace, r.canaries)[r.own]
	return percent, named
}

// patch returns the merge patch that gives the canary a share, or nil if it has that.
func (r route) patch(share int32) map[string]any {
	before, rules := manifest.Items(r.item.Live.Body(), "spec", "rules"), manifest.Items(r.item.Live.Body(), "spec", "rules")
	shares := maps.Clone(unweigh(rules, r.item.Namespace, r.canaries))
	shares[r.own] = int64(share)
	if weigh(rules, r.item.Namespace, r.canaries, shares); reflect.DeepEqual(rules, before) {
		return nil
	}
	return map[string]any{"spec": map[string]any{"rules": rules}}
}

// unaccepted says which parent has not accepted the route as it is now, or "". Unless all of it must be
// in order, a fault in one rule counts only if the gateway has fallen back to an earlier version for it.
func (r route) unaccepted(whole bool) string {
	body := r.item.Live.Body()
	identity := func(ref any) string {
		return fmt.Sprint(cmp.Or(manifest.TextAt(ref, "kind"), "Gateway"), "/", cmp.Or(manifest.TextAt(ref, "namespace"), r.item.Namespace), "/",
			manifest.TextAt(ref, "name"), "/", manifest.TextAt(ref, "sectionName"), "/", manifest.Field(ref, "port"))
	}
	parents := manifest.Items(body, "spec", "parentRefs")
	for _, parent := range parents {
		accepted, objection := false, ""
		for _, entry := range manifest.Items(body, "status", "parents") {
			for _, c := range manifest.Items(entry, "conditions") {
				switch kind := manifest.TextAt(c, "type"); {
				case identity(manifest.Field(entry, "parentRef")) != identity(parent), number(c, 0, "observedGeneration") < number(body, 0, "metadata", "generation"):
				case kind == "Accepted" && manifest.TextAt(c, "status") == "True":
					accepted = true
				case (kind == "Accepted" || kind == "ResolvedRefs" && whole) && manifest.TextAt(c, "status") == "False",
					kind == "PartiallyInvalid" && manifest.TextAt(c, "status") == "True" && (whole || !strings.HasPrefix(manifest.TextAt(c, "message"), "Dropped Rule")):
					objection = fmt.Sprintf(" (%s is %s: %s)", kind, manifest.TextAt(c, "status"), cmp.Or(manifest.TextAt(c, "message"), manifest.TextAt(c, "reason")))
				}
			}
		}
		if !accepted || objection != "" {
			return fmt.Sprintf("waiting for %s %s to accept %s%s", cmp.Or(manifest.TextAt(parent, "kind"), "Gateway"), manifest.TextAt(parent, "name"), r.item.Key, objection)
		}
	}
	if len(parents) == 0 {
		return "waiting for " + r.item.String() + " to have a parent"
	}
	return ""
}
