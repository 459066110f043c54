package diff

import (
	"reflect"
	"slices"
)

// yielder decides where Git's value gives way to the live one: in ignored
// fields, and in those that a controller has filled in.
type yielder struct {
	// respect keeps ignored values even where Git sets them.
	respect bool
	// changed says that Git's value may be new, so a controller's elaboration of the old one must go.
	changed bool
	// builtIn says that the object is of one of Kubernetes' own kinds.
	builtIn bool
	// copied is set once a live value was taken, which a write must then not outlive.
	copied bool
}

// yield returns what to apply in place of want. Both trees may hold hidden values; the result holds none.
func (y *yielder) yield(name string, want, have any, at owners, inAtomic bool) any {
	ignored := isHidden(want) || isHidden(have)
	if ignored && y.respect || y.filledIn(name, want, have, at) {
		y.copied = true
		return reveal(have)
	}
	switch w := want.(type) {
	case map[string]any:
		if h, ok := have.(map[string]any); ok {
			return y.yieldMap(w, h, at, inAtomic || at.all.leaf())
		}
	case []any:
		if h, ok := have.([]any); ok {
			return y.yieldList(w, h, at)
		}
	}
	return reveal(want)
}

func (y *yielder) yieldMap(want, have map[string]any, at owners, inAtomic bool) map[string]any {
	out := make(map[string]any, len(want))
	for name, w := range want {
		h, live := have[name]
		switch {
		case live:
			out[name] = y.yield(name, w, h, at.field(name), inAtomic)
		case !y.respect || !isHidden(w):
			out[name] = reveal(w)
		}
	}
	if hash, ok := have[rolloutHash]; ok && want[rolloutHash] == nil && at.all.leaf() && at.hand == nil {
		out[rolloutHash], y.copied = reveal(hash), true
	}
	for name, h := range have {
		if _, wanted := want[name]; wanted || at.field(name).ours == nil && (!inAtomic || !y.respect) {
			continue
		}
		if isHidden(h) {
			out[name], y.copied = reveal(h), true
		} else if child, ok := h.(map[string]any); ok && openMaps[name] {
			if kept := y.yieldMap(nil, child, at.field(name), inAtomic); len(kept) > 0 {
				out[name] = kept
			}
		}
	}
	return out
}

func (y *yielder) yieldList(want, have []any, at owners) []any {
	out := make([]any, 0, len(want))
	shape := at.all.listShape()
	if _, positions, unique := shape.index(have); !shape.atomic() && unique {
		for _, w := range want {
			step := shape.itemStep(w)
			if i, live := positions[step]; live {
				out = append(out, y.yield("", w, have[i], at.at(step), false))
			} else if !y.respect || !isHidden(w) {
				out = append(out, reveal(w))
			}
		}
		return out
	}
	if y.respect && (holdsHidden(have) || slices.ContainsFunc(want, isHidden)) && !inPlace(want, have) {
		return y.yieldUnkeyed(want, have)
	}
	if len(want) == len(have) {
		for i, w := range want {
			out = append(out, y.yield("", w, have[i], owners{}, true))
		}
		return out
	}
	return reveal(want).([]any)
}

// filledIn reports whether a controller, and no person, has replaced Git's
// placeholder, or has sorted or completed a value that it can only write whole.
func (y *yielder) filledIn(name string, want, have any, at owners) bool {
	if at.controllers == nil || at.hand != nil || at.declared != nil && at.ours != nil {
		return false
	}
	want, have = reveal(want), reveal(have)
	switch want.(type) {
	case nil, string:
		return (want == nil || want == "") && have != want && (at.ours == nil || !y.changed)
	case map[string]any, []any:
		// In Kubernetes' own kinds an empty list mostly means something: no rules, no ingress.
		list, isList := want.([]any)
		placeholder := isList && len(list) == 0 && (!y.builtIn || name == "imagePullSecrets")
		return at.all.leaf() && !y.changed && !reflect.DeepEqual(want, have) && (placeholder || elaborates(name, have, want))
	}
	return false
}

// elaborates reports whether have says all that want says, with no item added to any list.
func elaborates(name string, have, want any) bool {
	switch w := want.(type) {
	case map[string]any:
		h, ok := have.(map[string]any)
		if !ok || selectors[name] && len(h) != len(w) {
			return false
		}
		for field, child := range w {
			if !elaborates(field, h[field], child) {
				return false
			}
		}
		return true
	case []any:
		h, ok := have.([]any)
		if !ok || len(h) != len(w) {
			return len(w) == 0 && have == nil
		}
		rest := slices.Clone(h)
		for _, item := range w {
			i := slices.IndexFunc(rest, func(candidate any) bool { return elaborates("", candidate, item) })
			if i < 0 || i > 0 && ordered[name] {
				return false
			}
			rest = slices.Delete(rest, i, i+1)
		}
		return true
	}
	return want == nil || sameScalar(have, want) || have == nil && zero(want)
}

// rolloutHash is the key that Argo Rollouts adds to a Service's selector. Without it, traffic goes to the canary too.
const rolloutHash = "rollouts-pod-template-hash"

var (
	// selectors are maps whose meaning changes with each key that is added.
	selectors = map[string]bool{"selector": true, "matchLabels": true, "podSelector": true, "namespaceSelector": true, "nodeSelector": true}
	// ordered are lists whose meaning changes with their order.
	ordered = map[string]bool{"args": true, "command": true, "initContainers": true, "rules": true, "http": true, "routes": true, "steps": true}
)
