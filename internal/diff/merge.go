package diff

import (
	"reflect"
	"slices"
)

// openMaps hold keys from many writers. When Git drops one, only Git's keys go.
var openMaps = map[string]bool{
	"metadata": true, "labels": true, "annotations": true, "data": true, "binaryData": true, "spec": true,
}

// merger predicts locally what applying a manifest makes of a live object.
type merger struct {
	// builtIn turns on what is known about Kubernetes' own kinds.
	builtIn bool
	// wide clears whatever a person set beside a field that differs.
	wide bool
	// applied says that Moor has written the object before.
	applied bool
	// trusted says that Git has not changed since it was applied, so whatever is missing was taken away.
	trusted bool
	// displaced is set when something had to go that server-side apply would leave.
	displaced bool
}

// merge returns the merged value, and the fields that go because Git dropped them.
func (m *merger) merge(name string, want, have any, at owners) (any, fields) {
	switch w := want.(type) {
	case map[string]any:
		if h, ok := have.(map[string]any); ok && !at.all.leaf() {
			return m.mergeMap(name, w, h, at)
		}
	case []any:
		if h, ok := have.([]any); ok {
			return m.mergeList(name, w, h, at)
		}
	}
	return want, nil
}

func (m *merger) mergeMap(parent string, want, have map[string]any, at owners) (map[string]any, fields) {
	out := shallow(have)
	var going fields
	for name, w := range want {
		h, live := have[name]
		if child := at.field(name); !live && zero(w) && child.ours != nil && child.all != nil {
			// It was applied before, and the API server stores no such empty value. Had
			// someone removed it, no manager would own it, whatever the last-applied record says.
			continue
		}
		var gone fields
		out[name], gone = m.merge(name, w, h, at.field(name))
		going = going.with("f:"+name, gone)
	}
	for name, h := range have {
		if _, wanted := want[name]; wanted {
			continue
		}
		child := at.field(name)
		switch {
		case child.ours != nil:
			rest, gone := m.drop(name, h, child)
			going = going.with("f:"+name, gone)
			if out[name] = rest; rest == nil {
				delete(out, name)
			}
		case m.excluded(parent, name, want, have, child):
			delete(out, name)
			m.displaced = true
		}
	}
	if m.builtIn {
		m.mergeAccount(out, want, have, at)
	} else if want != nil && len(out) == 0 && going != nil {
		// Server-side apply leaves null where it removes a map's last key.
		m.displaced = true
	}
	return out, going
}

// mergeAccount keeps a pod's serviceAccountName and its deprecated twin from
// bringing each other back: the API server fills in either from the other.
func (m *merger) mergeAccount(out, want, have map[string]any, at owners) {
	const field, twin = "serviceAccountName", "serviceAccount"
	if have[field] == nil || have[twin] == nil || !zero(want[field]) || want[twin] == have[twin] ||
		want[field] == nil && want[twin] == nil && at.field(field).ours == nil && at.field(twin).ours == nil {
		return
	}
	delete(out, field)
	if zero(want[twin]) {
		delete(out, twin)
	}
	m.displaced = true
}

// drop returns what is left of a value that Git no longer sets, or nil.
func (m *merger) drop(name string, have any, at owners) (any, fields) {
	switch h := have.(type) {
	case map[string]any:
		if !at.all.leaf() && (openMaps[name] || at.declared != nil) {
			rest, gone := m.mergeMap(name, nil, h, at)
			if len(rest) > 0 || len(h) == 0 {
				return rest, gone
			}
			return nil, gone
		}
	case []any:
		if !at.all.listShape().atomic() {
			rest, gone := m.mergeList(name, nil, h, at)
			if len(rest) > 0 {
				return rest, gone
			}
			return nil, gone
		}
	}
	if at.declared != nil {
		return have, nil
	}
	return nil, fields{}
}

// alternatives are groups of fields of which an object may hold only one.
var alternatives = [][]string{
	{"value", "valueFrom"},
	{"exec", "httpGet", "tcpSocket", "grpc", "sleep"},
	{"configMapKeyRef", "secretKeyRef", "fieldRef", "resourceFieldRef", "fileKeyRef"},
	{"minAvailable", "maxUnavailable"},
	{"service", "resource"},
}

// excluded reports whether a live field that Git does not set cannot stand beside what Git sets.
func (m *merger) excluded(parent, name string, want, have map[string]any, at owners) bool {
	if openMaps[parent] && parent != "spec" || parent == "" || name == "replicas" {
		return false
	}
	for field, w := range want {
		h, live := have[field]
		differs := !live || !isContainer(w) && !sameScalar(w, h)
		switch {
		case !differs:
		case m.wide && at.hand != nil:
			return true
		case field == "type" && (name == "rollingUpdate" || name == "localhostProfile"):
			return true
		case live || !m.builtIn:
		case parent == "volumes", slices.ContainsFunc(alternatives, func(group []string) bool {
			return slices.Contains(group, field) && slices.Contains(group, name)
		}):
			return true
		}
	}
	return false
}

