package manifest

import (
	"bytes"
	"encoding/json"
	"slices"
)

// podSpec returns the pod specification in a Pod, a workload or a CronJob, or nil.
func podSpec(body any) map[string]any {
	for _, path := range [][]string{{"spec", "template", "spec"}, {"spec", "jobTemplate", "spec", "template", "spec"}, {"spec"}} {
		if spec, ok := Field(body, path...).(map[string]any); ok && spec["containers"] != nil {
			return spec
		}
	}
	return nil
}

func containers(spec map[string]any) []any {
	return slices.Concat(Items(spec, "initContainers"), Items(spec, "containers"))
}

// Images returns the sorted container images in an object's JSON.
func Images(data []byte) []string {
	var body map[string]any
	if !bytes.Contains(data, []byte(`"containers"`)) || json.Unmarshal(data, &body) != nil {
		return nil
	}
	return ImagesIn(body)
}

// ImagesIn returns the sorted container images of a decoded object.
func ImagesIn(body map[string]any) []string {
	var images []string
	for _, container := range containers(podSpec(body)) {
		if image, ok := Field(container, "image").(string); ok && image != "" {
			images = append(images, image)
		}
	}
	slices.Sort(images)
	return slices.Compact(images)
}

// Uses reports whether the pods of an object need a ConfigMap or Secret of their namespace.
func Uses(body map[string]any, config Key) bool { return len(references(body, config)) > 0 }

// Redirect makes the pods of an object use another name in the place of a ConfigMap's or Secret's.
func Redirect(body map[string]any, config Key, name string) {
	for _, r := range references(body, config) {
		r.in[r.field] = name
	}
}

// reference is a field that names a ConfigMap or Secret.
type reference struct {
	in    map[string]any
	field string
}

func references(body map[string]any, config Key) (found []reference) {
	at := func(value any, path ...string) {
		last := len(path) - 1
		if in, ok := Field(value, path[:last]...).(map[string]any); ok && in[path[last]] == config.Name {
			found = append(found, reference{in, path[last]})
		}
	}
	spec, prefix := podSpec(body), "configMap"
	if config.GroupKind() == SecretKind {
		prefix = "secret"
		for _, ref := range Items(spec, "imagePullSecrets") {
			at(ref, "name")
		}
	}
	for _, v := range Items(spec, "volumes") {
		if sources, _ := v.(map[string]any); prefix == "secret" {
			// The volume itself, or a storage driver's credentials.
			for _, source := range sources {
				at(source, "secretName")
				at(source, "secretRef", "name")
				at(source, "nodePublishSecretRef", "name")
			}
		} else {
			at(v, "configMap", "name")
		}
		for _, source := range Items(v, "projected", "sources") {
			at(source, prefix, "name")
		}
	}
	for _, container := range containers(spec) {
		for _, from := range Items(container, "envFrom") {
			at(from, prefix+"Ref", "name")
		}
		for _, variable := range Items(container, "env") {
			at(variable, "valueFrom", prefix+"KeyRef", "name")
		}
	}
	return found
}
