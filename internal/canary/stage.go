package canary

import (
	"cmp"
	"fmt"
	"maps"

	"k8s.io/apimachinery/pkg/runtime"

	"github.com/moorcd/moor/api/moor"
	"github.com/moorcd/moor/internal/manifest"
	"github.com/moorcd/moor/internal/plan"
)

// editionMark, on a temporary object, identifies what it was made from. It is written again only when that changes,
// so that a chart's made-up values restart no pod.
const editionMark = "moorcd.io/edition"

// Piece is a temporary object that a run needs.
type Piece struct {
	manifest.Key
	// Source is the item that it is made of, or nil. Step is what the sync would do to that, or nil.
	Source *plan.Item
	Step   *plan.Step
	// SecretPaths are as in manifest.Object.
	SecretPaths []string

	edition string
	run     *moor.CanaryRun
	build   func(source map[string]any) map[string]any
}

// Body returns the object. source is Source as the sync would leave it, and is consumed.
func (p Piece) Body(source map[string]any) map[string]any {
	body := p.build(source)
	body["apiVersion"], body["kind"] = p.GroupKind().WithVersion("v1").ToAPIVersionAndKind()
	manifest.SetField(body, p.Name, "metadata", "name")
	manifest.SetField(body, p.Namespace, "metadata", "namespace")
	manifest.SetField(body, suffixed(p.run.Deployment, suffix), "metadata", "labels", Label)
	manifest.SetField(body, owner(p.run), "metadata", "annotations", manifest.Temporary)
	manifest.SetField(body, p.edition, "metadata", "annotations", editionMark)
	return body
}

// Is reports whether a live object has been made for the piece's Canary.
func (p Piece) Is(live *manifest.Live) bool { return live.Marks[manifest.Temporary] == owner(p.run) }

func owner(run *moor.CanaryRun) string { return run.Namespace + "/" + run.Name }

// stage is how the canary is to stand at one step.
type stage struct {
	*Release
	run       *moor.CanaryRun
	weight    int32
	namespace string
	replicas  int64
}

func (r *Release) stage(run *moor.CanaryRun, stable int64) stage {
	d := r.definition
	s := stage{Release: r, run: run, namespace: run.Namespace}
	for i, step := range d.steps[:run.Step+1] {
		if run.Steps[i].Outcome != moor.CanarySkipped {
			s.weight = max(s.weight, step.weight)
		}
	}
	if s.replicas = d.replicas(s.weight, stable); s.weight == 0 {
		s.namespace = cmp.Or(d.written.SmokeNamespace, s.namespace)
	}
	return s
}

// replicas returns how many pods the canary needs beside the real ones. Those are never scaled down to make room.
func (d *Definition) replicas(weight int32, stable int64) int64 {
	limit, w := max(stable, 1), int64(weight)
	if d.written.MaxReplicas != nil {
		limit = int64(*d.written.MaxReplicas)
	}
	wanted := limit
	if d.Route != nil {
		wanted = (stable*w + 99) / 100
	} else if w < 100 {
		wanted = (2*stable*w + 100 - w) / (2 * (100 - w))
	}
	return min(max(wanted, 1), limit)
}

func percent(canary, stable int64) int32 {
	return int32((200*canary + canary + stable) / max(2*(canary+stable), 1))
}

// serving reports whether the pods are to be behind the real Service.
func (s stage) serving() bool { return s.weight > 0 && s.definition.Route == nil }

func (s stage) deployment() manifest.Key {
	return keyOf(deploymentKind, s.namespace, suffixed(s.run.Deployment, suffix))
}

func (s stage) piece(key manifest.Key, source *plan.Item, build func(map[string]any) map[string]any, edition ...any) Piece {
	return Piece{Key: key, Source: source, Step: s.steps[source], SecretPaths: source.Desired.SecretPaths, edition: digest(s.run.ID, edition), run: s.run, build: build}
}

func (s stage) copyOf(key manifest.Key) manifest.Key {
	return keyOf(key.GroupKind(), s.namespace, suffixed(key.Name, suffix+"-"+s.run.ID))
}

// copies returns the configuration of which the pods have their own.
func (s stage) copies() []*plan.Item {
	if s.namespace != s.run.Namespace {
		return s.configs
	}
	return s.copied
}

func (s stage) redirect(workload map[string]any) map[string]any {
	for _, config := range s.copies() {
		manifest.Redirect(workload, config.Key, s.copyOf(config.Key).Name)
	}
	return workload
}