func (m *merger) mergeList(name string, want, have []any, at owners) ([]any, fields) {
	shape := at.all.listShape()
	if shape.atomic() {
		return want, nil
	}
	wantSteps, wanted, wantUnique := shape.index(want)
	haveSteps, live, haveUnique := shape.index(have)
	var going fields
	merged := slices.Clone(want)
	// A slot is a live item that stays, or (if nil) the place of the next of Git's items.
	slots := make([]any, 0, len(have))
	replaced := m.replacements(name, listPair{shape, want, have, wantSteps, haveSteps, wanted, live}, at)
	for i, step := range haveSteps {
		j, ok := wanted[step]
		switch {
		case ok && wantUnique && haveUnique:
			var gone fields
			merged[j], gone = m.merge(name, want[j], have[i], at.at(step))
			going = going.with(step, gone)
			slots = append(slots, nil)
		case ok:
			slots = append(slots, nil)
		case at.ours[step] != nil && at.declared[step] == nil:
			going = going.with(step, fields{})
		case replaced[i]:
			m.displaced = true
			slots = append(slots, nil)
		default:
			slots = append(slots, have[i])
		}
	}
	out := make([]any, 0, len(slots)+len(merged))
	for _, slot := range slots {
		if slot != nil {
			out = append(out, slot)
		} else if len(merged) > 0 {
			out, merged = append(out, merged[0]), merged[1:]
		}
	}
	return append(out, merged...), going
}

type listPair struct {
	shape                listShape
	want, have           []any
	wantSteps, haveSteps []string
	wanted, live         map[string]int
}

// replacements finds the live items that are Git's own with an edited key, such
// as a port changed from 80 to 83. Server-side apply would keep both.
func (m *merger) replacements(name string, l listPair, at owners) map[int]bool {
	if name == "finalizers" {
		return nil
	}
	found := map[int]bool{}
	for i, step := range l.wantSteps {
		if _, ok := l.live[step]; ok {
			continue
		}
		want, _ := l.want[i].(map[string]any)
		from, to := l.gap(i)
		// The item was there before if Git has not changed or named it then too. A pod always had a container.
		lost := m.trusted || at.ours[step] != nil || name == "containers" && m.applied && from < 0 && to == len(l.have) && len(at.ours) == 0
		for j, other := range l.haveSteps {
			if _, ok := l.wanted[other]; ok || found[j] || at.ours[other] != nil {
				continue
			}
			have, _ := l.have[j].(map[string]any)
			// Two ports cannot share a name, but two mounts can name one volume.
			sameName := name == "ports" && want["name"] != nil && want["name"] == have["name"]
			inPlace := from < j && j < to && at.all[other] != nil && at.declared[other] == nil
			byHand := at.hand[other] != nil
			if sameName || inPlace && (byHand && (lost || m.wide) || lost && resembles(want, have, l.shape.keys)) {
				found[j] = true
				break
			}
		}
	}
	return found
}

// gap returns the live positions of the nearest neighbours of Git's i-th item.
func (l listPair) gap(i int) (from, to int) {
	from, to = -1, len(l.have)
	for _, step := range l.wantSteps[:i] {
		if j, ok := l.live[step]; ok {
			from = j
		}
	}
	for _, step := range slices.Backward(l.wantSteps[i+1:]) {
		if j, ok := l.live[step]; ok {
			to = j
		}
	}
	return from, to
}

// resembles reports whether two items agree in something besides their keys.
func resembles(want, have map[string]any, keys []string) bool {
	for name, value := range want {
		if !slices.Contains(keys, name) && !zero(value) && elaborates(name, have[name], value) {
			return true
		}
	}
	return false
}

func isContainer(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return true
	}
	return false
}

// zero reports whether a value is one that an API server may leave out.
func zero(value any) bool {
	switch v := value.(type) {
	case map[string]any:
		return len(v) == 0
	case []any:
		return len(v) == 0
	}
	return value == nil || reflect.ValueOf(value).IsZero()
}

func sameScalar(a, b any) bool {
	if isContainer(a) || isContainer(b) {
		return false
	}
	if n, ok := a.(int64); ok {
		if f, ok := b.(float64); ok {
			return float64(n) == f
		}
	}
	if _, ok := a.(float64); ok {
		if _, ok := b.(int64); ok {
			return sameScalar(b, a)
		}
	}
	return a == b
}
