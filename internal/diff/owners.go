package diff

import (
	"slices"
	"strings"

	kjson "k8s.io/apimachinery/pkg/util/json"

	"github.com/moorcd/moor/internal/manifest"
)

// owners says who has set the fields at and below one place in a live object.
type owners struct {
	// all is every manager's fields, and so the object's shape.
	all fields
	// ours is what Git set at the last write.
	ours fields
	// hand is what people set, with kubectl or the like.
	hand fields
	// controllers is what other programs set.
	controllers fields
	// declared is what other programs keep by server-side apply. Moor never removes it.
	declared fields
}

func (o owners) at(step string) owners {
	return owners{o.all[step], o.ours[step], o.hand[step], o.controllers[step], o.declared[step]}
}

func (o owners) field(name string) owners { return o.at("f:" + name) }

// role is what an entry of metadata.managedFields is to Moor.
type role int

const (
	applier     role = iota // Moor's or Argo CD's server-side apply
	repairer                // Moor's repair patches
	predecessor             // client-side apply, whose fields Moor takes over
	updater                 // any other writer, and people who apply
	declarer                // another program that applies
	bystander               // a writer of a subresource
)

type entry struct {
	raw     map[string]any
	manager string
	role    role
	fields  fields
}

// handTools are prefixes of the manager names that people's own tools leave.
var handTools = []string{
	"kubectl", "oc", "k9s", "helm", "curl", "mozilla", "node-fetch", "dashboard", "headlamp", "rancher",
	"argocd-server", manifest.ActionManager, "python", "openapi-generator", "terraform", "unknown",
}

func byHand(manager string) bool {
	manager = strings.ToLower(manager)
	return manager == "" || slices.ContainsFunc(handTools, func(tool string) bool {
		rest, ok := strings.CutPrefix(manager, tool)
		return ok && (rest == "" || rest[0] == '-' || rest[0] == '.') && !strings.HasSuffix(rest, "controller")
	})
}

func readEntries(live map[string]any, predecessors []string) []entry {
	list, _ := manifest.Field(live, "metadata", "managedFields").([]any)
	entries := make([]entry, 0, len(list))
	for _, item := range list {
		raw, _ := item.(map[string]any)
		e := entry{raw: raw, role: updater, fields: parseFields(raw["fieldsV1"])}
		e.manager, _ = raw["manager"].(string)
		applies := raw["operation"] == "Apply"
		switch {
		case raw["subresource"] != nil:
			e.role = bystander
		case applies && e.manager == manifest.FieldManager:
			e.role = applier
		case applies && !byHand(e.manager) && !slices.Contains(formerDeployers, e.manager):
			e.role = declarer
		case e.manager == manifest.RepairManager:
			e.role = repairer
		case !applies && (slices.Contains(ownPredecessors, e.manager) || slices.Contains(predecessors, e.manager)):
			e.role = predecessor
		}
		entries = append(entries, e)
	}
	return entries
}

// formerDeployers are Flux's managers. An object that Moor has adopted is no longer theirs to keep.
var formerDeployers = []string{"kustomize-controller", "helm-controller"}

// ownPredecessors are the names under which Argo CD has applied client-side, and
// the one that the API server gives to fields older than field management.
var ownPredecessors = []string{manifest.FieldManager, "argocd-application-controller", "before-first-apply"}

func readOwners(live map[string]any, entries []entry) owners {
	var o owners
	var strangers, recorded fields
	for _, e := range entries {
		o.all = o.all.union(e.fields)
		switch e.role {
		case applier, repairer:
			o.ours = o.ours.union(e.fields)
			if texts := e.fields["f:stringData"]; len(texts) > 0 && live["kind"] == "Secret" && builtIn(live) {
				// The API server notes an apply as it was sent, and stores these keys under data with no owner.
				stored := fields{"f:data": texts}
				o.all, o.ours = o.all.union(stored), o.ours.union(stored)
			}
			continue
		case declarer:
			o.declared = o.declared.union(e.fields)
		case updater:
			strangers = strangers.union(e.fields)
		case predecessor, bystander:
		}
		if e.manager == "kubectl" && e.role == updater {
			// The API server writes what kubectl applies into the last-applied record, and leaves the record's owner.
			recorded = recorded.union(e.fields)
		}
		if byHand(e.manager) {
			o.hand = o.hand.union(e.fields)
		} else if e.role != predecessor && !slices.Contains(formerDeployers, e.manager) {
			o.controllers = o.controllers.union(e.fields)
		}
	}
	record, ok := manifest.Field(live, "metadata", "annotations", manifest.LastApplied).(string)
	if !ok || strangers["f:metadata"]["f:annotations"]["f:"+manifest.LastApplied] != nil {
		return o
	}
	var last map[string]any
	if kjson.Unmarshal([]byte(record), &last) == nil && last != nil && Normalize(last) == nil {
		manifest.SetField(last, record, "metadata", "annotations", manifest.LastApplied)
		o.ours = o.ours.union(named(withoutIdentity(last), o.all).without(recorded))
	}
	return o
}

// withoutIdentity returns a body without the fields that no manager owns.
func withoutIdentity(body map[string]any) map[string]any {
	body = shallow(body)
	metadata := shallow(body["metadata"])
	delete(body, "apiVersion")
	delete(body, "kind")
	delete(metadata, "name")
	delete(metadata, "namespace")
	body["metadata"] = metadata
	if len(metadata) == 0 {
		delete(body, "metadata")
	}
	return body
}

// shallow returns a copy of a map, or an empty map for anything else.
func shallow(value any) map[string]any {
	body, _ := value.(map[string]any)
	clone := make(map[string]any, len(body))
	for name, child := range body {
		clone[name] = child
	}
	return clone
}