// pieces returns all that the stage has, each after what it needs.
func (s stage) pieces() (pieces []Piece) {
	var copied []manifest.Key
	for _, config := range s.copies() {
		pieces, copied = append(pieces, s.piece(s.copyOf(config.Key), config, configCopy)), append(copied, config.Key)
	}
	own, stable := map[string]any{Label: s.deployment().Name}, podLabels(s.Deployment.Desired.Body())
	for _, item := range s.items {
		if item.GroupKind() != networkKind || !item.Managed() || item.Namespace != s.namespace || s.namespace != s.run.Namespace || s.serving() {
			continue
		}
		// The changed labels must not let the pods out of a policy.
		if body := item.Desired.Body(); governs(body, stable) && !governs(body, isolated(stable, s.run.Isolating)) {
			pieces = append(pieces, s.piece(s.copyOf(item.Key), item, func(source map[string]any) map[string]any {
				manifest.SetField(source, map[string]any{"matchLabels": own}, "spec", "podSelector")
				return map[string]any{"spec": source["spec"]}
			}, body["spec"]))
		}
	}
	var selector map[string]string
	if d := s.definition; d.Service != nil {
		service := find(s.items, d.Service.Key)
		pieces = append(pieces, s.piece(keyOf(serviceKind, s.namespace, suffixed(service.Name, suffix)), service, func(source map[string]any) map[string]any {
			return serviceCopy(source, own)
		}, manifest.Field(d.Service.Body(), "spec", "ports")))
		if s.serving() && service.Live != nil {
			selector = serviceSelector(service.Live.Body())
		}
	}
	return append(pieces, s.piece(s.deployment(), s.Deployment, func(source map[string]any) map[string]any {
		return s.deploymentCopy(source, selector)
	}, s.serving(), selector, copied))
}

// configCopy has no labels, by which a sidecar or an operator would take it for a second real one.
func configCopy(source map[string]any) map[string]any {
	maps.DeleteFunc(source, func(field string, _ any) bool { return field != "data" && field != "binaryData" && field != "type" })
	return source
}

// labelled begins a copy with its source's labels, which admission rules and monitors go by.
func labelled(source, spec map[string]any) map[string]any {
	return map[string]any{"metadata": map[string]any{"labels": anyMap(stringMap(source, "metadata", "labels"))}, "spec": spec}
}

func serviceCopy(source, selector map[string]any) map[string]any {
	ports := manifest.Items(source, "spec", "ports")
	for _, port := range ports {
		if fields, ok := port.(map[string]any); ok {
			delete(fields, "nodePort")
		}
	}
	spec := map[string]any{"selector": selector}
	if len(ports) > 0 {
		spec["ports"] = ports
	}
	if manifest.TextAt(source, "spec", "clusterIP") == "None" {
		spec["clusterIP"] = "None"
	}
	body := labelled(source, spec)
	manifest.SetField(body, manifest.TextAt(source, "metadata", "name"), "metadata", "annotations", standsFor)
	return body
}

// deploymentCopy is given the selector of the real Service, if the pods are to be behind it.
func (s stage) deploymentCopy(source map[string]any, selector map[string]string) map[string]any {
	name, labels := s.deployment().Name, podLabels(source)
	if s.serving() {
		maps.Copy(labels, selector)
		labels[servingLabel] = "true"
	} else {
		labels = isolated(labels, s.run.Isolating)
	}
	labels[Label] = name
	manifest.SetField(source, anyMap(labels), "spec", "template", "metadata", "labels")
	return s.redirect(labelled(source, map[string]any{
		"replicas": s.replicas, "revisionHistoryLimit": int64(0), "minReadySeconds": number(source, 0, "spec", "minReadySeconds"),
		"selector": map[string]any{"matchLabels": map[string]any{Label: name}}, "template": manifest.Field(source, "spec", "template"),
	}))
}

// job returns the Job of the present step, if that has one.
func (s stage) job() (Piece, bool) {
	step := s.definition.steps[s.run.Step]
	name := suffixed(s.run.Deployment, fmt.Sprintf("%s-%s-%d-%s", suffix, s.run.ID, s.run.Step+1, step.blank.Digest[:4]))
	return Piece{Key: keyOf(JobKind, s.namespace, name), edition: s.run.ID, run: s.run, build: func(map[string]any) map[string]any {
		spec := runtime.DeepCopyJSON(step.job)
		// It must stay until its result is read.
		delete(spec, "ttlSecondsAfterFinished")
		return s.redirect(map[string]any{"spec": spec})
	}}, step.job != nil
}
